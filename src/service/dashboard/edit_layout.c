/* The layout within edit_run(), and what follows from it: the scopes and the dashboard's charts. */
#include "base/json_merge.h"
#include "base/scalar_set.h"
#include "base/yield.h"
#include "dashboard/layout_edit.h"
#include "dashboard/scopes.h"
#include "service/dashboard/edit_draft.h"

#define INVALID "InvalidDashboardLayout"

static bool
is_set(const struct json *chart, const char *flag)
{
	return json_is_true(json_get(chart, flag));
}

/* The IDs of a list as the keys of an object. */
static const struct json *
as_set(struct arena *arena, const struct json *ids)
{
	struct json *set = json_new_object(arena);

	JSON_FOREACH (id, ids)
		json_set(set, json_scalar_text(id->value), id->value);
	return set;
}

bool
edit_read_layout(struct dashboard_edit *e)
{
	struct metadata *m = e->call->metadata;

	e->layout = e->saved_layout = layout_read(m->arena,
	    dashboard_read_layout_text(m, e->dashboard->id), &e->draft->is_layout_unreadable);
	return m->error.code == ERROR_NONE || edit_fail(e);
}

const struct json *
edit_charts(struct dashboard_edit *e)
{
	struct json *ids;

	if (e->draft->charts != NULL)
		return e->draft->charts;
	json_append(ids = json_new_array(e->call->arena), e->plan->chart_ids);
	json_append(ids, e->draft->created_ids);
	e->draft->charts = dashboard_write_usable_charts(e->call->metadata, e->dashboard->id, ids);
	if (e->draft->charts == NULL)
		edit_fail(e);
	return e->draft->charts;
}

const struct json *
edit_shown_charts(const struct dashboard_edit *e)
{
	struct json *ids = json_new_array(e->call->arena);

	JSON_FOREACH (chart, e->draft->charts)
		if (is_set(chart->value, "is_member") && !is_set(chart->value, "is_deleted"))
			json_push(ids, json_number(e->call->arena, chart->key));
	return ids;
}

static bool
check_readable(struct dashboard_edit *e)
{
	return !e->draft->is_layout_unreadable ||
	    edit_refuse(e, INVALID, "Nothing was changed, since the saved layout cannot be read.");
}

struct json *
edit_layout(struct dashboard_edit *e)
{
	struct edit_draft *draft = e->draft;
	const char *error;

	if (draft->opened != NULL)
		return draft->opened;
	if (!check_readable(e) || edit_charts(e) == NULL)
		return NULL;
	if ((draft->opened = layout_open(e->call->arena, e->saved_layout, &error)) == NULL) {
		edit_refuse(e, INVALID,
		    "Nothing was changed, since the saved layout is invalid: %s.", error);
		return NULL;
	}
	layout_adopt(draft->opened, edit_shown_charts(e));
	e->saved_layout = json_copy(e->call->arena, draft->opened);
	e->layout = draft->opened;
	return draft->opened;
}

bool
edit_replace_layout(struct dashboard_edit *e, const struct json *sent)
{
	struct arena *arena = e->call->arena;
	struct json *chart_ids = json_new_array(arena);
	const struct json *layout, *missed;
	const char *error;

	if (!check_readable(e) || edit_charts(e) == NULL)
		return false;
	if ((layout = layout_complete(arena, sent, e->saved_layout, chart_ids, &error)) == NULL)
		return edit_refuse(e, INVALID, "The layout is invalid: %s.", error);
	if ((missed = json_at(scalars_except(arena, edit_shown_charts(e), chart_ids), 0)) != NULL)
		return edit_refuse(e, INVALID,
		    "The layout leaves out chart %.*s, which is on the dashboard.",
		    STR_ARG(json_scalar_text(missed)));
	e->layout = e->draft->opened = json_copy(arena, layout);
	return true;
}

/* Exports go by a chart's UUID. */
static const struct json *
with_uuids(const struct dashboard_edit *e, const struct json *layout)
{
	struct arena *arena = e->call->arena;
	struct json *copy = json_copy(arena, layout), *patch = json_new_object(arena);

	LAYOUT_FOREACH (place, arena, layout) {
		const struct json *chart =
		    json_find(e->draft->charts, json_scalar_text(json_int(arena, place->chart_id)));

		if (json_given(chart, "uuid") == NULL)
			continue;
		yield_point();
		json_put(patch, "uuid", json_get(chart, "uuid"));
		layout_set_meta(copy, place->id, patch);
	}
	return copy;
}

/*
 * Put "charts" in the fields if the layout gained or lost one.  A place that was saved for a chart
 * which is not on the dashboard stays as it is, and links nothing, unless the plan names the chart.
 */
static bool
derive_charts(struct dashboard_edit *e, const struct json *placed_ids)
{
	struct arena *arena = e->call->arena;
	const struct json *before = as_set(arena, layout_chart_ids(arena, e->saved_layout));
	const struct json *placed = as_set(arena, placed_ids);
	const struct json *named = as_set(arena, e->plan->chart_ids);
	struct json *ids = json_new_array(arena);
	bool has_changed = false;

	JSON_FOREACH (id, placed)
		if (json_find(e->draft->charts, id->key) == NULL &&
		    (json_find(before, id->key) == NULL || json_find(named, id->key) != NULL))
			return edit_refuse(e, INVALID,
			    "Chart %.*s is not on the dashboard, and was not found among those whose"
			    " data this user may read." REPLY_SEND_ID,
			    STR_ARG(id->key));
	JSON_FOREACH (chart, e->draft->charts) {
		bool was_on = is_set(chart->value, "is_member");
		bool is_on = json_find(placed, chart->key) != NULL ||
		    (was_on &&
			(is_set(chart->value, "is_deleted") ||
			    json_find(before, chart->key) == NULL));

		has_changed |= is_on != was_on;
		e->draft->change.keeps_charts &= is_on || !was_on;
		if (is_on)
			json_push(ids, json_number(arena, chart->key));
	}
	if (has_changed)
		json_put(e->fields, "charts", ids);
	return true;
}

static bool
complete_layout(struct dashboard_edit *e)
{
	struct arena *arena = e->call->arena;
	const struct json *saved = dashboard_settings(e->dashboard), *layout;
	struct json *chart_ids = json_new_array(arena);
	const char *error;

	if (!edit_check_settings(e))
		return false;
	if ((layout = layout_close(e->layout, chart_ids, &error)) == NULL)
		return edit_refuse(e, INVALID, "The layout would be invalid: %s.", error);
	if (edit_charts(e) == NULL || !derive_charts(e, chart_ids))
		return false;
	if (json_get(e->fields, "charts") == NULL && e->dashboard->id != 0 &&
	    json_equal(arena, layout, e->saved_layout))
		return true;
	e->layout = with_uuids(e, layout);
	json_put_str(e->fields, "position_json", json_text(arena, e->layout));
	if (e->settings == NULL && saved == NULL)
		return true;
	e->settings = scopes_follow(arena,
	    &(struct scopes_change){
		e->saved_layout, saved, e->layout, e->settings != NULL ? e->settings : saved },
	    e->warnings);
	return e->settings != NULL ||
	    edit_refuse(e, INVALID, "Nothing was changed, since " SCOPES_TOO_LARGE ".");
}

/*
 * Superset's API drops `filter_scopes' unless the layout comes with the settings.  It then links
 * exactly the charts that the layout places, without a test of access.
 */
static bool
complete_for_api(struct dashboard_edit *e)
{
	struct arena *arena = e->call->arena;
	const struct json *placed;

	if (json_get(e->fields, "charts") == NULL &&
	    (json_get(e->fields, "json_metadata") == NULL ||
		json_count(json_get(e->settings, "filter_scopes")) == 0))
		return true;
	if (json_get(e->fields, "position_json") == NULL) {
		if (edit_layout(e) == NULL)
			return false;
		json_put_str(e->fields, "position_json", json_text(arena, e->layout));
	}
	placed = layout_chart_ids(arena, e->layout);
	JSON_FOREACH (id, placed)
		if (json_find(e->draft->charts, json_scalar_text(id->value)) == NULL)
			return edit_refuse(e, INVALID,
			    "The layout has a place for chart %.*s, which is not on the dashboard."
			    " Remove that first, with remove_chart_from_dashboard.",
			    STR_ARG(json_scalar_text(id->value)));
	if (json_get(e->fields, "charts") == NULL)
		json_put(e->fields, "charts", placed);
	return true;
}

bool
edit_complete(struct dashboard_edit *e)
{
	struct arena *arena = e->call->arena;
	const struct json *saved;

	e->draft->change.keeps_charts = true;
	if (e->dashboard->id == 0 && e->layout == NULL && edit_layout(e) == NULL)
		return false;
	if (e->layout != e->saved_layout && !complete_layout(e))
		return false;
	if (e->settings != NULL) {
		saved = dashboard_settings(e->dashboard);
		if (e->dashboard->id == 0 || !json_equal(arena, e->settings, saved))
			json_put_str(e->fields, "json_metadata", json_text(arena, e->settings));
	}
	return !e->write.needs_api || complete_for_api(e);
}
