#include "chart/settings.h"

static void
finish(struct form *form, const struct json *config UNUSED)
{
	form_check_labels(form, WORDS("columns", "metric"));
	if (chart_labels_clash(form->arena, form->data, WORDS("metric", "secondary_metric")))
		form_fail(form, CHART_LABELS_CLASH);
}

static const char *
scheme_obstacle(const struct form *form)
{
	const struct json *metrics = chart_control_list(form->arena, form->data, "metric");
	const struct json *second = json_get(form->data, "secondary_metric");

	if (!chart_is_set(second) || chart_has_label(form->arena, metrics, second))
		return NULL;
	return "the chart is shaded by its secondary metric";
}

/* clang-format off */

static const struct chart_setting settings[] = {
	{ REFS("hierarchy", .description = "Innermost first."), "columns", CONTROL_COLUMNS },
	{ REF("metric"), "metric", CONTROL_METRIC },
	{ OPTIONAL_REF("secondary_metric"), "secondary_metric", CONTROL_METRIC },
	{ FLAG("sort_by_metric"), "sort_by_metric", CONTROL_OPTION },
	{ FLAG("show_labels"), "show_labels", CONTROL_STYLE },
	{ CHOICE("label_type", "key", "value", "key_value"), "label_type", CONTROL_STYLE },
	{ FLAG("show_total"), "show_total", CONTROL_STYLE },
	{ WORD("linear_color_scheme", "Such as schemeBlues."), "linear_color_scheme", CONTROL_STYLE },
	{ NUMBER_FORMAT("number_format"), "number_format", CONTROL_STYLE },
	{ TIME_FORMAT("date_format"), "date_format", CONTROL_STYLE },
	ROW_LIMIT(50000),
	SETTINGS_END,
};

const struct chart_type chart_type_sunburst = {
	.name = "sunburst", .label = "sunburst chart", .purpose = "nested shares",
	.vizzes = VIZZES({ "sunburst_v2", "bar", VIZ_SCHEME }),
	.settings = settings,
	.example = "{\"hierarchy\":[{\"name\":\"region\"},{\"name\":\"category\"}],"
		   "\"metric\":" EXAMPLE_METRIC "}",
	.presets = "{\"row_limit\":10000,\"label_type\":\"key\"}",
	.defaults = "{\"columns\":[],\"metric\":null,\"secondary_metric\":null,\"row_limit\":10000}",
	.varies_by_release = true,
	.scheme_obstacle = scheme_obstacle,
	.finish = finish,
	.build_queries = builder_sort_by_metric,
};

/* clang-format on */
