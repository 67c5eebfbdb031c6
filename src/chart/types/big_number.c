#include "chart/settings.h"

static bool
has_trend(const struct json *data)
{
	return json_has_text(data, "viz_type", "big_number");
}

static void
finish(struct form *form, const struct json *config)
{
	const struct json *trend = json_given(config, "show_trendline");
	const struct json *time = json_given(config, "temporal_column");
	const struct json *aggregation = json_given(config, "aggregation");

	if (json_is_true(trend) && time == NULL && !has_trend(form->saved))
		form_fail(form, "show_trendline needs temporal_column.");
	if (trend != NULL) {
		json_put_cstr(form->data, "viz_type",
		    json_is_true(trend) ? "big_number" : "big_number_total");
		json_put(form->data, "show_trend_line", trend);
	}
	if (!has_trend(form->data)) {
		if (aggregation != NULL || json_given(config, "compare_lag") != NULL ||
		    json_given(config, "time_grain") != NULL)
			form_fail(
			    form, "time_grain, compare_lag and aggregation need show_trendline.");
		if (form->is_new || has_trend(form->saved))
			json_remove(form->data, "x_axis");
		return;
	}
	if (aggregation != NULL && !json_is_text(aggregation, "LAST_VALUE") &&
	    !form->user->release->aggregates_trend)
		form_fail(form,
		    "aggregation needs Superset 6.0 or later; this site shows a trend's last value."
		    " For the whole period's number, set show_trendline to false.");
	if (time != NULL)
		json_put(form->data, "x_axis", ref_column(form, json_str(time)));
	form_finish_axis(form, config);
}

/* From Superset 6.0, the aggregation "raw" adds a query for the metric over the whole period. */
static const char *
build_queries(const struct query_builder *b)
{
	struct post_processing steps;
	const char *error;

	if (!has_trend(b->form))
		return NULL;
	if ((error = builder_begin_axis(b, NULL, &steps)) != NULL)
		return error;
	steps_pivot(&steps);
	steps_roll(&steps);
	steps_resample(&steps);
	steps_flatten(&steps);
	if (json_has_text(b->form, "aggregation", "raw"))
		builder_add_totals(b);
	return NULL;
}

/* clang-format off */

static const struct chart_setting settings[] = {
	{ REF("metric"), "metric", CONTROL_METRIC },
	{ .arg = { "show_trendline", ARG_BOOLEAN, ARG_NULLABLE,
	  .description = "Needs temporal_column; compare_lag and aggregation need it." } },
	TIME_GRAIN,
	{ TEXT("subheader"), "subheader", CONTROL_STYLE },
	{ NUMBER_FORMAT("y_axis_format"), "y_axis_format", CONTROL_STYLE },
	{ TIME_FORMAT("time_format"), "time_format", CONTROL_STYLE },
	{ FLAG("start_y_axis_at_zero"), "start_y_axis_at_zero", CONTROL_STYLE },
	{ COUNT("compare_lag", 10000), "compare_lag", CONTROL_STYLE },
	{ { "aggregation", ARG_STRING, ARG_NULLABLE, .description = "Before Superset 6.0, only LAST_VALUE.",
	    .choices = WORDS("LAST_VALUE", "sum", "mean", "min", "max", "median", "raw") },
	  "aggregation", CONTROL_OPTION },
	SETTINGS_END,
};

const struct chart_type chart_type_big_number = {
	.name = "big_number", .label = "big number", .purpose = "one figure",
	.shape = SHAPE_NUMBER,
	.vizzes = VIZZES({ "big_number_total", "bar", 0 }, { "big_number", "line", VIZ_AXIS }),
	.synonyms = SYNONYMS({ "big_number_total", "show_trendline", "false" }),
	.settings = settings,
	.example = "{\"metric\":{\"name\":\"count\",\"saved_metric\":true}}",
	.presets = "{\"row_limit\":null}",
	.defaults = "{\"metric\":null}",
	.is_static = true,
	.finish = finish,
	.regrouping = REGROUP_NEVER,
	.build_queries = build_queries,
};

/* clang-format on */
