/* Lines, bars, areas and points along an x-axis. */
#include "chart/settings.h"

/* `x_axis' is the axis's style, and also another name for its column. */
static void
normalize(struct json *config)
{
	const struct json *axis = json_get(config, "x_axis");

	if (json_is(axis, JSON_STRING) || json_get(axis, "name") != NULL ||
	    json_get(axis, "column_name") != NULL || json_get(axis, "column") != NULL)
		json_rename(config, "x_axis", "x", json_given);
}

static void
drop_axis_from_series(struct form *form)
{
	const struct json *all = chart_control_list(form->arena, form->data, "groupby");
	struct str axis = chart_label(form->arena, json_get(form->data, "x_axis"));
	struct json *kept = json_new_array(form->arena);

	JSON_FOREACH (column, all)
		if (!str_eq(chart_label(form->arena, column->value), axis))
			json_push(kept, column->value);
	if (form->is_new || json_count(kept) < json_count(all))
		json_put(form->data, "groupby", kept);
}

static void
put_kind(struct form *form, const struct json *config)
{
	struct str kind = json_get_str(config, "kind");

	if (kind.len > 0)
		json_put_printf(form->data, "viz_type", "echarts_%s%.*s",
		    str_is(kind, "area") ? "" : "timeseries_", STR_ARG(kind));
	if (json_has_text(form->data, "viz_type", "echarts_timeseries_bar"))
		return;

	/* A dashboard would turn any kind on its side, and Explore only bars. */
	if (json_has_text(config, "orientation", "horizontal"))
		form_fail(form, "Only the kind bar can be horizontal.");
	else if (kind.len > 0 && json_has_text(form->data, "orientation", "horizontal"))
		json_remove(form->data, "orientation");
}

static void
put_axis_format(struct form *form, const struct json *format)
{
	const struct json *x = json_given(form->data, "x_axis");

	if (x == NULL || ref_is_time(form->dataset, x))
		json_put(form->data, "x_axis_time_format", format);
	else if (form->user->release->formats_number_axis)
		json_put(form->data, "x_axis_number_format", format);
	else
		form_fail(
		    form, "x_axis.format needs a time column as x, or Superset 6.1 or later.");
}

static bool
has_several_series(struct arena *arena, const struct json *data)
{
	return chart_is_set(json_get(data, "groupby")) ||
	    json_count(chart_control_list(arena, data, "metrics")) > 1;
}

/*
 * Superset sorts one series in the query, by x_axis_sort.  The browser sorts several: by
 * x_axis_sort_series, or from 6.0 by the same word in x_axis_sort.
 */
static void
put_sort(struct form *form, bool by_value, bool ascends)
{
	const struct json *metrics = chart_control_list(form->arena, form->data, "metrics");
	const struct json *x = json_get(form->data, "x_axis");
	const char *word = by_value ? "sum" : "name";

	if (has_several_series(form->arena, form->data))
		json_put_cstr(form->data, "x_axis_sort", word);
	else
		json_put_str(form->data, "x_axis_sort",
		    chart_label(form->arena, by_value ? json_at(metrics, 0) : x));
	json_put_bool(form->data, "x_axis_sort_asc", ascends);
	json_put_cstr(form->data, "x_axis_sort_series", word);
	json_put_bool(form->data, "x_axis_sort_series_ascending", ascends);
	if (setting_number_axis(form) != NULL)
		json_put_bool(form->data, "xAxisForceCategorical", true);
}

struct axis_order {
	enum {
		BY_NAME,
		BY_VALUE,
		BY_SORT_METRIC
	} key;
	bool ascends;
};

/* The order in which the page draws the categories. */
static struct axis_order
order_of(struct arena *arena, const struct json *data)
{
	const struct json *metrics = chart_control_list(arena, data, "metrics");
	const struct json *extra = chart_control_list(arena, data, "timeseries_limit_metric");
	const struct json *by = json_get(data, "x_axis_sort");
	bool ascends = !json_is_false(json_get(data, "x_axis_sort_asc"));

	if (has_several_series(arena, data)) {
		if (json_given(data, "x_axis_sort_series") != NULL) {
			by = json_get(data, "x_axis_sort_series");
			ascends = !json_is_false(json_get(data, "x_axis_sort_series_ascending"));
		}
		if (str_index(json_str(by), WORDS("sum", "min", "max", "avg")) >= 0)
			return (struct axis_order){ BY_VALUE, ascends };
		return (struct axis_order){ BY_NAME, ascends || !json_is_text(by, "name") };
	}
	if (!chart_is_set(by))
		return (struct axis_order){ BY_NAME, true };
	if (chart_has_label(arena, metrics, by))
		return (struct axis_order){ BY_VALUE, ascends };
	if (chart_has_label(arena, extra, by))
		return (struct axis_order){ BY_SORT_METRIC, ascends };
	return (struct axis_order){ BY_NAME,
		ascends || !str_eq(json_str(by), chart_label(arena, json_get(data, "x_axis"))) };
}

/* The sort controls name labels, and differ for one series and several, so new roles undo them. */
static void
keep_order(struct form *form, bool is_time)
{
	struct axis_order old = order_of(form->arena, form->saved);
	struct axis_order now = order_of(form->arena, form->data);
	bool is_several = has_several_series(form->arena, form->data);
	bool is_reshaped = is_several != has_several_series(form->arena, form->saved);

	if (is_time)
		old = (struct axis_order){ BY_NAME, true };
	if (old.key == BY_SORT_METRIC) {
		if (is_several)
			form_warn(form,
			    "Several series cannot be sorted by \"%.*s\"; send sort_by.",
			    STR_ARG(json_get_str(form->saved, "x_axis_sort")));
	} else if (old.key != now.key || old.ascends != now.ascends ||
	    (is_reshaped && (old.key == BY_VALUE || !old.ascends))) {
		put_sort(form, old.key == BY_VALUE, old.ascends);
	}
}

static void
sort_axis(struct form *form, const struct json *config, bool has_new_roles)
{
	const struct json *by = json_given(config, "sort_by");
	const struct json *direction = json_given(config, "sort_ascending");
	const struct json *x = json_given(form->data, "x_axis");
	bool is_time = x == NULL || ref_is_time(form->dataset, x), by_value = json_is_text(by, "y");
	bool ascends = direction != NULL ? json_is_true(direction) : !by_value;

	if (by == NULL && has_new_roles && !form->is_new)
		keep_order(form, is_time);
	if (by == NULL && direction == NULL)
		return;
	if (is_time) {
		form_fail(form, "A time axis is always in order of time, and takes no %s.",
		    by != NULL ? "sort_by" : "sort_ascending");
		return;
	}
	if (by == NULL) {
		struct axis_order order = order_of(form->arena, form->data);

		if (form->is_new)
			form_fail(form, "sort_ascending needs sort_by.");
		if (order.key == BY_SORT_METRIC ||
		    (order.key == BY_VALUE && has_several_series(form->arena, form->data))) {
			json_put_bool(form->data, "x_axis_sort_asc", ascends);
			if (json_given(form->data, "x_axis_sort_series") != NULL)
				json_put_bool(form->data, "x_axis_sort_series_ascending", ascends);
			return;
		}
		by_value = order.key == BY_VALUE;
	}
	put_sort(form, by_value, ascends);

	/* The row limit must keep the rows that come first. */
	if (by_value && !chart_is_set(json_get(form->data, "groupby"))) {
		json_remove(form->data, "series_limit_metric");
		json_remove(form->data, "timeseries_limit_metric");
		json_put_bool(form->data, "order_desc", !ascends);
	}
}

static void
finish(struct form *form, const struct json *config)
{
	const struct json *stacked = json_given(config, "stacked");
	const struct json *scale = form_setting(config, "y_axis.scale");
	bool has_new_roles = json_given(config, "x") != NULL || json_given(config, "y") != NULL ||
	    json_given(config, "group_by") != NULL;

	form_check_agreement(form, config, "legend.position", "legend_orientation");
	form_check_agreement(form, config, "x_axis.format", "x_axis_time_format");
	form_finish_axis(form, config);
	if (has_new_roles) {
		if (json_given(config, "x") == NULL || json_given(config, "group_by") == NULL)
			drop_axis_from_series(form);
		form_check_labels(form, WORDS("x_axis", "metrics", "groupby"));
	}
	setting_mark_categories(form);
	sort_axis(form, config, has_new_roles);
	put_kind(form, config);
	if (stacked != NULL)
		json_put_cstr(form->data, "stack", json_is_true(stacked) ? "Stack" : NULL);
	if (scale != NULL)
		json_put_bool(form->data, "logAxis", json_is_text(scale, "log"));
	if (json_is_text(form_setting(config, "x_axis.scale"), "log"))
		form_fail(
		    form, "Superset has no logarithmic x-axis; only y_axis.scale can be log.");
	if (form_setting(config, "x_axis.format") != NULL)
		put_axis_format(form, form_setting(config, "x_axis.format"));
	if (json_given(config, "series_limit") == NULL)
		return;
	json_remove(form->data, "series_limit");
	if (!chart_is_set(json_get(form->data, "groupby")))
		form_fail(form, "series_limit needs group_by; row_limit limits the points.");
}

/* A metric that only sorts the axis is fetched too. */
static void
add_sort_metric(const struct query_builder *b, struct post_processing *steps)
{
	const struct json *metric = json_at(builder_list(b, "timeseries_limit_metric"), 0);
	const struct json *by = json_get(b->form, "x_axis_sort");
	struct json *metrics = json_copy(b->arena, json_get(b->query, "metrics"));

	if (metric == NULL || builder_sets(b, "groupby") ||
	    chart_has_label(b->arena, metrics, metric) || !json_is(by, JSON_STRING) ||
	    !str_eq(chart_label(b->arena, metric), json_str(by)))
		return;
	json_push(metrics, metric);
	json_put(b->query, "metrics", metrics);
	steps->sort_metric = by;
}

static const char *
build_queries(const struct query_builder *b)
{
	struct post_processing steps;
	const char *error = builder_begin_axis(b, builder_list(b, "groupby"), &steps);

	if (error != NULL)
		return error;
	json_put(b->query, "series_columns", builder_list(b, "groupby"));
	if (json_get(b->query, "orderby") == NULL)
		builder_order_by_metric(b);
	add_sort_metric(b, &steps);
	builder_add_series_steps(b, &steps);
	steps_contribute(&steps);
	steps_sort(&steps);
	steps_flatten(&steps);
	steps_forecast(&steps);
	return NULL;
}

/* clang-format off */

static const struct arg axis_fields[] = {
	TEXT("title"), CHOICE("scale", "linear", "log"), WORD("format", "A D3 format."), { NULL },
};

static const struct arg legend_fields[] = { FLAG("show"), SIDE("position"), { NULL } };

static const struct chart_setting settings[] = {
	{ OPTIONAL_REF("x", .description = "By default the main time column."), "x_axis", CONTROL_COLUMN },
	{ REFS("y", .aliases = WORDS("metrics")), "metrics", CONTROL_METRICS },
	{ OPTIONAL_REFS("group_by", .aliases = WORDS("groupby", "series")), "groupby", CONTROL_COLUMNS },
	{ .arg = CHOICE("kind", "line", "bar", "area", "scatter") },
	TIME_GRAIN,
	{ .arg = { "sort_by", ARG_STRING, ARG_NULLABLE, .choices = WORDS("x", "y"),
	  .description = "Orders categories: x ascends, y descends. For a top 5, y with row_limit 5." } },
	{ .arg = FLAG("sort_ascending") },
	{ CHOICE("orientation", "vertical", "horizontal"), "orientation", CONTROL_STYLE },
	{ .arg = FLAG("stacked") },
	{ .arg = GROUP("x_axis", axis_fields) },
	{ MEMBER("x_axis.title"), "x_axis_title", CONTROL_STYLE },
	{ .arg = GROUP("y_axis", axis_fields) },
	{ MEMBER("y_axis.title"), "y_axis_title", CONTROL_STYLE },
	{ MEMBER("y_axis.format"), "y_axis_format", CONTROL_STYLE },
	{ .arg = GROUP("legend", legend_fields) },
	{ MEMBER("legend.show"), "show_legend", CONTROL_STYLE },
	{ MEMBER("legend.position"), "legendOrientation", CONTROL_STYLE },
	{ SIDE("legend_orientation"), "legendOrientation", CONTROL_STYLE },
	{ TIME_FORMAT("x_axis_time_format"), "x_axis_time_format", CONTROL_STYLE },
	{ FLAG("show_value"), "show_value", CONTROL_STYLE },
	{ COUNT("series_limit", 10000), "limit", CONTROL_OPTION },
	ROW_LIMIT(50000),
	SETTINGS_END,
};

#define KIND(word, kind) { word, "kind", "\"" kind "\"" }

const struct chart_type chart_type_xy = {
	.name = "xy", .label = "XY chart", .purpose = "trends and comparisons",
	.shape = SHAPE_WIDE,
	.vizzes = VIZZES({ "echarts_timeseries_line", "line", VIZ_XY },
		{ "echarts_timeseries_bar", "bar", VIZ_XY },
		{ "echarts_timeseries_scatter", "point", VIZ_XY },
		{ "echarts_area", "area", VIZ_XY },
		{ "echarts_timeseries_smooth", "bar", VIZ_XY },
		{ "echarts_timeseries_step", "bar", VIZ_XY },
		{ "echarts_timeseries", "bar", VIZ_XY }),
	.synonyms = SYNONYMS(KIND("line", "line"), KIND("echarts_timeseries_line", "line"),
		KIND("bar", "bar"), KIND("dist_bar", "bar"), KIND("echarts_timeseries_bar", "bar"),
		KIND("area", "area"), KIND("echarts_area", "area"),
		KIND("scatter", "scatter"), KIND("echarts_timeseries_scatter", "scatter")),
	.settings = settings,
	.example = "{\"kind\":\"bar\",\"x\":{\"name\":\"order_date\"},\"time_grain\":\"P1M\","
		   "\"y\":[" EXAMPLE_METRIC "],\"group_by\":[{\"name\":\"channel\"}]}",
	.presets = "{\"row_limit\":10000,\"truncate_metric\":true,\"show_empty_columns\":true,"
		   "\"x_axis_title_margin\":30,\"y_axis_title_margin\":30}",
	.defaults = "{\"metrics\":[],\"groupby\":[],\"row_limit\":10000,\"truncate_metric\":true,"
		    "\"show_empty_columns\":true,\"comparison_type\":\"values\",\"x_axis_sort_asc\":true,"
		    "\"forecastPeriods\":10,\"forecastInterval\":0.8}",
	.normalize = normalize,
	.finish = finish,
	.regrouping = REGROUP_GROUPBY,
	.build_queries = build_queries,
};

/* clang-format on */
