#include "service/chart/fields.h"
#include "service/links.h"
#include "service/view.h"
#include "timerange/time_range.h"

static const struct json *
adhoc_filters(struct arena *arena, const struct json *saved)
{
	static const char *const keys[][2] = { { "clause", "clause" },
		{ "expression_type", "expressionType" }, { "subject", "subject" },
		{ "operator", "operator" }, { "comparator", "comparator" },
		{ "sql_expression", "sqlExpression" } };
	struct json *list = json_new_array(arena);

	JSON_FOREACH (item, saved) {
		struct json *out;

		if (!json_is(item->value, JSON_OBJECT))
			continue;
		out = json_push_object(list);
		for (size_t i = 0; i < nitems(keys); i++)
			json_put(out, keys[i][0], json_get(item->value, keys[i][1]));
	}
	return list;
}

static void
add_objects(struct json *list, const struct json *form_data, const char *key)
{
	JSON_FOREACH (item, json_get(form_data, key))
		if (json_is(item->value, JSON_OBJECT))
			json_push(list, item->value);
}

static void
put_active(struct json *out, const struct chart_view *view)
{
	/* Only a dashboard discards the conditions that a chart kept from one. */
	const struct json *kept = view->dashboard_filters == NULL && view->on_screen == NULL ?
	    json_get(view->chart->params, "extra_form_data") :
	    NULL;
	const struct json *layers[] = { kept, view->extra_form_data, view->on_screen };
	const struct json *range = NULL;
	struct json *list = json_put_array(out, "active_filters");

	for (size_t i = 0; i < nitems(layers); i++) {
		add_objects(list, layers[i], "filters");
		add_objects(list, layers[i], "adhoc_filters");
		if (range == NULL || !time_range_is_open(json_get_str(layers[i], "time_range")))
			range = json_get(layers[i], "time_range");
	}
	json_put_str(out, "active_time_range", json_str(range));
}

/* Null if there is nothing to tell. */
static const struct json *
filters(const struct chart_view *view)
{
	const struct json *params = view->chart->params;
	struct json *out = json_new_object(view->arena);

	json_put(
	    out, "adhoc_filters", adhoc_filters(view->arena, json_get(params, "adhoc_filters")));
	json_put(out, "time_range", json_get(params, "time_range"));
	json_put(out, "granularity_sqla", json_get(params, "granularity_sqla"));
	add_objects(json_put_array(out, "extra_filters"), params, "extra_filters");
	add_objects(json_put_array(out, "filters"), params, "filters");
	json_put(out, "where", json_get(params, "where"));
	json_put(out, "having", json_get(params, "having"));
	put_active(out, view);
	json_put(out, "dashboard_filters",
	    view->dashboard_filters != NULL ? view->dashboard_filters :
					      json_new_array(view->arena));
	JSON_FOREACH (member, out)
		if (json_count(member->value) > 0 || json_str(member->value).len > 0)
			return out;
	return NULL;
}

/* "echarts_timeseries_bar" is "Timeseries bar". */
static const struct json *
display_name(struct arena *arena, struct str viz_type)
{
	struct buf out = { .arena = arena };
	struct str word;

	while (str_next_word(&viz_type, "_-", &word))
		if (!str_is(word, "echarts") && !str_is(word, "v2"))
			buf_join(&out, " ", "%.*s", STR_ARG(word));
	if (out.len == 0)
		return NULL;
	if (out.data[0] >= 'a' && out.data[0] <= 'z')
		out.data[0] += 'A' - 'a';
	return json_string(arena, buf_str(&out));
}

static const struct json *
id_or_null(struct arena *arena, int64_t id)
{
	return id != 0 ? json_int(arena, id) : NULL;
}

static struct json *
collect(const struct chart_view *view, struct json *json)
{
	const struct saved_chart *c = view->chart;
	struct arena *arena = view->arena;
	const char *url = c->id != 0 ? link_to_chart(arena, view->user, c->id) : NULL;
	bool restricted = user_is_restricted(view->user);
	struct view_output out = { json, view->selected,
		WORDS("chart_type_display_name", "deleted_at", "form_data") };

	VIEW_PUT(&out, "id", id_or_null(arena, c->id));
	VIEW_PUT(&out, "slice_name", json_string(arena, c->name));
	VIEW_PUT(&out, "viz_type", json_string(arena, c->viz_type));
	VIEW_PUT(&out, "chart_type_display_name", display_name(arena, c->viz_type));
	VIEW_PUT(&out, "datasource_id", restricted ? NULL : id_or_null(arena, c->dataset_id));
	VIEW_PUT(
	    &out, "datasource_name", restricted ? NULL : json_string(arena, c->datasource_name));
	VIEW_PUT(
	    &out, "datasource_type", restricted ? NULL : json_string(arena, c->datasource_type));
	VIEW_PUT(&out, "url", json_string(arena, str_from(url)));
	VIEW_PUT(&out, "description", json_string(arena, c->description));
	VIEW_PUT(&out, "cache_timeout",
	    c->cache_timeout.len > 0 ? json_number(arena, c->cache_timeout) : NULL);
	VIEW_PUT(&out, "changed_on", json_string(arena, c->changed_on));
	VIEW_PUT(&out, "changed_on_humanized", view_age(arena, view->user, c->changed_on));
	VIEW_PUT(&out, "created_on", json_string(arena, c->created_on));
	VIEW_PUT(&out, "created_on_humanized", view_age(arena, view->user, c->created_on));
	VIEW_PUT(&out, "deleted_at", json_string(arena, c->deleted_at));
	VIEW_PUT(&out, "certified_by", json_string(arena, c->certified_by));
	VIEW_PUT(&out, "certification_details", json_string(arena, c->certification_details));
	VIEW_PUT(&out, "uuid", json_string(arena, c->uuid));
	VIEW_PUT(&out, "tags", tags_describe(arena, c->tags, c->tag_count));
	VIEW_PUT(&out, "filters", restricted ? NULL : filters(view));
	VIEW_PUT(&out, "form_data", restricted ? NULL : c->params);
	VIEW_PUT(&out, "form_data_key", json_string(arena, view->form_data_key));
	VIEW_PUT(&out, "is_unsaved_state", json_boolean(view->form_data_key.len > 0));
	VIEW_PUT(&out, "permalink_key", json_string(arena, view->permalink_key));
	VIEW_PUT(&out, "is_permalink_state", json_boolean(view->permalink_key.len > 0));
	return json;
}

struct json *
chart_view_fields(const struct chart_view *view)
{
	return collect(view, json_new_object(view->arena));
}

struct json *
chart_view_names(const struct chart_view *view)
{
	return collect(view, json_new_array(view->arena));
}
