#include "service/dashboard/fields.h"
#include "filter/redact.h"
#include "service/humanize.h"
#include "service/links.h"

static const char *const on_request[] = { "css", "filter_state", "deleted_at", "omitted_fields",
	NULL };

bool
dashboard_view_has(const struct dashboard_view *view, const char *field)
{
	if (json_count(view->selected) > 0)
		return json_lists(view->selected, str_from(field));
	return str_index(str_from(field), on_request) < 0 ||
	    (view->state != NULL && str_is(str_from(field), "filter_state"));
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

const struct json *
tags_describe(struct arena *arena, const struct tag *tags, size_t count)
{
	struct json *list = json_new_array(arena);

	for (size_t i = 0; i < count; i++) {
		const struct tag *tag = &tags[i];
		struct json *out = json_push_object(list);

		json_put_int(out, "id", tag->id);
		json_put_str(out, "name", tag->name);
		json_put_str(out, "type", tag->type);
		json_put_str(out, "description", tag->description);
	}
	return list;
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
	const struct json *flag = json_get(view->dashboard->settings, "cross_filters_enabled");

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

/* The view's fields; or, with `names_only', a list of all that can be selected. */
static struct json *
collect(const struct dashboard_view *view, bool names_only)
{
	const struct dashboard *d = view->dashboard;
	struct arena *arena = view->arena;
	const struct {
		const char *name;
		const struct json *value;
		const struct json *(*compute)(const struct dashboard_view *);
		struct str age_of; /* a time, to be told as "3 days ago" */
	} fields[] = {
		{ "id", .value = json_int(arena, d->id) },
		{ "dashboard_title", .value = json_string(arena, d->title) },
		{ "slug", .value = json_string(arena, d->slug.len > 0 ? d->slug : STR("")) },
		{ "description", .value = json_string(arena, d->description) },
		{ "css", .value = json_string(arena, d->css) },
		{ "certified_by", .value = json_string(arena, d->certified_by) },
		{ "certification_details", .value = json_string(arena, d->certification_details) },
		{ "published", .value = json_boolean(d->acl.published) },
		{ "is_managed_externally", .value = json_boolean(d->is_managed_externally) },
		{ "external_url", .value = json_string(arena, d->external_url) },
		{ "created_on", .value = json_string(arena, d->created_on) },
		{ "changed_on", .value = json_string(arena, d->changed_on) },
		{ "deleted_at", .value = json_null() },
		{ "uuid", .value = json_string(arena, d->uuid) },
		{ "embedded_uuid", .value = json_string(arena, d->embedded_uuid) },
		{ "url", .compute = url },
		{ "created_on_humanized", .age_of = d->created_on },
		{ "changed_on_humanized", .age_of = d->changed_on },
		{ "chart_count", .value = json_int(arena, (int64_t)d->chart_count) },
		{ "tags", .value = tags_describe(arena, d->tags, d->tag_count) },
		{ "charts", .compute = charts },
		{ "native_filters", .compute = native_filters },
		{ "cross_filters_enabled", .compute = cross_filters_enabled },
		{ "omitted_fields", .compute = omitted_fields },
		{ "permalink_key", .value = json_string(arena, view->permalink_key) },
		{ "filter_state", .compute = filter_state },
		{ "is_permalink_state", .value = json_boolean(view->permalink_key.len > 0) },
	};
	struct json *out = names_only ? json_new_array(arena) : json_new_object(arena);

	for (size_t i = 0; i < nitems(fields); i++)
		if (names_only)
			json_push_cstr(out, fields[i].name);
		else if (!dashboard_view_has(view, fields[i].name))
			continue;
		else if (fields[i].age_of.len > 0)
			json_put_cstr(out, fields[i].name,
			    humanize_stored(arena, fields[i].age_of, view->user->options));
		else
			json_put(out, fields[i].name,
			    fields[i].compute != NULL ? fields[i].compute(view) : fields[i].value);
	return out;
}

struct json *
dashboard_view_fields(const struct dashboard_view *view)
{
	return collect(view, false);
}

struct json *
dashboard_view_names(const struct dashboard_view *view)
{
	return collect(view, true);
}
