/* A copy has no roles and no embedding, but its owner may add them, and so lend its datasets. */
#include "base/scalar_set.h"
#include "dashboard/layout_edit.h"
#include "dashboard/scopes.h"
#include "schema/display_text.h"
#include "service/changes.h"
#include "service/dashboard/filters.h"
#include "superset/api/allows.h"

#define CLONES_MAX 250
#define NAMES_MAX 10 /* in an error */

/* What is copied, as it was read before the copy began. */
struct original {
	struct dashboard *dashboard;
	const struct json *layout, *settings;
	struct json *chart_ids;
	const struct json *missing_ids; /* of the charts that have only a placeholder */
	struct chart_change *clones; /* one for each chart, if they are copied too */
};

static const struct arg request_fields[] = {
	{ "dashboard_id", ARG_IDENTIFIER, ARG_REQUIRED | ARG_DASHBOARD,
	    .description = "ID, UUID or slug." },
	{ "dashboard_title", ARG_STRING, ARG_REQUIRED | ARG_UP_TO(500),
	    .aliases = WORDS("title", "name"), .check_text = display_text_check_title },
	{ "duplicate_slices", ARG_BOOLEAN, .description = "Copy the charts too, or share them." },
	CHANGE_DRY_RUN_ARG,
	DISPLAY_TEXT_ECHO_ARG,
	{ NULL },
};

static const char result[] = "{\"dashboard\":null,\"duplicated_slices\":false}";

static bool
deny(struct dashboard_edit *e, const char *message)
{
	json_put_bool(e->result, "permission_denied", true);
	return edit_refuse(e, NULL, "%s", message);
}

/* Superset's own rule.  While DASHBOARD_RBAC is not known, a dashboard's roles suggest it. */
static bool
only_owners_may_copy(const struct user *user, const struct dashboard *dashboard)
{
	enum feature rbac = user->options->features.dashboard_rbac;

	return user->release->traits.subjects || rbac == FEATURE_ON ||
	    (rbac == FEATURE_UNSTATED && dashboard->acl.has_roles);
}

/* A filter may name a dataset that is gone, for which no one has a grant. */
static bool
may_read_dataset(struct metadata *m, int64_t id)
{
	return m->user.options->hooks == HOOKS_CUSTOM ?
	    api_shows(m, "dataset", id) :
	    m->user.is_admin || m->user.has_all_data || access_may_query(m, id);
}

/* Each chart gets a place, and the places of charts that have left go. */
static bool
read_layout(struct dashboard_edit *e, struct original *o)
{
	struct arena *arena = e->call->arena;
	struct str text = dashboard_read_layout_text(e->call->metadata, o->dashboard->id);
	bool is_unreadable;
	const struct json *saved = layout_read(arena, text, &is_unreadable), *before;
	struct json *layout = NULL;
	const char *error = "it is not a JSON object";

	if (!is_unreadable)
		layout = layout_open(arena, saved, &error);
	if (layout == NULL)
		return edit_refuse(e, NULL, "The dashboard's layout cannot be copied: %s.", error);
	if (json_count(o->chart_ids) > 0 &&
	    json_count(scalars_among(arena, o->chart_ids, layout_chart_ids(arena, layout))) == 0)
		return edit_refuse(e, NULL,
		    "The dashboard's layout places none of its charts. Save it in Superset first.");
	layout_adopt(layout, o->chart_ids);
	before = json_copy(arena, layout);
	o->missing_ids = scalars_except(arena, layout_chart_ids(arena, before), o->chart_ids);
	JSON_FOREACH (id, o->missing_ids)
		layout_remove_chart(layout, json_int_or(id->value, 0), json_new_array(arena));
	if ((o->layout = layout_close(layout, json_new_array(arena), &error)) == NULL)
		return edit_refuse(e, NULL, "The dashboard's layout cannot be copied: %s.", error);
	o->settings = scopes_follow(
	    arena, &(struct scopes_change){ before, o->settings, o->layout, o->settings }, NULL);
	return o->settings != NULL ||
	    edit_refuse(e, NULL, "The dashboard cannot be copied, since " SCOPES_TOO_LARGE ".");
}

/* Superset fills these in from the chart's row, where the saved ones would name the original. */
static struct json *
without_identity(struct arena *arena, const struct json *form_data)
{
	struct json *copy = json_copy(arena, form_data);

	json_remove(copy, "slice_id");
	json_remove(copy, "dashboards");
	return copy;
}

static bool
read_charts(struct dashboard_edit *e, struct original *o)
{
	struct metadata *m = e->call->metadata;

	if (json_count(o->chart_ids) > CLONES_MAX)
		return edit_refuse(e, NULL, "At most %d charts can be copied at once.", CLONES_MAX);
	o->clones = arena_array(m->arena, json_count(o->chart_ids) + 1, sizeof(*o->clones));
	JSON_FOREACH (id, o->chart_ids) {
		struct str key = json_scalar_text(id->value);
		const struct saved_chart *chart = chart_find(m, key, o->dashboard);
		struct json *form_data, *context = NULL;

		if (chart == NULL || chart->dataset_id == 0 ||
		    chart_params_are_unreadable(m, chart))
			return edit_refuse(e, NULL,
			    "Chart %.*s cannot be copied: it lacks a dataset or readable settings.",
			    STR_ARG(key));
		form_data = without_identity(m->arena, chart->params);
		json_put_str(form_data, "viz_type", chart->viz_type);
		if (chart->query_context != NULL)
			json_put(context = json_copy(m->arena, chart->query_context), "form_data",
			    without_identity(
				m->arena, json_get(chart->query_context, "form_data")));
		o->clones[id->index] = (struct chart_change){ .name = chart->name,
			.dataset_id = chart->dataset_id,
			.form_data = form_data,
			.query_context = context,
			.original = chart };
	}
	return true;
}

/* What keeps the caller from copying.  The dashboard's page shows them each of these names. */
struct obstacles {
	struct buf names;
	size_t count;
};

static void
add_obstacle(struct obstacles *found, const char *kind, struct str id, struct str name)
{
	if (++found->count <= NAMES_MAX)
		buf_join(&found->names, ", ", "%s %.*s (\"%.*s\")", kind,
		    STR_ARG(str_first_characters(id, 100)),
		    STR_ARG(str_first_characters(name, 100)));
}

static bool
may_use_charts(const struct original *o, const struct json *usable, struct obstacles *found)
{
	JSON_FOREACH (id, o->chart_ids)
		if (json_find(usable, json_scalar_text(id->value)) == NULL)
			add_obstacle(found, "chart", json_scalar_text(id->value),
			    o->dashboard->charts[id->index].name);
	return found->count == 0;
}

static bool
may_use_filters(struct metadata *m, const struct original *o, struct obstacles *found)
{
	const struct json *lists = JSON_ARRAY_OF(
	    m->arena, json_get(o->settings, FILTERS), json_get(o->settings, CUSTOMIZATIONS));
	struct json *closed = json_new_object(m->arena);

	JSON_FOREACH (id, controls_datasets(m->arena, lists))
		if (!may_read_dataset(m, json_int_or(id->value, 0)))
			json_add(closed, json_scalar_text(id->value), NULL);
	if (json_count(closed) == 0)
		return true;
	JSON_FOREACH (list, lists)
		JSON_FOREACH (control, list->value)
			JSON_FOREACH (id, controls_datasets(m->arena, control->value))
				if (json_find(closed, json_scalar_text(id->value)) != NULL) {
					add_obstacle(found, "filter",
					    json_get_str(control->value, "id"),
					    json_get_str(control->value, "name"));
					break;
				}
	return false;
}

static bool
check_access(struct dashboard_edit *e, const struct original *o, const struct json *usable)
{
	struct obstacles found = { .names.arena = e->call->arena };
	bool has_charts = may_use_charts(o, usable, &found);

	if (may_use_filters(e->call->metadata, o, &found) && has_charts)
		return true;
	if (found.count > NAMES_MAX)
		buf_printf(&found.names, " and %zu more", found.count - NAMES_MAX);
	return deny(e,
	    arena_printf(e->call->arena,
		"To copy a dashboard, a user needs their own access to each of its charts, and to each"
		" dataset that its charts and filters use. This user lacks it for %s.",
		found.count > 0 ? buf_str(&found.names).ptr : "a filter"));
}

static bool
read_original(struct dashboard_edit *e, const struct json *request, struct original *o)
{
	struct metadata *m = e->call->metadata;
	struct dashboard *d = dashboard_find_by_key(m, args_text(request, "dashboard_id"));

	if ((o->dashboard = d) == NULL || !dashboard_load_contents(m, d))
		return edit_take_code(
		    e, m->error.code == ERROR_NONE ? ERROR_NOT_FOUND : ERROR_METADATA);
	if (only_owners_may_copy(&m->user, d) && !m->user.is_admin && !d->acl.is_owner)
		return deny(e, "At this site only a dashboard's owners may copy it.");
	if (d->settings_error != NULL)
		return edit_refuse(e, NULL, "Nothing was copied, since %s.", d->settings_error);
	o->settings = json_copy(m->arena, dashboard_settings(d));
	for (size_t i = 0; i < d->chart_count; i++)
		json_push(o->chart_ids, json_int(m->arena, d->charts[i].id));
	return read_layout(e, o) &&
	    (!json_is_true(json_get(request, "duplicate_slices")) || read_charts(e, o));
}

static bool
clone_charts(struct dashboard_edit *e, const struct original *o)
{
	struct arena *arena = e->call->arena;
	struct json *new_ids = json_new_object(arena), *layout = json_copy(arena, o->layout);
	struct json *patch = json_literal(arena, "{\"uuid\":null}");

	JSON_FOREACH (old, o->chart_ids) {
		int64_t id = edit_add_chart(e, &o->clones[old->index]);

		if (id == 0)
			return false;
		json_add(new_ids, json_scalar_text(old->value), json_int(arena, id));
	}
	LAYOUT_FOREACH (place, arena, o->layout) {
		if (place->chart_id == 0)
			continue;
		json_put(patch, "chartId",
		    json_find(new_ids, json_scalar_text(json_int(arena, place->chart_id))));
		layout_set_meta(layout, place->id, patch);
	}
	e->layout = layout;
	e->settings = scopes_renumber(arena, o->settings, new_ids);
	json_put_bool(e->result, "duplicated_slices", true);
	return true;
}

static bool
prepare(struct dashboard_edit *e, const struct json *request)
{
	const struct original *o = e->plan->context;
	const struct json *usable = edit_charts(e);

	if (usable == NULL || !check_access(e, o, usable))
		return false;
	JSON_FOREACH (id, o->missing_ids)
		json_push_printf(e->warnings,
		    "Chart %.*s was deleted or taken off, so the copy leaves out its placeholder.",
		    STR_ARG(json_scalar_text(id->value)));
	json_put_str(e->fields, "dashboard_title",
	    display_text_take(
		e->warnings, "dashboard_title", json_get_str(request, "dashboard_title")));
	json_put_str(e->fields, "css", o->dashboard->css);
	e->layout = o->layout;
	e->settings = o->settings;
	return o->clones == NULL || clone_charts(e, o);
}

static struct reply
run(struct call *call, const struct json *request)
{
	struct original original = { .chart_ids = json_new_array(call->arena) };
	const struct edit_plan plan = { .request = request,
		.result = result,
		.chart_ids = original.chart_ids,
		.prepare = prepare,
		.context = &original };
	struct dashboard_edit e = edit_new(call);

	e.plan = &plan;
	return read_original(&e, request, &original) && edit_run(&e, call, &plan) ? edit_done(&e) :
										    e.reply;
}

const struct tool tool_duplicate_dashboard = {
	.name = "duplicate_dashboard",
	.title = "Copy a dashboard",
	.description =
	    "Copy a dashboard's layout, filters and CSS to a new draft that the caller owns.",
	.args = IN_REQUEST(ARG_REQUIRED, request_fields),
	.method = "write",
	.class_name = "Dashboard",
	.writes = WRITES_DASHBOARDS,
	.identity_fields = WORDS("dashboard_url"),
	.is_usable = edit_is_usable,
	.run = run,
};
