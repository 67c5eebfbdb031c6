#include "chart/query_object.h"
#include "chart/legacy_query.h"
#include "chart/type.h"
#include "superset/model/dataset.h"
#include "superset/store/release.h"
#include "timerange/time_range.h"

struct json *
chart_base_query(struct arena *arena, const struct json *form)
{
	return builder_begin(arena, form).query;
}

static const char *
build(struct query_builder *b, const struct json *given)
{
	const struct chart_type *type = chart_type_of(json_get_str(given, "viz_type"));
	struct page_view view = b->view;
	struct json *form;
	const char *error;

	if (type == NULL)
		return "facetd cannot build the query of this type of chart";
	form = json_literal(b->arena, type->defaults);
	JSON_FOREACH (control, given)
		json_set(form, control->key, control->value);
	if (type->is_legacy)
		legacy_clean_form(form);
	*b = builder_begin(b->arena, form);
	b->view = view;
	if ((error = type->build_queries(b)) != NULL)
		return error;
	builder_mark_axis(b);
	JSON_FOREACH (pair, json_get(b->query, "orderby"))
		if (json_count(pair->value) != 2)
			return "the chart's ordering cannot be read";
	if (!chart_is_set(json_get(b->query, "columns")) &&
	    !chart_is_set(json_get(b->query, "metrics")))
		return "the chart has no columns or metrics";
	return NULL;
}

struct json *
chart_trial_query(struct arena *arena, const struct json *form, const char **error)
{
	static const char *const analytics[] = { "rolling_type", "time_compare", "contributionMode",
		"resample_rule", "forecastEnabled", "x_axis_sort", "percent_metric_calculation",
		"server_pagination", "annotation_layers" };
	struct json *plain = json_copy(arena, form);
	struct query_builder b = { .arena = arena };

	for (size_t i = 0; i < nitems(analytics); i++)
		json_remove(plain, analytics[i]);
	if ((*error = build(&b, plain)) != NULL)
		return NULL;
	for (size_t i = 1; i < json_count(b.queries) && json_get(b.query, "metrics") != NULL; i++)
		json_put(b.query, "metrics",
		    chart_append_new(json_copy(arena, json_get(b.query, "metrics")),
			json_get(json_at(b.queries, i), "metrics")));
	return b.query;
}

static struct json *
build_all(struct arena *arena, const struct json *form, struct page_view view, const char **error)
{
	static const char *const unbuilt[] = { "extra_filters", "time_compare_full_range",
		"matrixify_enable", "matrixify_enable_vertical_layout",
		"matrixify_enable_horizontal_layout" };
	static const char *const extras[] = { "filters", "adhoc_filters", "time_range",
		"granularity_sqla", "time_grain_sqla", NULL };
	struct query_builder b = { .arena = arena, .view = view };

	*error = build(&b, form);
	JSON_FOREACH (extra, json_get(form, "extra_form_data"))
		if (chart_is_set(extra->value) && str_index(extra->key, extras) < 0)
			*error =
			    "facetd cannot build the query of a chart with such extra_form_data";
	for (size_t i = 0; *error == NULL && i < nitems(unbuilt); i++)
		if (chart_is_set(json_get(form, unbuilt[i])))
			*error = arena_printf(arena,
			    "facetd cannot build the query of a chart that sets %s", unbuilt[i]);
	return *error == NULL ? b.queries : NULL;
}

struct json *
chart_queries(struct arena *arena, const struct json *form, const char **error)
{
	return build_all(arena, form, (struct page_view){ 0 }, error);
}

struct page_view
page_view_of(const struct user *user)
{
	return (struct page_view){ .counts_shifts = !user->release->revises_charts,
		.now = time_context_of(user).now };
}

struct json *
chart_queries_in(
    struct arena *arena, const struct json *form, const struct page_view *view, const char **error)
{
	const struct json *saved = json_get(form, "extra_form_data");
	struct json *copy, *extra;

	if (view->time_grain.len == 0 && (saved == NULL || json_is(saved, JSON_OBJECT)))
		return build_all(arena, form, *view, error);
	copy = json_copy(arena, form);
	extra = json_is(saved, JSON_OBJECT) ? json_copy(arena, saved) : json_new_object(arena);
	if (view->time_grain.len > 0)
		json_put_str(extra, "time_grain_sqla", view->time_grain);
	json_put(copy, "extra_form_data", extra);
	return build_all(arena, copy, *view, error);
}

struct json *
chart_query_context(struct arena *arena, const struct user *user, const struct json *form,
    int64_t dataset_id, const char **error)
{
	const struct json *queries = build_all(arena, form, page_view_of(user), error);
	struct json *context;

	if (queries == NULL)
		return NULL;
	context = json_literal(
	    arena, "{\"force\":false,\"result_format\":\"json\",\"result_type\":\"full\"}");
	dataset_put_in_request(context, dataset_id);
	json_put(context, "queries", queries);
	json_put(context, "form_data", form);
	return context;
}
