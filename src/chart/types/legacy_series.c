/* The legacy types that run along a time column. */
#include "chart/legacy_query.h"
#include "chart/settings.h"

#define NO_METRIC "the chart has no metric"

/* Without order_desc the rows ascend, although the series limit keeps the greatest. */
static const char *
build_series(const struct query_builder *b, bool is_timeseries)
{
	const char *error = legacy_begin(b, is_timeseries);

	if (error != NULL)
		return error;
	if (legacy_first_metric(b) == NULL)
		return NO_METRIC;
	legacy_sort(b);
	return NULL;
}

static const char *
build_line(const struct query_builder *b)
{
	return build_series(b, true);
}

static const char *
build_time_pivot(const struct query_builder *b)
{
	const char *error = build_series(b, true);

	return error != NULL ? error : legacy_put(b, "metrics", WORDS("metric"));
}

static const char *
build_partition(const struct query_builder *b)
{
	bool is_timeseries = !json_has_text(b->form, "time_series_option", "not_time");
	const char *error = build_series(b, is_timeseries);

	if (!is_timeseries)
		json_remove(b->query, "is_timeseries");
	return error;
}

static const char *
build_time_table(const struct query_builder *b)
{
	const char *error = legacy_begin(b, true);

	if (error != NULL)
		return error;
	if (!builder_sets(b, "metrics"))
		return NO_METRIC;
	if (builder_sets(b, "groupby") && json_count(builder_list(b, "metrics")) > 1)
		return "the chart has both a dimension and several metrics";
	builder_order_by(
	    b, legacy_first_metric(b), json_is_false(json_get(b->query, "order_desc")));
	return NULL;
}

static const char *
build_calendar(const struct query_builder *b)
{
	static const char *const cells[] = { "min", "hour", "day", "week", "month", "year", NULL };
	static const char *const grains[] = { "PT1M", "PT1H", "P1D", "P1W", "P1M", "P1Y" };
	int cell = str_index(json_get_str(b->form, "subdomain_granularity"), cells);
	const char *error = legacy_begin(b, true);

	if (error != NULL)
		return error;
	if (cell < 0)
		return "the chart's subdomain_granularity is unknown";
	json_put_cstr(b->extras, "time_grain_sqla", grains[cell]);
	return legacy_put(b, "metrics", WORDS("metrics"));
}

static const char *
build_t_test(const struct query_builder *b)
{
	const char *error = legacy_begin(b, true);

	if (error != NULL)
		return error;
	legacy_sort_if_descending(b);
	return legacy_first_metric(b) != NULL ? NULL : NO_METRIC;
}

/* The list of metrics is empty but present, so equal events are merged. */
static const char *
build_event_flow(const struct query_builder *b)
{
	const char *error = legacy_begin(b, true);

	if (error != NULL)
		return error;
	if (chart_is_set(json_get(b->query, "columns")))
		return "the chart has dimensions of another type, which hide its events";
	if ((error = legacy_put(b, "columns", WORDS("all_columns_x", "entity"))) != NULL)
		return error;
	json_put(b->query, "columns",
	    chart_append_new(json_copy(b->arena, json_get(b->query, "columns")),
		builder_list(b, "all_columns")));
	if (builder_sets(b, "order_by_entity"))
		builder_order_by(b, json_get(b->form, "entity"), true);
	return NULL;
}

/* A control's value, short enough to quote. */
static struct str
quoted(const struct json *form, const char *control)
{
	struct arena *arena = json_arena(form);

	return str_first_characters(
	    str_from(json_join(arena, chart_control_list(arena, form, control), ", ")), 100);
}

/* In the order in which the page takes these steps. */
static void
explain_analytics(const struct json *form, struct json *insights)
{
	int64_t periods = 0, skipped = 0;

	chart_control_int(form, "rolling_periods", &periods);
	chart_control_int(form, "min_periods", &skipped);
	if (chart_is_set(json_get(form, "resample_rule")) &&
	    chart_is_set(json_get(form, "resample_method")))
		json_push_printf(insights, "The page resamples these rows to %.*s, by %.*s.",
		    STR_ARG(quoted(form, "resample_rule")),
		    STR_ARG(quoted(form, "resample_method")));
	if (json_has_text(form, "rolling_type", "cumsum"))
		json_push_cstr(insights, "The page draws the running total of these rows.");
	else if (periods != 0 &&
	    str_index(json_get_str(form, "rolling_type"), WORDS("mean", "std", "sum")) >= 0)
		json_push_printf(insights,
		    "The page draws the rolling %.*s of these rows, over %lld periods.",
		    STR_ARG(quoted(form, "rolling_type")), (long long)periods);
	if (skipped > 0)
		json_push_printf(
		    insights, "The page leaves out the first %lld periods.", (long long)skipped);
	if (chart_is_set(json_get(form, "contribution")))
		json_push_cstr(
		    insights, "The page draws each value as a share of its period's total.");
}

static void
explain_line(const struct json *form, struct json *insights)
{
	explain_analytics(form, insights);
	if (chart_is_set(json_get(form, "comparison_type")) &&
	    !json_has_text(form, "comparison_type", "values"))
		json_push_printf(insights,
		    "The page draws only a comparison (%.*s) with earlier values (%.*s), which are"
		    " not among these rows.",
		    STR_ARG(quoted(form, "comparison_type")),
		    STR_ARG(quoted(form, "time_compare")));
	else if (chart_is_set(json_get(form, "time_compare")))
		json_push_printf(insights,
		    "The page also draws earlier values (%.*s), which are not among these rows.",
		    STR_ARG(quoted(form, "time_compare")));
	if (json_has_text(form, "viz_type", "compare"))
		json_push_cstr(insights,
		    "The page draws each series as its change in percent since the first period.");
	if (json_has_text(form, "viz_type", "area") &&
	    json_has_text(form, "stacked_style", "expand"))
		json_push_cstr(insights, "The page scales each period's stack to 100%.");
}

static void
explain_time_pivot(const struct json *form, struct json *insights)
{
	explain_analytics(form, insights);
	json_push_cstr(insights, "The page cuts these rows into periods, and overlays them.");
}

static void
explain_partition(const struct json *form, struct json *insights)
{
	struct str option = json_get_str(form, "time_series_option");

	if (str_is(option, "adv_anal"))
		explain_analytics(form, insights);
	if (str_starts(option, "point_"))
		json_push_printf(insights,
		    "The page draws how the last period of these rows compares with the first (%.*s).",
		    STR_ARG(quoted(form, "time_series_option")));
	else
		json_push_printf(insights,
		    "The page %s these rows for each level of the partition.",
		    str_is(option, "agg_mean") ? "averages" : "sums");
}

/* clang-format off */

LEGACY_TYPE(legacy_line, build_line, "\"row_limit\":50000," LEGACY_DESCENDS,
	VIZZES({ "line", "line", VIZ_SCHEME | VIZ_GRAIN }), .explain_rows = explain_line,
	.shape = SHAPE_WIDE);
LEGACY_TYPE(legacy_bar, build_line, LEGACY_ROWS,
	VIZZES({ "bar", "bar", VIZ_SCHEME | VIZ_GRAIN }), .explain_rows = explain_line,
	.shape = SHAPE_WIDE);
LEGACY_TYPE(legacy_area, build_line, LEGACY_ROWS "," LEGACY_DESCENDS,
	VIZZES({ "area", "area", VIZ_SCHEME | VIZ_GRAIN },
	       { "compare", NULL, VIZ_SCHEME | VIZ_GRAIN }, { "horizon", NULL, 0 },
	       { "rose", NULL, VIZ_SCHEME | VIZ_GRAIN }),
	.explain_rows = explain_line,
	.shape = SHAPE_WIDE);
LEGACY_TYPE(time_pivot, build_time_pivot, "",
	VIZZES({ "time_pivot", NULL, VIZ_GRAIN }), .explain_rows = explain_time_pivot,
	.shape = SHAPE_WIDE);
LEGACY_TYPE(partition, build_partition,
	LEGACY_ROWS "," LEGACY_DESCENDS ",\"time_series_option\":\"not_time\"",
	VIZZES({ "partition", NULL, VIZ_SCHEME }), .explain_rows = explain_partition);
LEGACY_TYPE(time_table, build_time_table, LEGACY_ROWS,
	VIZZES({ "time_table", NULL, VIZ_GRAIN }),
	.insight = "The page computes its columns, such as lags and averages, from these rows.",
	.shape = SHAPE_TABLE);
LEGACY_TYPE(cal_heatmap, build_calendar, "\"subdomain_granularity\":\"day\"",
	VIZZES({ "cal_heatmap", NULL, 0 }),
	.regrouping = REGROUP_NEVER,
	.insight = "Each row is a cell of the calendar; as on the page, no time grain changes that.",
	.shape = SHAPE_WIDE);
LEGACY_TYPE(paired_ttest, build_t_test, LEGACY_ROWS "," LEGACY_DESCENDS,
	VIZZES({ "paired_ttest", NULL, 0 }),
	.insight = "The page computes its p-values and lifts from these rows.",
	.shape = SHAPE_TABLE);
LEGACY_TYPE(event_flow, build_event_flow, LEGACY_ROWS ",\"order_by_entity\":true",
	VIZZES({ "event_flow", NULL, 0 }),
	.insight = "The page joins these events into a sequence for each entity, and counts the sequences.",
	.shape = SHAPE_WIDE);

/* clang-format on */
