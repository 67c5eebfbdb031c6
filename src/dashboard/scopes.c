/*
 * The page's scope editor stores ticked charts as the tabs around them, less the others there, so
 * a stored scope does not tell "this tab" from "these charts".  The charts are what is kept, since
 * no figure may change because a chart was moved.
 */
#include "dashboard/scopes.h"
#include "base/json_merge.h"
#include "base/yield.h"
#include "dashboard/layout_walk.h"
#include "superset/model/placement.h"

#define CROSS_FILTERS "chart_configuration"
#define ALL_CROSS_FILTERS "global_chart_configuration"

static const char *const control_lists[] = { "native_filter_configuration",
	"chart_customization_config" };

struct placed_chart {
	const struct json *id;
	struct placement placement;
	struct str home; /* the nearest tab around it, or the root */
	const struct placed_chart *next;
};

struct chart_index {
	const struct json *layout;
	const struct placed_chart *first;
	struct json *containers; /* of each chart, by its ID */
};

struct scopes_run {
	struct arena *arena, *scratch;
	struct chart_index before, after;
	struct json *warnings;
	bool has_lost_charts;
	bool has_other_charts; /* some have come or gone */
};

static struct chart_index
index_charts(struct arena *arena, const struct json *layout)
{
	struct chart_index index = { layout, NULL, json_new_object(arena) };
	const struct placed_chart **end = &index.first;

	LAYOUT_FOREACH (place, arena, layout) {
		const struct json *id = json_int(arena, place->chart_id);
		struct placed_chart *chart;

		if (place->chart_id == 0 ||
		    json_find(index.containers, json_scalar_text(id)) != NULL)
			continue;
		*end = chart = ARENA_NEW(arena, struct placed_chart);
		*chart = (struct placed_chart){ id,
			{ layout, place->chart_id, json_new_array(arena), true },
			place->tab != NULL ? place->tab->id : STR(LAYOUT_ROOT), NULL };
		for (const struct layout_place *p = place->parent; p != NULL; p = p->parent)
			json_push_str(chart->placement.containers, p->id);
		json_add(index.containers, json_scalar_text(id), chart->placement.containers);
		end = &chart->next;
	}
	return index;
}

static bool
has_chart(const struct chart_index *index, struct str id)
{
	return json_find(index->containers, id) != NULL;
}

static bool
has_left(const struct scopes_run *r, struct str id)
{
	return has_chart(&r->before, id) && !has_chart(&r->after, id);
}

static struct json *
reached(struct arena *arena, const struct chart_index *index, const struct json *scope)
{
	const struct placement_scope read = placement_read_scope(arena, scope);
	struct json *ids = json_new_array(arena);

	for (const struct placed_chart *c = index->first; c != NULL; c = c->next)
		if (placement_reach_of(&c->placement, &read) == REACH_HOLDS)
			json_push(ids, c->id);
	return ids;
}

struct json *
scopes_charts(struct arena *arena, const struct json *layout, const struct json *scope)
{
	const struct chart_index index = index_charts(arena, layout);

	return reached(arena, &index, scope);
}

/* The members of a list that are, or are not, among `others'. */
static struct json *
those(struct arena *arena, const struct json *list, bool are, const struct json *others)
{
	const struct scalar_set *set = scalar_set_of(arena, others);
	struct json *kept = json_new_array(arena);

	JSON_FOREACH (item, list)
		if (scalar_set_has(set, item->value) == are)
			json_push(kept, item->value);
	return kept;
}

/* The ID of each container around any of these charts, or of each tab. */
static struct json *
around(
    struct arena *arena, const struct chart_index *index, const struct json *charts, bool only_tabs)
{
	struct json *ids = json_new_array(arena), *seen = json_new_object(arena);

	JSON_FOREACH (chart, charts)
		JSON_FOREACH (item, json_find(index->containers, json_scalar_text(chart->value))) {
			struct str id = json_str(item->value);

			if (json_find(seen, id) != NULL ||
			    (only_tabs && !layout_is_a(json_find(index->layout, id), "TAB")))
				continue;
			json_add(seen, id, json_null());
			json_push(ids, item->value);
		}
	return ids;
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

/* The charts that the scope reached and that stay, and the new ones whose place it holds. */
static struct json *
wanted_charts(const struct scopes_run *r, const struct json *scope, const struct json *had)
{
	struct json *wanted = without_left(r, had);

	JSON_FOREACH (id, reached(r->arena, &r->after, scope))
		if (!has_chart(&r->before, json_scalar_text(id->value)))
			json_push(wanted, id->value);
	return wanted;
}

/* Less the roots that are gone, and those that all the scope's charts have left to others. */
static struct json *
kept_roots(const struct scopes_run *r, const struct json *roots, const struct json *had,
    const struct json *wanted)
{
	struct arena *arena = r->arena;
	const struct json *left = those(arena, around(arena, &r->before, had, false), false,
	    around(arena, &r->after, wanted, false));
	struct json *kept = json_new_array(arena);

	left = those(
	    arena, left, true, around(arena, &r->after, reached(arena, &r->after, NULL), false));
	JSON_FOREACH (root, roots) {
		struct str id = json_str(root->value);
		bool is_gone = json_find(r->before.layout, id) != NULL &&
		    json_find(r->after.layout, id) == NULL;

		if (str_is(id, LAYOUT_ROOT) || (!is_gone && !json_lists(left, id)))
			json_push(kept, root->value);
	}
	return kept;
}

static void
warn(const struct scopes_run *r, const char *name, const struct json *old, const struct json *scope,
    const struct json *had, const struct json *wanted)
{
	const struct json *roots = json_get(scope, "rootPath");
	struct buf places = { .arena = r->arena };

	if (r->warnings == NULL)
		return;
	if (json_count(wanted) == 0 && (json_count(had) > 0 || json_count(roots) == 0)) {
		json_push_printf(r->warnings, "%s now reaches no chart.", name);
		return;
	}
	if (json_equal(r->arena, roots, json_get(old, "rootPath")) &&
	    json_count(json_get(scope, "excluded")) ==
		json_count(without_left(r, json_get(old, "excluded"))))
		return;
	JSON_FOREACH (root, roots) {
		const struct json *tab = json_find(r->after.layout, json_str(root->value));

		if (root->index < LAYOUT_ECHO_COMPONENTS)
			buf_printf(&places, "%s\"%.*s\"", root->index > 0 ? ", " : "",
			    LAYOUT_ECHO(layout_is_a(tab, "TAB") ? layout_tab_name(tab) :
								  json_str(root->value)));
	}
	json_push_printf(r->warnings,
	    "%s still reaches the same charts. Its scope is now %s, less the charts that it did not"
	    " reach, so it will reach charts that are added there later.",
	    name,
	    json_lists(roots, STR(LAYOUT_ROOT)) ? "the whole dashboard" : buf_str(&places).ptr);
}

/* The scope that reaches the same charts in the new layout. */
static const struct json *
follow(const struct scopes_run *r, const char *name, const struct json *old)
{
	struct arena *arena = r->arena;
	const struct json *had, *wanted, *missed;
	const struct scalar_set *is_missed;
	struct json *scope, *roots, *excluded;

	if (!json_is(json_get(old, "rootPath"), JSON_ARRAY))
		return old;
	/* No move takes a chart out of the root, and most scopes start there. */
	if (!r->has_lost_charts && json_count(json_get(old, "rootPath")) == 1 &&
	    json_lists(json_get(old, "rootPath"), STR(LAYOUT_ROOT)))
		return old;
	had = reached(arena, &r->before, old);
	wanted = wanted_charts(r, old, had);
	scope = json_copy(arena, old);
	json_put(scope, "rootPath", roots = kept_roots(r, json_get(old, "rootPath"), had, wanted));
	excluded = json_is(json_get(old, "excluded"), JSON_ARRAY) ?
	    without_left(r, json_get(old, "excluded")) :
	    json_new_array(arena);
	missed = those(arena, wanted, false, reached(arena, &r->after, scope));
	is_missed = scalar_set_of(arena, missed);
	for (const struct placed_chart *c = r->after.first; c != NULL; c = c->next) {
		if (!scalar_set_has(is_missed, c->id) || json_lists(roots, c->home) ||
		    json_lists(roots, STR(LAYOUT_ROOT)))
			continue;
		if (str_is(c->home, LAYOUT_ROOT))
			json_truncate(roots, 0);
		json_push_str(roots, c->home);
	}
	json_append(excluded, those(arena, reached(arena, &r->after, scope), false, wanted));
	if (json_count(excluded) > 0 || json_is(json_get(old, "excluded"), JSON_ARRAY))
		json_put(scope, "excluded", excluded);
	if (!json_equal(arena, scope, old) || json_count(wanted) < json_count(had))
		warn(r, name, old, scope, had, wanted);
	return scope;
}

/* Rewrite a list that the page derives from a scope, if the owner has it and it is out of date. */
static void
refresh(struct json *owner, const char *key, const struct json *now)
{
	struct arena *arena = json_arena(owner);
	struct json *kept = those(arena, json_get(owner, key), true, now);

	json_append(kept, those(arena, now, false, kept));
	if (json_is(json_get(owner, key), JSON_ARRAY))
		json_put(owner, key, kept);
}

/*
 * `owner' has a `scope', and `saved' is the same object before the edit.  Each chart may have a
 * scope, so the lists made for one do not outlive it.
 */
static const struct json *
follow_owner(const struct scopes_run *run, const char *name, const struct json *owner,
    const struct json *saved)
{
	const struct json *scope = json_get(owner, "scope"), *charts;
	struct scopes_run r = *run;
	struct json *copy;

	if (!json_is(scope, JSON_OBJECT))
		return owner;
	r.arena = run->scratch;
	if (json_equal(r.arena, scope, json_get(saved, "scope")))
		scope = follow(&r, name, scope);
	json_put(copy = json_copy(r.arena, owner), "scope", scope);
	if (json_get(owner, "chartsInScope") != NULL || json_get(owner, "tabsInScope") != NULL) {
		refresh(copy, "chartsInScope", charts = reached(r.arena, &r.after, scope));
		refresh(copy, "tabsInScope", around(r.arena, &r.after, charts, true));
	}
	if (!json_equal(r.arena, copy, owner))
		owner = json_compacted(run->arena, r.arena, copy);
	arena_clear(r.arena);
	yield_point();
	return owner;
}

static const struct json *
follow_controls(const struct scopes_run *r, const struct json *controls, const struct json *saved)
{
	struct json *list = json_new_array(r->arena);

	JSON_FOREACH (control, controls) {
		struct str id = json_get_str(control->value, "id");
		struct str name = json_get_str(control->value, "name");

		json_push(list,
		    json_has_text(control->value, "type", "DIVIDER") ?
			control->value :
			follow_owner(r,
			    arena_printf(r->arena, "The filter \"%.*s\"",
				LAYOUT_ECHO(name.len > 0 ? name : id)),
			    control->value, json_item_with(saved, "id", id)));
	}
	return list;
}

/* A chart without a scope of its own has the dashboard's, less itself. */
static const struct json *
follow_cross_filters(
    const struct scopes_run *r, const struct json *settings, const struct json *saved)
{
	struct arena *arena = r->arena;
	const struct json *all =
	    reached(arena, &r->after, json_get(json_get(settings, ALL_CROSS_FILTERS), "scope"));
	struct json *charts = without_left(r, json_get(settings, CROSS_FILTERS));

	JSON_FOREACH (chart, charts) {
		const struct json *cross = json_get(chart->value, "crossFilters");
		struct json *copy, *others;

		if (!json_is(cross, JSON_OBJECT))
			continue;
		if (json_is(json_get(cross, "scope"), JSON_OBJECT)) {
			cross = follow_owner(r,
			    arena_printf(
				arena, "The cross-filter of chart %.*s", LAYOUT_ECHO(chart->key)),
			    cross, json_get(json_find(saved, chart->key), "crossFilters"));
		} else if (r->has_other_charts && json_get(cross, "chartsInScope") != NULL) {
			others = json_new_array(arena);
			JSON_FOREACH (id, all)
				if (!str_eq(json_scalar_text(id->value), chart->key))
					json_push(others, id->value);
			refresh(copy = json_copy(arena, cross), "chartsInScope", others);
			cross = copy;
		}
		json_put(copy = json_copy(arena, chart->value), "crossFilters", cross);
		json_set(charts, chart->key, copy);
	}
	return charts;
}

/* The filter boxes of older versions have a {scope, immune} for each of their columns. */
static const struct json *
follow_boxes(const struct scopes_run *r, const struct json *boxes, const struct json *saved)
{
	struct json *kept = without_left(r, boxes);

	JSON_FOREACH (box, kept) {
		struct json *columns = json_copy(r->arena, box->value);

		JSON_FOREACH (column, box->value) {
			struct json *scope = json_copy(r->arena, column->value);

			if (!json_is(scope, JSON_OBJECT) || !json_is(columns, JSON_OBJECT) ||
			    !json_equal(r->arena, column->value,
				json_find(json_find(saved, box->key), column->key)))
				continue;
			json_rename(scope, "scope", "rootPath", json_get);
			json_rename(scope, "immune", "excluded", json_get);
			scope = json_copy(r->arena,
			    follow(r,
				arena_printf(
				    r->arena, "The filter box %.*s", LAYOUT_ECHO(box->key)),
				scope));
			json_rename(scope, "rootPath", "scope", json_get);
			json_rename(scope, "excluded", "immune", json_get);
			json_set(columns, column->key, scope);
			json_set(kept, box->key, columns);
		}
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

struct json *
scopes_follow(struct arena *arena, const struct scopes_change *change, struct json *warnings)
{
	struct scopes_run r = { arena, arena_child(arena),
		index_charts(arena, change->saved_layout), index_charts(arena, change->layout),
		warnings, false, false };
	const struct json *saved = change->saved_settings, *value;
	struct json *settings = json_copy(arena, change->settings);

	r.has_lost_charts =
	    json_count(without_left(&r, r.before.containers)) < json_count(r.before.containers);
	r.has_other_charts =
	    r.has_lost_charts || json_count(r.before.containers) != json_count(r.after.containers);
	for (size_t i = 0; i < nitems(control_lists); i++)
		if (json_is(value = json_get(settings, control_lists[i]), JSON_ARRAY))
			json_put(settings, control_lists[i],
			    follow_controls(&r, value, json_get(saved, control_lists[i])));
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
	return settings;
}
