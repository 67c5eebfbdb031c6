/* Two queries along one x-axis.  The controls of the second query end in "_b". */
#include "chart/settings.h"

static void
put_kind(struct form *form, struct str kind, const char *type_control, const char *area_control)
{
	if (kind.len == 0)
		return;
	json_put_str(form->data, type_control, str_is(kind, "area") ? STR("line") : kind);
	json_put_bool(form->data, area_control, str_is(kind, "area"));
}

static void
put_scale(struct form *form, const struct json *scale, const char *control)
{
	if (scale != NULL)
		json_put_bool(form->data, control, json_is_text(scale, "log"));
}

/* A chart that once had this type may still hold the controls of its second query. */
static void
drop_second_query(struct form *form)
{
	static const char *const controls[] = { "adhoc_filters_b", "limit_b", "resample_rule_b",
		"rolling_type_b", "time_compare_b", "timeseries_limit_metric_b" };

	for (size_t i = 0; i < nitems(controls); i++)
		json_remove(form->data, controls[i]);
}

/* A config's filters and time range hold for both queries. */
static void
filter_second_query(struct form *form, const struct json *config)
{
	const struct json *own = json_get(form->data, "adhoc_filters_b");
	struct form second = *form;

	second.data = json_copy(form->arena, form->data);
	second.warnings = json_new_array(form->arena);
	if (own != NULL)
		json_put(second.data, "adhoc_filters", own);
	else if (!form->is_new)
		json_remove(second.data, "adhoc_filters");
	form_put_filters(&second, config);
	form->user_error = second.user_error;
	json_put_given(form->data, "adhoc_filters_b", json_get(second.data, "adhoc_filters"));
	JSON_FOREACH (warning, second.warnings)
		form_warn(form, "Second query: %.*s", STR_ARG(json_str(warning->value)));
}

static void
finish(struct form *form, const struct json *config)
{
	if (form->is_new && form->saved != NULL)
		drop_second_query(form);
	form_finish_axis(form, config);
	setting_mark_categories(form);
	form_check_labels(form, WORDS("x_axis", "metrics", "groupby"));
	form_check_labels(form, WORDS("x_axis", "metrics_b", "groupby_b"));
	put_kind(form, json_get_str(config, "primary_kind"), "seriesType", "area");
	put_kind(form, json_get_str(config, "secondary_kind"), "seriesTypeB", "areaB");
	put_scale(form, form_setting(config, "y_axis.scale"), "logAxis");
	put_scale(form, form_setting(config, "y_axis_secondary.scale"), "logAxisSecondary");
	if (json_given(config, "row_limit") != NULL)
		json_put(form->data, "row_limit_b", json_get(config, "row_limit"));
	filter_second_query(form, config);
}

/* The form as the second query sees it: its own controls, and then those that it shares. */
static struct json *
second_form(const struct query_builder *b)
{
	struct json *form = json_new_object(b->arena);

	JSON_FOREACH (control, b->form)
		if (str_ends(control->key, "_b"))
			json_set(
			    form, str_slice(control->key, 0, control->key.len - 2), control->value);
	JSON_FOREACH (control, b->form)
		if (!str_ends(control->key, "_b") && json_find(form, control->key) == NULL)
			json_set(form, control->key, control->value);
	return form;
}

static const char *
build_query(const struct query_builder *b)
{
	const struct json *groups = builder_list(b, "groupby");
	struct post_processing steps;
	const char *error;

	json_put(b->query, "series_columns", groups);
	if ((error = builder_begin_axis(b, groups, &steps)) != NULL)
		return error;

	/* The page drops these two once it has ordered by them, so they never choose the series. */
	if (json_get(b->query, "orderby") == NULL) {
		builder_order_by_metric(b);
		json_remove(b->query, "series_limit_metric");
		json_remove(b->query, "order_desc");
	}
	builder_add_series_steps(b, &steps);
	steps_flatten(&steps);
	return NULL;
}

static const char *
build_queries(const struct query_builder *b)
{
	struct query_builder second = builder_begin(b->arena, second_form(b));
	const char *error = build_query(b);

	if (error != NULL || (error = build_query(&second)) != NULL)
		return error;
	builder_mark_axis(&second);
	json_push(b->queries, second.query);
	return NULL;
}

/* clang-format off */

/* The page has no other scale for this axis, but clients send the same keys for every axis. */
static const struct arg x_axis_fields[] = {
	TEXT("title"), TIME_FORMAT("format"),
	{ "scale", ARG_STRING, ARG_NULLABLE | ARG_UNLISTED, .choices = WORDS("linear") }, { NULL },
};

static const struct arg y_axis_fields[] = {
	TEXT("title"), CHOICE("scale", "linear", "log"), NUMBER_FORMAT("format"), { NULL },
};

static const struct chart_setting settings[] = {
	{ OPTIONAL_REF("x", .description = "By default the main time column."), "x_axis", CONTROL_COLUMN },
	{ REFS("y", .aliases = WORDS("metrics")), "metrics", CONTROL_METRICS },
	{ REFS("y_secondary", .aliases = WORDS("metrics_b")), "metrics_b", CONTROL_METRICS },
	{ OPTIONAL_REFS("group_by", .aliases = WORDS("groupby")), "groupby", CONTROL_COLUMNS },
	{ OPTIONAL_REFS("group_by_secondary", .aliases = WORDS("groupby_b")), "groupby_b", CONTROL_COLUMNS },
	{ .arg = CHOICE("primary_kind", "line", "bar", "area", "scatter") },
	{ .arg = CHOICE("secondary_kind", "line", "bar", "area", "scatter") },
	TIME_GRAIN,
	{ .arg = GROUP("x_axis", x_axis_fields) },
	{ MEMBER("x_axis.title"), "x_axis_title", CONTROL_STYLE },
	{ MEMBER("x_axis.format"), "x_axis_time_format", CONTROL_STYLE },
	{ .arg = GROUP("y_axis", y_axis_fields) },
	{ MEMBER("y_axis.title"), "y_axis_title", CONTROL_STYLE },
	{ MEMBER("y_axis.format"), "y_axis_format", CONTROL_STYLE },
	{ .arg = GROUP("y_axis_secondary", y_axis_fields) },
	{ MEMBER("y_axis_secondary.title"), "yAxisTitleSecondary", CONTROL_STYLE },
	{ MEMBER("y_axis_secondary.format"), "y_axis_format_secondary", CONTROL_STYLE },
	{ FLAG("show_legend"), "show_legend", CONTROL_STYLE },
	{ SIDE("legend_orientation"), "legendOrientation", CONTROL_STYLE },
	{ FLAG("show_value"), "show_value", CONTROL_STYLE },
	ROW_LIMIT(50000),
	SETTINGS_END,
};

/* The nulls among the defaults keep the second query from taking the first one's controls. */
const struct chart_type chart_type_mixed_timeseries = {
	.name = "mixed_timeseries", .label = "mixed chart", .purpose = "two scales on one axis",
	.shape = SHAPE_WIDE,
	.vizzes = VIZZES({ "mixed_timeseries", "line", VIZ_XY }),
	.settings = settings,
	.example = "{\"x\":{\"name\":\"order_date\"},\"time_grain\":\"P1M\",\"y\":[" EXAMPLE_METRIC "],"
		   "\"y_secondary\":[{\"name\":\"quantity\",\"aggregate\":\"SUM\"}]}",
	.presets = "{\"row_limit\":10000,\"row_limit_b\":10000,\"truncate_metric\":true,"
		   "\"truncate_metric_b\":true,\"seriesType\":\"line\",\"seriesTypeB\":\"bar\","
		   "\"yAxisIndex\":0,\"yAxisIndexB\":1,\"x_axis_title_margin\":30,\"y_axis_title_margin\":30}",
	.defaults = "{\"metrics\":[],\"groupby\":[],\"row_limit\":10000,\"truncate_metric\":true,"
		    "\"comparison_type\":\"values\",\"metrics_b\":[],\"groupby_b\":[],\"adhoc_filters_b\":[],"
		    "\"limit_b\":null,\"timeseries_limit_metric_b\":null,\"order_desc_b\":true,"
		    "\"row_limit_b\":10000,\"truncate_metric_b\":true,\"rolling_type_b\":null,"
		    "\"rolling_periods_b\":null,\"min_periods_b\":null,\"time_compare_b\":null,"
		    "\"comparison_type_b\":\"values\",\"resample_rule_b\":null,\"resample_method_b\":null}",
	.varies_by_release = true,
	.filter_controls = WORDS("adhoc_filters_b", "adhoc_filters"),
	.finish = finish,
	.build_queries = build_queries,
};

/* clang-format on */
