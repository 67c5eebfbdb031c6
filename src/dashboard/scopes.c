/*
 * The page's scope editor stores ticked charts as the tabs around them, less the others there, so
 * a stored scope does not tell "this tab" from "these charts".  The charts are what is kept, since
 * no figure may change because a chart was moved.
 */
#include <string.h>

#include "base/json_merge.h"
#include "base/scalar_set.h"
#include "base/yield.h"
#include "dashboard/chart_index.h"
#include "dashboard/layout_walk.h"
#include "dashboard/scopes.h"
#include "superset/model/controls.h"
#include "superset/model/dashboard.h"

#define MAX_WARNINGS 50
#define CROSS_FILTERS "chart_configuration"
#define ALL_CROSS_FILTERS "global_chart_configuration"

static const char *const control_lists[] = { CONTROL_LISTS };

struct scopes_tally {
	size_t ids; /* in the rewritten lists */
	size_t warnings;
};

struct scopes_run {
	struct arena *arena;
	struct arena *scratch; /* for the sets of one scope, since each chart may have a scope */
	const struct chart_index *before, *after;
	const struct indexed_chart **former; /* of each chart of `after'; NULL for a new one */
	struct json *warnings;
	bool has_lost_charts;
	bool has_other_charts; /* some have come or gone */
	struct scopes_tally *tally;
	bool has_new_charts;
	bool is_control; /* not a cross-filter, whose scope always excludes its own chart */
	bool takes_back; /* the new charts are returning to the scope that they left */
};

static bool
has_left(const struct scopes_run *r, struct str id)
{
	return r->has_lost_charts && id.ptr != NULL && chart_index_find(r->before, id) != NULL &&
	    chart_index_find(r->after, id) == NULL;
}

/* Each scope may list each chart, so the work stops once the result could not be read again. */
static bool
is_too_large(const struct scopes_run *r)
{
	return r->tally->ids > DASHBOARD_SETTINGS_MAX_VALUES;
}

/* A list of chart IDs, or a map by them, without the charts that left. */
static struct json *
without_left(const struct scopes_run *r, const struct json *charts)
{
	bool is_list = json_is(charts, JSON_ARRAY);
	struct json *kept = is_list ? json_new_array(r->arena) : json_new_object(r->arena);

	JSON_FOREACH (item, charts)
		if (!has_left(r, is_list ? json_scalar_text(item->value) : item->key))
			json_add(kept, item->key, item->value);
	return kept;
}

/*
 * A scope that reaches most charts of a place is "all but these", and any other is a list of
 * charts.  A tab that had no charts says nothing of a scope, unless the scope names it.
 */
static void
keep_lists(const struct scopes_run *r, const struct json *roots, bool *wanted)
{
	struct {
		size_t counts[2]; /* of the charts that it misses, and that it reaches */
	} whole = { 0 },
	  *places = arena_array(r->scratch, r->after->container_count + 1, sizeof(*places));

	for (size_t i = 0; i < r->after->count; i++) {
		if (r->former[i] == NULL)
			continue;
		whole.counts[wanted[i]]++;
		for (const struct chart_container *c = r->after->charts[i]->tab; c != NULL;
		     c = c->parent)
			places[c->number].counts[wanted[i]]++;
	}
	for (size_t i = 0; i < r->after->count; i++) {
		const struct chart_container *c = r->after->charts[i]->tab;
		const size_t *counts = whole.counts;

		if (r->former[i] != NULL || !wanted[i])
			continue;
		for (; c != NULL && counts == whole.counts; c = c->parent) {
			const size_t *own = places[c->number].counts;

			if (c->is_tab &&
			    (own[false] + own[true] > 0 || json_lists(roots, c->entry.key)))
				counts = own;
		}
		wanted[i] = counts[false] == 0 || counts[true] > counts[false];
	}
}

/*
 * The charts that the scope reached and that stay, and the new ones whose place it holds.  A
 * control must also reach most other charts of that tab or dashboard.
 */
static const bool *
wanted_charts(const struct scopes_run *r, const struct json *scope, const bool *had)
{
	bool *wanted = chart_set_reached(r->scratch, r->after, scope);

	for (size_t i = 0; i < r->after->count; i++)
		if (r->former[i] != NULL)
			wanted[i] = had[r->former[i]->number];
	if (r->is_control && r->has_new_charts && !r->takes_back)
		keep_lists(r, json_get(scope, "rootPath"), wanted);
	return wanted;
}

/* Less the roots that are gone, and those that all the scope's charts have left to others. */
static struct json *
kept_roots(
    const struct scopes_run *r, const struct json *roots, const bool *had, const bool *wanted)
{
	struct json *kept = json_new_array(r->arena);

	JSON_FOREACH (root, roots) {
		struct str id = json_str(root->value);
		bool is_gone = json_find(r->before->layout, id) != NULL &&
		    json_find(r->after->layout, id) == NULL;
		bool is_left = chart_set_is_within(r->before, had, id) &&
		    chart_set_is_within(r->after, NULL, id) &&
		    !chart_set_is_within(r->after, wanted, id);

		if (str_is(id, LAYOUT_ROOT) || (!is_gone && !is_left))
			json_push(kept, root->value);
	}
	return kept;
}

/* Add the nearest tab, or else the root, of each wanted chart that the scope misses. */
static void
add_roots(const struct scopes_run *r, struct json *roots, const bool *reached, const bool *wanted)
{
	bool *is_added = arena_array(r->scratch, r->after->container_count + 1, sizeof(bool));

	for (size_t i = 0; i < r->after->count; i++) {
		const struct chart_container *tab;

		if (!wanted[i] || reached[i])
			continue;
		if ((tab = r->after->charts[i]->tab) == NULL) {
			json_truncate(roots, 0);
			json_push_cstr(roots, LAYOUT_ROOT);
			return;
		}
		if (!is_added[tab->number])
			json_push_str(roots, tab->entry.key);
		is_added[tab->number] = true;
	}
}

static void
warn(const struct scopes_run *r, const char *name, const struct json *old, const struct json *scope,
    const bool *had, const bool *wanted, bool excludes_moved)
{
	const struct json *roots = json_get(scope, "rootPath");
	struct buf places = { .arena = r->arena };

	if (r->warnings == NULL)
		return;
	if (!chart_set_is_within(r->after, wanted, STR(LAYOUT_ROOT)) &&
	    (chart_set_is_within(r->before, had, STR(LAYOUT_ROOT)) ||
		(json_count(roots) == 0 && json_count(json_get(old, "rootPath")) > 0))) {
		if (r->tally->warnings++ < MAX_WARNINGS)
			json_push_printf(r->warnings, "%s now reaches no chart.", name);
		return;
	}
	if (json_equal(r->arena, roots, json_get(old, "rootPath")) && !excludes_moved)
		return;
	if (r->tally->warnings++ >= MAX_WARNINGS)
		return;
	JSON_FOREACH (root, roots) {
		const struct json *tab = json_find(r->after->layout, json_str(root->value));

		if (root->index < LAYOUT_ECHO_COMPONENTS)
			buf_printf(&places, "%s\"%.*s\"", root->index > 0 ? ", " : "",
			    LAYOUT_ECHO(layout_is_a(tab, "TAB") ? layout_tab_name(tab) :
								  json_str(root->value)));
	}
	json_push_printf(r->warnings,
	    "%s still reaches the same charts. Its scope is now %s, less the charts that it did not"
	    " reach.",
	    name,
	    json_lists(roots, STR(LAYOUT_ROOT)) ? "the whole dashboard" : buf_str(&places).ptr);
}

/* Name the new charts that a control misses, or else those that lengthen its list of charts. */
static void
warn_of_new(const struct scopes_run *r, const char *name, const bool *wanted, bool is_list)
{
	struct buf ids[] = { { .arena = r->scratch }, { .arena = r->scratch } };
	size_t counts[] = { 0, 0 };
	bool joins;

	for (size_t i = 0; i < r->after->count; i++)
		if (r->former[i] == NULL && counts[wanted[i]]++ < LAYOUT_ECHO_COMPONENTS)
			buf_printf(&ids[wanted[i]], "%s%.*s", counts[wanted[i]] > 1 ? ", " : "",
			    STR_ARG(r->after->charts[i]->entry.key));
	joins = counts[false] == 0;
	if ((joins && (!is_list || r->takes_back)) || r->tally->warnings++ >= MAX_WARNINGS)
		return;
	json_push_printf(r->warnings, "%s %s the added chart%s %s%s.", name,
	    joins ? "now also reaches" : "does not reach", counts[joins] > 1 ? "s" : "",
	    buf_str(&ids[joins]).ptr, counts[joins] > LAYOUT_ECHO_COMPONENTS ? " and more" : "");
}

static const bool *
held_charts(const struct scopes_run *r, const struct chart_index *index, const struct json *scope)
{
	struct json *whole = json_new_object(r->scratch);

	json_put(whole, "rootPath", json_get(scope, "rootPath"));
	return chart_set_reached(r->scratch, index, whole);
}

/* Less the charts that the scope's roots have ceased to hold. */
static struct json *
still_excluded(const struct scopes_run *r, const struct json *old, const struct json *scope,
    const struct json *excluded)
{
	const bool *held = held_charts(r, r->before, old), *holds = held_charts(r, r->after, scope);
	struct json *kept = json_new_array(r->arena);

	JSON_FOREACH (id, excluded) {
		const struct indexed_chart *chart =
		    chart_index_find_number(r->scratch, r->after, id->value);
		const struct indexed_chart *was = chart != NULL ? r->former[chart->number] : NULL;

		if (was == NULL || !held[was->number] || holds[chart->number])
			json_push(kept, id->value);
	}
	return kept;
}

/* The scope that reaches the same charts in the new layout. */
static const struct json *
follow(const struct scopes_run *r, const char *name, const struct json *old)
{
	struct arena *arena = r->arena;
	const bool *had, *wanted, *reached;
	struct json *scope, *roots, *excluded;
	bool excludes_moved = false, is_list = json_count(json_get(old, "excluded")) > 0;

	if (!json_is(json_get(old, "rootPath"), JSON_ARRAY) || is_too_large(r))
		return old;
	/* No move takes a chart out of the root, and most scopes start there. */
	if (!r->has_lost_charts && !(r->is_control && r->has_new_charts && is_list) &&
	    json_count(json_get(old, "rootPath")) == 1 &&
	    json_lists(json_get(old, "rootPath"), STR(LAYOUT_ROOT)))
		return old;
	had = chart_set_reached(r->scratch, r->before, old);
	wanted = wanted_charts(r, old, had);
	scope = json_copy(arena, old);
	json_put(scope, "rootPath", roots = kept_roots(r, json_get(old, "rootPath"), had, wanted));
	excluded = json_is(json_get(old, "excluded"), JSON_ARRAY) ?
	    without_left(r, json_get(old, "excluded")) :
	    json_new_array(arena);
	add_roots(r, roots, chart_set_reached(r->scratch, r->after, scope), wanted);
	reached = chart_set_reached(r->scratch, r->after, scope);
	if (r->is_control && is_list)
		excluded = still_excluded(r, old, scope, excluded);
	for (size_t i = 0; i < r->after->count; i++)
		if (reached[i] && !wanted[i]) {
			json_push(excluded, r->after->charts[i]->id);
			excludes_moved |= r->former[i] != NULL;
		}
	r->tally->ids += json_count(roots) + json_count(excluded);
	if (json_count(excluded) > 0 || json_is(json_get(old, "excluded"), JSON_ARRAY))
		json_put(scope, "excluded", excluded);
	warn(r, name, old, scope, had, wanted, excludes_moved);
	if (r->is_control && r->has_new_charts && r->warnings != NULL)
		warn_of_new(r, name, wanted, json_count(excluded) > 0);
	return scope;
}

/* The page derives these two lists from a scope.  What stays in one keeps its order. */
static void
refresh_charts(const struct scopes_run *r, struct json *owner, const bool *now)
{
	const struct json *old = json_get(owner, "chartsInScope");
	struct json *kept;
	bool *is_kept;

	if (!json_is(old, JSON_ARRAY) || is_too_large(r))
		return;
	kept = json_new_array(json_arena(owner));
	is_kept = chart_set_new(r->scratch, r->after);
	JSON_FOREACH (id, old) {
		const struct indexed_chart *chart =
		    chart_index_find_number(r->scratch, r->after, id->value);

		if (chart != NULL && now[chart->number]) {
			json_push(kept, id->value);
			is_kept[chart->number] = true;
		}
	}
	for (size_t i = 0; i < r->after->count; i++)
		if (now[i] && !is_kept[i])
			json_push(kept, r->after->charts[i]->id);
	r->tally->ids += json_count(kept);
	json_put(owner, "chartsInScope", kept);
}

static void
refresh_tabs(const struct scopes_run *r, struct json *owner, const bool *charts)
{
	const struct json *old = json_get(owner, "tabsInScope"), *now;
	struct json *kept;

	if (!json_is(old, JSON_ARRAY) || is_too_large(r))
		return;
	now = chart_set_tabs(r->arena, r->after, charts);
	json_append(kept = json_new_array(r->arena), scalars_among(r->scratch, old, now));
	json_append(kept, scalars_except(r->scratch, now, kept));
	r->tally->ids += json_count(kept);
	json_put(owner, "tabsInScope", kept);
}

/* `owner' has a `scope', and `saved' is the same object before the edit. */
static const struct json *
follow_owner(const struct scopes_run *r, const char *name, const struct json *owner,
    const struct json *saved)
{
	const struct json *scope = json_get(owner, "scope");
	struct json *copy;

	if (!json_is(scope, JSON_OBJECT))
		return owner;
	if (json_equal(r->scratch, scope, json_get(saved, "scope")))
		scope = follow(r, name, scope);
	json_put(copy = json_copy(r->arena, owner), "scope", scope);
	if (json_get(owner, "chartsInScope") != NULL || json_get(owner, "tabsInScope") != NULL) {
		const bool *charts = chart_set_reached(r->scratch, r->after, scope);

		refresh_charts(r, copy, charts);
		refresh_tabs(r, copy, charts);
	}
	arena_clear(r->scratch);
	yield_point();
	return copy;
}

/*
 * If a chart leaves a control's list of charts, the settings must show it: only then does the
 * history keep them, and an undo know which lists to put the chart back in.
 */
static const struct json *
with_charts_in_scope(const struct scopes_run *r, const struct json *control)
{
	const struct json *scope = json_get(control, "scope");
	struct json *copy;

	if (!r->has_lost_charts || json_count(json_get(scope, "excluded")) == 0 ||
	    json_is(json_get(control, "chartsInScope"), JSON_ARRAY))
		return control;
	json_put_array(copy = json_copy(r->arena, control), "chartsInScope");
	return copy;
}

static const struct json *
control_with_id(const struct json *list, const struct json *by_id, struct str id)
{
	return str_has_nul(id) ? json_item_with(list, "id", id) : json_find(by_id, id);
}

static const struct json *
index_controls(struct arena *arena, const struct json *list)
{
	struct json *by_id = json_new_object(arena);

	JSON_FOREACH (control, list) {
		struct str id = json_get_str(control->value, "id");

		if (id.ptr != NULL && !str_has_nul(id) && json_find(by_id, id) == NULL)
			json_add(by_id, id, control->value);
	}
	return by_id;
}

static const struct json *
follow_controls(const struct scopes_run *run, const struct json *controls, const struct json *saved,
    const struct json *earlier)
{
	struct scopes_run r = *run;
	struct json *list = json_new_array(r.arena);
	const struct json *saved_by_id = index_controls(r.arena, saved);
	const struct json *earlier_by_id = index_controls(r.arena, earlier);

	r.is_control = true;
	JSON_FOREACH (control, controls) {
		struct str id = json_get_str(control->value, "id");
		struct str name = json_get_str(control->value, "name");

		r.takes_back = json_equal(r.scratch, json_get(control->value, "scope"),
		    json_get(control_with_id(earlier, earlier_by_id, id), "scope"));
		json_push(list,
		    json_has_text(control->value, "type", "DIVIDER") ?
			control->value :
			follow_owner(&r,
			    arena_printf(r.arena, "The filter \"%.*s\"",
				LAYOUT_ECHO(name.len > 0 ? name : id)),
			    with_charts_in_scope(&r, control->value),
			    control_with_id(saved, saved_by_id, id)));
	}
	return list;
}

/* A chart without a scope of its own has the dashboard's, less itself. */
static const struct json *
follow_unscoped(
    const struct scopes_run *r, struct str id, const struct json *cross, const bool *all)
{
	const struct indexed_chart *self = chart_index_find(r->after, id);
	bool *others = memcpy(chart_set_new(r->scratch, r->after), all, r->after->count);
	struct json *copy = json_copy(r->arena, cross);

	if (self != NULL)
		others[self->number] = false;
	refresh_charts(r, copy, others);
	arena_clear(r->scratch);
	yield_point();
	return copy;
}

static const struct json *
follow_cross_filters(
    const struct scopes_run *r, const struct json *settings, const struct json *saved)
{
	struct arena *arena = r->arena;
	const bool *all = chart_set_reached(
	    arena, r->after, json_get(json_get(settings, ALL_CROSS_FILTERS), "scope"));
	struct json *charts = without_left(r, json_get(settings, CROSS_FILTERS));

	JSON_FOREACH (chart, charts) {
		const struct json *cross = json_get(chart->value, "crossFilters");
		struct json *copy;

		if (!json_is(cross, JSON_OBJECT))
			continue;
		if (json_is(json_get(cross, "scope"), JSON_OBJECT)) {
			cross = follow_owner(r,
			    arena_printf(
				arena, "The cross-filter of chart %.*s", LAYOUT_ECHO(chart->key)),
			    cross, json_get(json_find(saved, chart->key), "crossFilters"));
		} else if (r->has_other_charts && json_get(cross, "chartsInScope") != NULL) {
			cross = follow_unscoped(r, chart->key, cross, all);
		}
		json_put(copy = json_copy(arena, chart->value), "crossFilters", cross);
		json_set(charts, chart->key, copy);
	}
	return charts;
}

/* The filter boxes of older versions have a {scope, immune} for each of their columns. */
static const struct json *
follow_column(const struct scopes_run *r, struct str box, const struct json *column)
{
	struct json *owner = json_new_object(r->arena), *scope = json_copy(r->arena, column);

	json_rename(scope, "scope", "rootPath", json_get);
	json_rename(scope, "immune", "excluded", json_get);
	json_put(owner, "scope", scope);
	scope = json_copy(r->arena,
	    json_get(
		follow_owner(r, arena_printf(r->arena, "The filter box %.*s", LAYOUT_ECHO(box)),
		    owner, owner),
		"scope"));
	json_rename(scope, "rootPath", "scope", json_get);
	json_rename(scope, "excluded", "immune", json_get);
	return scope;
}

static const struct json *
follow_boxes(const struct scopes_run *r, const struct json *boxes, const struct json *saved)
{
	struct json *kept = without_left(r, boxes);

	JSON_FOREACH (box, kept) {
		struct json *columns;

		if (!json_is(box->value, JSON_OBJECT))
			continue;
		columns = json_copy(r->arena, box->value);
		JSON_FOREACH (column, box->value)
			if (json_is(column->value, JSON_OBJECT) &&
			    json_equal(r->arena, column->value,
				json_find(json_find(saved, box->key), column->key)))
				json_set(columns, column->key,
				    follow_column(r, box->key, column->value));
		json_set(kept, box->key, columns);
	}
	return kept;
}

static void
drop_mentions(const struct scopes_run *r, struct json *settings)
{
	static const char *const keys[] = { "expanded_slices", "timed_refresh_immune_slices" };
	const struct json *defaults =
	    json_read_object(r->arena, json_get_str(settings, "default_filters"));
	const struct json *kept = without_left(r, defaults);

	for (size_t i = 0; i < nitems(keys); i++)
		if (json_count(json_get(settings, keys[i])) > 0)
			json_put(settings, keys[i], without_left(r, json_get(settings, keys[i])));
	if (json_count(kept) < json_count(defaults))
		json_put_str(settings, "default_filters", json_text(r->arena, kept));
}

static size_t
count_values(const struct json *value)
{
	size_t count = 1;

	JSON_FOREACH (member, value)
		count += count_values(member->value);
	return count;
}

static void
match_charts(struct scopes_run *r)
{
	size_t staying = 0;

	r->former = arena_array(r->arena, r->after->count + 1, sizeof(void *));
	for (size_t i = 0; i < r->after->count; i++) {
		r->former[i] = chart_index_find(r->before, r->after->charts[i]->entry.key);
		staying += r->former[i] != NULL;
	}
	r->has_lost_charts = staying < r->before->count;
	r->has_new_charts = staying < r->after->count;
	r->has_other_charts = r->has_lost_charts || r->has_new_charts;
}

struct json *
scopes_follow_undo(struct arena *arena, const struct scopes_change *change,
    const struct json *earlier, struct json *warnings)
{
	struct scopes_tally tally = { 0 };
	struct scopes_run r = { arena, arena_child(arena),
		chart_index_new(arena, change->saved_layout),
		chart_index_new(arena, change->layout), .warnings = warnings, .tally = &tally };
	const struct json *saved = change->saved_settings, *value;
	struct json *settings = json_copy(arena, change->settings);

	match_charts(&r);
	for (size_t i = 0; i < nitems(control_lists); i++)
		if (json_is(value = json_get(settings, control_lists[i]), JSON_ARRAY))
			json_put(settings, control_lists[i],
			    follow_controls(&r, value, json_get(saved, control_lists[i]),
				json_get(earlier, control_lists[i])));
	if ((value = json_get(settings, ALL_CROSS_FILTERS)) != NULL)
		json_put(settings, ALL_CROSS_FILTERS,
		    follow_owner(&r, "Cross-filtering", value, json_get(saved, ALL_CROSS_FILTERS)));
	if (json_is(json_get(settings, CROSS_FILTERS), JSON_OBJECT))
		json_put(settings, CROSS_FILTERS,
		    follow_cross_filters(&r, settings, json_get(saved, CROSS_FILTERS)));
	if (json_is(value = json_get(settings, "filter_scopes"), JSON_OBJECT))
		json_put(settings, "filter_scopes",
		    follow_boxes(&r, value, json_get(saved, "filter_scopes")));
	drop_mentions(&r, settings);
	if (tally.warnings > MAX_WARNINGS)
		json_push_printf(
		    warnings, "%zu more scopes changed too.", tally.warnings - MAX_WARNINGS);
	return is_too_large(&r) || count_values(settings) > DASHBOARD_SETTINGS_MAX_VALUES ?
	    NULL :
	    settings;
}

struct json *
scopes_follow(struct arena *arena, const struct scopes_change *change, struct json *warnings)
{
	return scopes_follow_undo(arena, change, NULL, warnings);
}
