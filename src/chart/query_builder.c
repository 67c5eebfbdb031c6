#include "chart/query_builder.h"
#include "chart/counted_shift.h"
#include "query/object.h"

struct json *
builder_list(const struct query_builder *b, const char *control)
{
	return chart_control_list(b->arena, b->form, control);
}

bool
builder_sets(const struct query_builder *b, const char *control)
{
	return chart_is_set(json_get(b->form, control));
}

void
builder_copy_number(const struct query_builder *b, const char *control, const char *key)
{
	int64_t number;

	if (chart_control_int(b->form, control, &number))
		json_put_int(b->query, key, number);
}

static void
copy_if_set(const struct query_builder *b, const char *control, const char *key)
{
	if (builder_sets(b, control))
		json_put(b->query, key, json_get(b->form, control));
}

static void
add_clause(struct json *clauses, const struct json *sql)
{
	if (json_str(sql).len > 0)
		json_push(clauses, sql);
}

/* Explore takes the older `filters' and `having' only in place of ad hoc filters. */
static void
put_filters(struct json *query, struct json *extras, const struct json *form)
{
	struct arena *arena = json_arena(query);
	bool is_legacy_form = !chart_is_set(json_get(form, "adhoc_filters"));
	struct json *filters =
	    is_legacy_form ? chart_control_list(arena, form, "filters") : json_new_array(arena);
	const struct json *extra = json_get(form, "extra_form_data");
	struct json *ad_hoc = chart_control_list(arena, form, "adhoc_filters");
	struct json *where = json_new_array(arena), *having = json_new_array(arena);

	add_clause(where, json_get(form, "where"));
	if (is_legacy_form)
		add_clause(having, json_get(form, "having"));
	json_append(filters, json_get(extra, "filters"));
	json_append(ad_hoc, json_get(extra, "adhoc_filters"));
	JSON_FOREACH (member, ad_hoc) {
		struct ad_hoc_filter saved = ad_hoc_import(arena, member->value);
		struct json *filter;

		if (!saved.is_simple) {
			add_clause(saved.in_where ? where : having, saved.sql);
		} else if (saved.in_where) {
			json_push(filters, filter = json_copy(arena, saved.predicate.source));
			json_put(filter, "val", saved.predicate.value);
			if (operator_takes(json_get_str(filter, "op")) == TAKES_NOTHING)
				json_remove(filter, "val");
		}
	}
	json_put(query, "filters", filters);
	json_put_str(extras, "having", object_join_clauses(arena, having));
	json_put_str(extras, "where", object_join_clauses(arena, where));
}

/* Superset rewrites older time settings as it loads a chart. */
static void
put_range(struct json *query, const struct json *form)
{
	const struct json *since = json_get(form, "since"), *until = json_get(form, "until");
	struct str column = json_get_str(form, "granularity_sqla");

	if (chart_is_set(json_get(form, "time_range")))
		json_put(query, "time_range", json_get(form, "time_range"));
	if (since != NULL || until != NULL)
		json_put_printf(query, "time_range", "%.*s : %.*s", STR_ARG(json_str(since)),
		    STR_ARG(json_str(until)));
	else if (column.len > 0 && json_get(form, "time_range") == NULL)
		JSON_FOREACH (saved, json_get(form, "adhoc_filters"))
			if (str_eq(json_get_str(saved->value, "subject"), column) &&
			    json_has_text(saved->value, "comparator", "No filter"))
				json_put_cstr(query, "time_range", "No filter");
}

/* The page puts these controls into any type's query, even if another type left them behind. */
static void
put_fields(const struct query_builder *b)
{
	static const char *const measures[] = { "metrics", "metric", "metric_2", "secondary_metric",
		"x", "y", "size", NULL };
	static const char *const groups[] = { "groupby", "series", NULL };
	static const char *const listed[] = { "columns", "all_columns", NULL };
	bool is_raw = json_has_text(b->form, "query_mode", "raw");
	bool is_aggregate = json_has_text(b->form, "query_mode", "aggregate");
	struct json *columns = json_put_array(b->query, "columns"), *order;
	struct json *metrics = is_raw ? NULL : json_put_array(b->query, "metrics");

	JSON_FOREACH (control, b->form) {
		if (!is_raw && str_index(control->key, measures) >= 0)
			chart_append_new(metrics, builder_list(b, control->key.ptr));
		else if ((!is_raw && str_index(control->key, groups) >= 0) ||
		    (!is_aggregate && str_index(control->key, listed) >= 0))
			chart_append_new(columns, builder_list(b, control->key.ptr));
	}
	if (!builder_sets(b, "order_by_cols"))
		return;
	order = json_put_array(b->query, "orderby");
	JSON_FOREACH (pair, json_get(b->form, "order_by_cols"))
		json_push(order,
		    json_is(pair->value, JSON_STRING) ?
			json_read(b->arena, json_str(pair->value), NULL) :
			pair->value);
}

/* A chart that was opened from a dashboard may have kept its time settings. */
static void
override_times(const struct query_builder *b)
{
	struct query_builder extra = *b;

	extra.form = json_get(b->form, "extra_form_data");
	copy_if_set(&extra, "time_range", "time_range");
	copy_if_set(&extra, "granularity_sqla", "granularity");
	if (builder_sets(&extra, "time_grain_sqla"))
		json_put(b->extras, "time_grain_sqla", json_get(extra.form, "time_grain_sqla"));
}

struct query_builder
builder_begin(struct arena *arena, const struct json *form)
{
	struct query_builder b = { arena, form, json_new_object(arena),
		.queries = json_new_array(arena) };
	const struct json *sort_metric = json_at(builder_list(&b, "series_limit_metric"), 0);

	json_push(b.queries, b.query);
	b.extras = json_put_object(b.query, "extras");
	put_filters(b.query, b.extras, form);
	put_range(b.query, form);
	put_fields(&b);
	if (builder_sets(&b, "time_grain_sqla"))
		json_put(b.extras, "time_grain_sqla", json_get(form, "time_grain_sqla"));
	copy_if_set(&b, "granularity_sqla", "granularity");
	copy_if_set(&b, "granularity", "granularity");
	override_times(&b);
	copy_if_set(&b, "url_params", "url_params");
	copy_if_set(&b, "annotation_layers", "annotation_layers");
	copy_if_set(&b, "series_columns", "series_columns");
	copy_if_set(&b, "group_others_when_limit_reached", "group_others_when_limit_reached");
	if (sort_metric == NULL)
		sort_metric = json_at(builder_list(&b, "timeseries_limit_metric"), 0);
	json_put_given(b.query, "series_limit_metric", sort_metric);
	json_put_bool(b.query, "order_desc",
	    json_get(form, "order_desc") == NULL || builder_sets(&b, "order_desc"));
	builder_copy_number(&b, "row_limit", "row_limit");
	builder_copy_number(&b, "row_offset", "row_offset");
	builder_copy_number(&b, "limit", "series_limit");
	builder_copy_number(&b, "series_limit", "series_limit");
	return b;
}

void
builder_order_by(const struct query_builder *b, const struct json *metric, bool ascending)
{
	if (metric != NULL)
		object_add_order(json_put_array(b->query, "orderby"), metric, ascending);
}

void
builder_order_by_metric(const struct query_builder *b)
{
	const struct json *chosen = json_get(b->query, "series_limit_metric");

	builder_order_by(b, chosen != NULL ? chosen : json_at(json_get(b->query, "metrics"), 0),
	    json_is_false(json_get(b->query, "order_desc")));
}

const char *
builder_sort_by_metric(const struct query_builder *b)
{
	if (builder_sets(b, "sort_by_metric"))
		builder_order_by(b, json_at(builder_list(b, "metric"), 0), false);
	return NULL;
}

const struct json *
builder_axis_column(const struct query_builder *b, const struct json *column)
{
	return object_axis_column(b->arena, column, json_get(b->extras, "time_grain_sqla"));
}

/* The page does this even for a type without an x-axis, if a leftover x_axis is a column. */
void
builder_mark_axis(const struct query_builder *b)
{
	const struct json *x = json_get(b->form, "x_axis");
	struct json *columns = json_copy(b->arena, json_get(b->query, "columns"));

	for (size_t i = 0; chart_is_set(x) && i < json_count(columns); i++) {
		const struct json *column = json_at(columns, i);

		if (json_kind(column) != json_kind(x) ||
		    !str_eq(chart_label(b->arena, column), chart_label(b->arena, x)))
			continue;
		json_set_at(columns, i, builder_axis_column(b, column));
		json_put(b->query, "columns", columns);
		return;
	}
}

bool
builder_takes_grain(const struct query_builder *b, const struct json *column)
{
	return json_get(b->extras, "time_grain_sqla") != NULL && json_is(column, JSON_STRING) &&
	    json_is_true(json_find(json_get(b->form, "temporal_columns_lookup"), json_str(column)));
}

/* Without an x-axis, Superset adds the time column under a name of its own. */
const char *
builder_begin_axis(
    const struct query_builder *b, const struct json *groups, struct post_processing *steps)
{
	const struct json *x = json_get(b->form, "x_axis");
	const struct json *series = json_get(b->query, "series_columns");
	struct json *columns = json_new_array(b->arena);

	if (!chart_is_set(x) && !builder_sets(b, "granularity_sqla"))
		return "the chart has no x-axis";
	*steps = (struct post_processing){ .list = json_put_array(b->query, "post_processing"),
		.form = b->form,
		.axis = chart_is_set(x) ? chart_label(b->arena, x) : STR(TIMESTAMP_LABEL),
		.metrics = chart_labels(b->arena, json_get(b->query, "metrics")),
		.series =
		    chart_labels(b->arena, series != NULL ? series : json_get(b->query, "columns")),
		.shifts = json_new_array(b->arena) };
	if (json_count(steps->metrics) * (1 + json_count(builder_list(b, "time_compare"))) >
	    CHART_FIELDS_MAX)
		return "the chart has more than 1000 metrics and time shifts";
	if (chart_is_set(x))
		json_push(columns, x);
	else
		json_put_bool(b->query, "is_timeseries", true);
	json_put(b->query, "columns", chart_append_new(columns, groups));
	return json_count(steps->metrics) > 0 ? NULL : "the chart has no metric";
}

void
builder_lead_columns(const struct query_builder *b, const char *const *controls)
{
	struct json *columns = json_new_array(b->arena);

	for (; *controls != NULL; controls++)
		chart_append_new(columns, builder_list(b, *controls));
	json_put(b->query, "columns", chart_append_new(columns, json_get(b->query, "columns")));
}

struct json *
builder_only_step(const struct query_builder *b, const char *operation)
{
	struct json *step = json_push_object(json_put_array(b->query, "post_processing"));

	json_put_cstr(step, "operation", operation);
	return json_put_object(step, "options");
}

bool
builder_shifts_time(const struct query_builder *b)
{
	static const char *const ways[] = { "values", "difference", "percentage", "ratio", NULL };

	return builder_sets(b, "time_compare") &&
	    str_index(json_get_str(b->form, "comparison_type"), ways) >= 0;
}

static struct str
compared_range(const struct query_builder *b)
{
	if (b->view.time_range.len > 0)
		return b->view.time_range;
	if (json_get(b->query, "time_range") != NULL)
		return json_get_str(b->query, "time_range");
	JSON_FOREACH (filter, json_get(b->form, "adhoc_filters"))
		if (json_has_text(filter->value, "operator", "TEMPORAL_RANGE"))
			return json_get_str(filter->value, "comparator");
	return STR("");
}

static const char *
count_shifts(const struct query_builder *b, struct post_processing *steps)
{
	struct json *shifts = json_new_array(b->arena);

	if (!json_lists(steps->shifts, STR("custom")) && !json_lists(steps->shifts, STR("inherit")))
		return NULL;
	if (!b->view.counts_shifts)
		return "facetd cannot build this release's query for a time_compare of custom or inherit";

	/* The page would compare with columns named after the words, which the result lacks. */
	if (!json_has_text(b->form, "comparison_type", "values"))
		return "a time_compare of custom or inherit works only with the comparison_type values";
	steps->shifts = shifts;
	return counted_shifts(shifts, b->form, compared_range(b), b->view.now);
}

const char *
builder_begin_comparison(const struct query_builder *b, struct post_processing *steps)
{
	const char *error;

	*steps = (struct post_processing){ .list = json_new_array(b->arena),
		.form = b->form,
		.metrics = chart_labels(b->arena, json_get(b->query, "metrics")) };
	if (!builder_shifts_time(b) || json_count(steps->metrics) == 0)
		return NULL;
	steps->shifts = builder_list(b, "time_compare");
	if ((error = count_shifts(b, steps)) != NULL)
		return error;
	if ((json_count(steps->metrics) + json_count(builder_list(b, "percent_metrics"))) *
		(1 + json_count(steps->shifts)) >
	    CHART_FIELDS_MAX)
		return "the chart has more than 1000 metrics and time shifts";
	json_put(b->query, "time_offsets", steps->shifts);
	return NULL;
}

struct json *
builder_add_unlimited(const struct query_builder *b)
{
	struct json *query = json_copy(b->arena, b->query);

	json_remove(query, "post_processing");
	json_put_int(query, "row_limit", 0);
	json_put_int(query, "row_offset", 0);
	json_push(b->queries, query);
	return query;
}

void
builder_add_totals(const struct query_builder *b)
{
	struct json *query = builder_add_unlimited(b);

	json_put_array(query, "columns");
	json_remove(query, "orderby");
	json_remove(query, "order_desc");
	json_remove(query, "is_timeseries");
}

void
builder_add_series_steps(const struct query_builder *b, struct post_processing *steps)
{
	if (builder_shifts_time(b))
		json_put(b->query, "time_offsets", steps->shifts = builder_list(b, "time_compare"));
	steps_pivot(steps);
	steps_roll(steps);
	steps_compare(steps);
	steps_resample(steps);
	steps_rename(steps);
}
