#include "service/dashboard/fields.h"
#include "filter/redact.h"
#include "service/links.h"
#include "service/view.h"

/* filter_state is among the defaults if there is a state to echo. */
static const char *const *
on_request(const struct dashboard_view *view)
{
	static const char *const names[] = { "filter_state", "css", "deleted_at", "omitted_fields",
		NULL };

	return view->state != NULL ? names + 1 : names;
}

bool
dashboard_view_has(const struct dashboard_view *view, const char *field)
{
	return view_selects(&(struct view_output){ NULL, view->selected, on_request(view) }, field);
}

bool
dashboard_view_needs_contents(const struct dashboard_view *view)
{
	return dashboard_view_has(view, "charts") || dashboard_view_has(view, "chart_count") ||
	    dashboard_view_has(view, "tags");
}

bool
dashboard_view_needs_settings(const struct dashboard_view *view)
{
	return dashboard_view_has(view, "native_filters") ||
	    dashboard_view_has(view, "cross_filters_enabled");
}

static const struct json *
url(const struct dashboard_view *view)
{
	return json_string(
	    view->arena, str_from(link_to_dashboard(view->arena, view->user, view->dashboard)));
}

static const struct json *
charts(const struct dashboard_view *view)
{
	bool restricted = user_is_restricted(view->user);
	struct json *list = json_new_array(view->arena);

	for (size_t i = 0; i < view->dashboard->chart_count; i++) {
		const struct chart *chart = &view->dashboard->charts[i];
		bool tell_id = !restricted && chart->datasource_id.len > 0;
		struct json *out = json_push_object(list);

		json_put_int(out, "id", chart->id);
		json_put_str(out, "slice_name", chart->name);
		json_put_str(out, "viz_type", chart->viz_type);
		json_put(out, "datasource_id",
		    tell_id ? json_number(view->arena, chart->datasource_id) : NULL);
		json_put_str(
		    out, "datasource_type", restricted ? STR_NONE : chart->datasource_type);
		json_put_str(
		    out, "datasource_name", restricted ? STR_NONE : chart->datasource_name);
		json_put_cstr(out, "url", link_to_chart(view->arena, view->user, chart->id));
		json_put_str(out, "description", chart->description);
	}
	return list;
}

static const struct json *
native_filters(const struct dashboard_view *view)
{
	bool with_targets = !user_is_restricted(view->user);
	struct json *list = json_new_array(view->arena);

	for (size_t i = 0; i < view->dashboard->filter_count && !view->leaves_filters_out; i++)
		json_push(
		    list, filter_describe(view->arena, &view->dashboard->filters[i], with_targets));
	return list;
}

static const struct json *
cross_filters_enabled(const struct dashboard_view *view)
{
	const struct json *flag = json_get(view->dashboard->summary, "cross_filters_enabled");

	return json_is(flag, JSON_BOOL) ? flag : NULL;
}

static const struct json *
filter_state(const struct dashboard_view *view)
{
	if (view->state == NULL || !user_is_restricted(view->user))
		return view->state;
	return redact_state(view->arena, view->dashboard, view->state);
}

static const struct json *
omitted_fields(const struct dashboard_view *view)
{
	struct json *out = json_new_object(view->arena);

	json_put_cstr(
	    out, "position_json", "Left out for size; `charts` lists what is on the dashboard.");
	json_put_cstr(out, "json_metadata",
	    "Left out for size; see native_filters and cross_filters_enabled.");
	return out;
}

static struct json *
collect(const struct dashboard_view *view, struct json *json)
{
	const struct dashboard *d = view->dashboard;
	struct arena *arena = view->arena;
	struct view_output out = { json, view->selected, on_request(view) };

	VIEW_PUT(&out, "id", json_int(arena, d->id));
	VIEW_PUT(&out, "dashboard_title", json_string(arena, d->title));
	VIEW_PUT(&out, "slug", json_string(arena, d->slug.len > 0 ? d->slug : STR("")));
	VIEW_PUT(&out, "description", json_string(arena, d->description));
	VIEW_PUT(&out, "css", json_string(arena, d->css));
	VIEW_PUT(&out, "certified_by", json_string(arena, d->certified_by));
	VIEW_PUT(&out, "certification_details", json_string(arena, d->certification_details));
	VIEW_PUT(&out, "published", json_boolean(d->acl.published));
	VIEW_PUT(&out, "is_managed_externally", json_boolean(d->is_managed_externally));
	VIEW_PUT(&out, "external_url", json_string(arena, d->external_url));
	VIEW_PUT(&out, "created_on", json_string(arena, d->created_on));
	VIEW_PUT(&out, "changed_on", json_string(arena, d->changed_on));
	VIEW_PUT(&out, "deleted_at", json_null());
	VIEW_PUT(&out, "uuid", json_string(arena, d->uuid));
	VIEW_PUT(&out, "embedded_uuid", json_string(arena, d->embedded_uuid));
	VIEW_PUT(&out, "url", url(view));
	VIEW_PUT(&out, "created_on_humanized", view_age(arena, view->user, d->created_on));
	VIEW_PUT(&out, "changed_on_humanized", view_age(arena, view->user, d->changed_on));
	VIEW_PUT(&out, "chart_count", json_int(arena, (int64_t)d->chart_count));
	VIEW_PUT(&out, "tags", tags_describe(arena, d->tags, d->tag_count));
	VIEW_PUT(&out, "charts", charts(view));
	VIEW_PUT(&out, "native_filters", native_filters(view));
	if (view->filter_settings != NULL)
		VIEW_PUT(&out, "filter_settings", view->filter_settings);
	VIEW_PUT(&out, "cross_filters_enabled", cross_filters_enabled(view));
	VIEW_PUT(&out, "omitted_fields", omitted_fields(view));
	VIEW_PUT(&out, "permalink_key", json_string(arena, view->permalink_key));
	VIEW_PUT(&out, "filter_state", filter_state(view));
	VIEW_PUT(&out, "is_permalink_state", json_boolean(view->permalink_key.len > 0));
	return json;
}

struct json *
dashboard_view_fields(const struct dashboard_view *view)
{
	return collect(view, json_new_object(view->arena));
}

struct json *
dashboard_view_names(const struct dashboard_view *view)
{
	return collect(view, json_new_array(view->arena));
}
