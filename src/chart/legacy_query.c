#include <stdlib.h>

#include "chart/legacy_query.h"
#include "query/conditions.h"
#include "query/plan.h"
#include "timerange/time_range.h"

void
legacy_clean_form(struct json *form)
{
	const struct json *saved = json_get(form, "extra_form_data");
	struct json *extra;

	json_remove(form, "x_axis");
	json_remove(form, "granularity");
	if (chart_is_set(json_get(form, "adhoc_filters")))
		json_remove(form, "where");
	if (json_get(saved, "granularity_sqla") != NULL) {
		json_put(form, "extra_form_data", extra = json_copy(json_arena(form), saved));
		json_remove(extra, "granularity_sqla");
	}
}

static void
keep_conditions_only(const struct query_builder *b)
{
	static const char *const kept[] = { "extras", "filters", "granularity", "time_range",
		"url_params", NULL };
	const struct json *base = json_copy(b->arena, b->query);

	JSON_FOREACH (member, base)
		if (str_index(member->key, kept) < 0)
			json_remove(b->query, member->key.ptr);
}

/* Of two metrics with one label, the later takes the place of the earlier. */
static const char *
put_metrics(const struct query_builder *b)
{
	static const char *const controls[] = { "metric", "metrics", "percent_metrics", "metric_2",
		"secondary_metric", "x", "y", "size" };
	struct json *by_label = json_new_object(b->arena);

	for (size_t i = 0; i < nitems(controls); i++) {
		const struct json *metrics = builder_list(b, controls[i]);

		if (json_count(metrics) > CHART_FIELDS_MAX)
			return "the chart has more than 1000 metrics";
		JSON_FOREACH (metric, metrics) {
			struct str label = chart_label(b->arena, metric->value);

			if (label.len == 0)
				return "one of the chart's metrics cannot be read";
			json_set(by_label, label, metric->value);
		}
	}
	json_append(json_put_array(b->query, "metrics"), by_label);
	return NULL;
}

/* Returns whether the columns name __timestamp, which asks for a time series. */
static bool
put_groups(const struct query_builder *b)
{
	struct json *named = chart_append_new(json_new_array(b->arena), builder_list(b, "groupby"));
	struct json *columns = json_put_array(b->query, "columns");

	chart_append_new(named, builder_list(b, "columns"));
	JSON_FOREACH (column, named)
		if (!str_is(chart_label(b->arena, column->value), TIMESTAMP_LABEL))
			json_push(columns, column->value);
	return json_count(columns) < json_count(named);
}

/*
 * With a time column, viz.py applies the time range and each time filter.  chart/data gives every
 * time filter the query's range, and drops the filters on one column.  It does neither to the
 * other columns if the range comes as the first filter, on the time column.
 */
static const char *
keep_time_filters(const struct query_builder *b, struct str column)
{
	struct str range = json_get_str(b->query, "time_range");
	struct json *kept = json_new_array(b->arena), *filters;
	bool has_other_range = false, filters_column = false;

	JSON_FOREACH (item, json_get(b->query, "filters")) {
		struct predicate filter = predicate_import(item->value);
		struct str own = json_str(filter.value);
		bool is_range = filter.op == OP_TIME_RANGE,
		     is_on_it = str_eq(filter.column, column);

		if (is_range && is_on_it && time_range_is_open(range))
			range = own;
		if (is_range && (time_range_is_open(own) || (is_on_it && str_eq(own, range))))
			continue;
		has_other_range |= is_range;
		filters_column |= is_on_it;
		json_push(kept, item->value);
	}
	if (has_other_range && filters_column)
		return "the chart's time filters and its time range cannot be put in one query";
	if (time_range_is_open(range))
		range = STR("No filter");
	filters = json_put_array(b->query, "filters");
	json_remove(b->query, "time_range");
	if (has_other_range)
		json_push(filters,
		    predicate_export(b->arena,
			(struct predicate){
			    column, OP_TIME_RANGE, .value = json_string(b->arena, range) }));
	else
		json_put_str(b->query, "time_range", range);
	json_append(filters, kept);
	return NULL;
}

bool
legacy_displaces(const struct json *query, struct str column)
{
	return column.len > 0 && str_eq(json_get_str(query, "granularity"), column) &&
	    json_get(query, "time_range") == NULL;
}

static void
put_series_limit(const struct query_builder *b)
{
	int64_t limit = 0;

	if (!chart_control_int(b->form, "limit", &limit) || limit == 0)
		return;
	json_put_int(b->query, "series_limit", limit);
	json_put_given(b->query, "series_limit_metric",
	    json_at(builder_list(b, "timeseries_limit_metric"), 0));
}

const char *
legacy_begin(const struct query_builder *b, bool is_timeseries)
{
	struct str column = json_get_str(b->form, "granularity_sqla");
	int64_t limit = 0;
	const char *error;

	keep_conditions_only(b);
	if ((error = put_metrics(b)) != NULL)
		return error;
	is_timeseries |= put_groups(b);
	if (builder_sets(b, "time_shift"))
		return "facetd cannot build the query of a chart that sets time_shift";
	if (column.len == 0 && (is_timeseries || builder_sets(b, "granularity_sqla")))
		return "the chart has no time column";
	if (is_timeseries) {
		json_put_bool(b->query, "is_timeseries", true);
		put_series_limit(b);
	}
	if (chart_control_int(b->form, "row_limit", &limit) && limit != 0)
		json_put_int(b->query, "row_limit", limit);
	json_put_bool(b->query, "order_desc",
	    json_get(b->form, "order_desc") == NULL || builder_sets(b, "order_desc"));
	return column.len > 0 ? keep_time_filters(b, column) : NULL;
}

const char *
legacy_put(const struct query_builder *b, const char *key, const char *const *controls)
{
	struct json *items = json_put_array(b->query, key);

	for (; *controls != NULL; controls++) {
		if (!builder_sets(b, *controls))
			return arena_printf(b->arena, "the chart does not set %s", *controls);
		chart_append_new(items, builder_list(b, *controls));
	}
	return NULL;
}

static const struct json *
add_sort_metric(const struct query_builder *b)
{
	const struct json *metric = json_at(builder_list(b, "timeseries_limit_metric"), 0);

	if (metric != NULL)
		json_put(b->query, "metrics",
		    chart_append_new(json_copy(b->arena, json_get(b->query, "metrics")),
			JSON_ARRAY_OF(b->arena, metric)));
	return metric;
}

void
legacy_sort(const struct query_builder *b)
{
	const struct json *chosen = add_sort_metric(b);

	builder_order_by(
	    b, chosen != NULL ? chosen : legacy_first_metric(b), !builder_sets(b, "order_desc"));
}

void
legacy_sort_if_descending(const struct query_builder *b)
{
	const struct json *chosen = add_sort_metric(b);

	if (builder_sets(b, "order_desc"))
		builder_order_by(b, chosen, false);
}

const struct json *
legacy_first_metric(const struct query_builder *b)
{
	return json_at(json_get(b->query, "metrics"), 0);
}

static int
by_name(const void *a, const void *b)
{
	return str_cmp(
	    json_str(*(const struct json *const *)a), json_str(*(const struct json *const *)b));
}

void
legacy_put_sorted_columns(const struct query_builder *b, const struct json *names)
{
	const struct json *unique = chart_append_new(json_new_array(b->arena), names);
	size_t count = json_count(unique);
	const struct json **items = arena_array(b->arena, count, sizeof(const struct json *));

	JSON_FOREACH (name, unique)
		items[name->index] = name->value;

	/* A longer list is refused later. */
	if (count <= CHART_FIELDS_MAX)
		qsort(items, count, sizeof(const struct json *), by_name);
	json_put(b->query, "columns", json_array_of(b->arena, items, count));
}
