#include "service/chart/fields.h"
#include "service/dashboard/fields.h"
#include "service/humanize.h"
#include "service/links.h"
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

static const struct json *
humanized(const struct chart_view *view, struct str iso)
{
	return json_string(
	    view->arena, str_from(humanize_stored(view->arena, iso, view->user->options)));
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

/* The view's fields; or, with `names_only', a list of all that can be selected. */
static struct json *
collect(const struct chart_view *view, bool names_only)
{
	const struct saved_chart *c = view->chart;
	struct arena *arena = view->arena;
	const char *url = c->id != 0 ? link_to_chart(arena, view->user, c->id) : NULL;
	const struct {
		const char *name;
		const struct json *value;
		bool is_data_model, is_on_request;
	} fields[] = {
		{ "id", .value = id_or_null(arena, c->id) },
		{ "slice_name", .value = json_string(arena, c->name) },
		{ "viz_type", .value = json_string(arena, c->viz_type) },
		{ "chart_type_display_name", display_name(arena, c->viz_type),
		    .is_on_request = true },
		{ "datasource_id", id_or_null(arena, c->dataset_id), .is_data_model = true },
		{ "datasource_name", json_string(arena, c->datasource_name),
		    .is_data_model = true },
		{ "datasource_type", json_string(arena, c->datasource_type),
		    .is_data_model = true },
		{ "url", .value = json_string(arena, str_from(url)) },
		{ "description", .value = json_string(arena, c->description) },
		{ "cache_timeout",
		    .value =
			c->cache_timeout.len > 0 ? json_number(arena, c->cache_timeout) : NULL },
		{ "changed_on", .value = json_string(arena, c->changed_on) },
		{ "changed_on_humanized", .value = humanized(view, c->changed_on) },
		{ "created_on", .value = json_string(arena, c->created_on) },
		{ "created_on_humanized", .value = humanized(view, c->created_on) },
		{ "deleted_at", json_string(arena, c->deleted_at), .is_on_request = true },
		{ "certified_by", .value = json_string(arena, c->certified_by) },
		{ "certification_details", .value = json_string(arena, c->certification_details) },
		{ "uuid", .value = json_string(arena, c->uuid) },
		{ "tags", .value = tags_describe(arena, c->tags, c->tag_count) },
		{ "filters", filters(view), .is_data_model = true },
		{ "form_data", c->params, .is_data_model = true, .is_on_request = true },
		{ "form_data_key", .value = json_string(arena, view->form_data_key) },
		{ "is_unsaved_state", .value = json_boolean(view->form_data_key.len > 0) },
		{ "permalink_key", .value = json_string(arena, view->permalink_key) },
		{ "is_permalink_state", .value = json_boolean(view->permalink_key.len > 0) },
	};
	bool restricted = user_is_restricted(view->user);
	struct json *out = names_only ? json_new_array(arena) : json_new_object(arena);

	for (size_t i = 0; i < nitems(fields); i++)
		if (names_only)
			json_push_cstr(out, fields[i].name);
		else if (json_count(view->selected) > 0 ?
			json_lists(view->selected, str_from(fields[i].name)) :
			!fields[i].is_on_request)
			json_put(out, fields[i].name,
			    restricted && fields[i].is_data_model ? NULL : fields[i].value);
	return out;
}

struct json *
chart_view_fields(const struct chart_view *view)
{
	return collect(view, false);
}

struct json *
chart_view_names(const struct chart_view *view)
{
	return collect(view, true);
}
