#include "chart/settings.h"

/* clang-format off */

static const struct chart_setting settings[] = {
	{ REF("dimension", .aliases = WORDS("groupby")), "groupby", CONTROL_COLUMNS },
	{ REF("metric"), "metric", CONTROL_METRIC },
	{ FLAG("sort_by_metric"), "sort_by_metric", CONTROL_OPTION },
	{ CHOICE("percent_calculation_type", "first_step", "prev_step", "total"),
	  "percent_calculation_type", CONTROL_STYLE },
	{ FLAG("show_labels"), "show_labels", CONTROL_STYLE },
	{ FLAG("show_legend"), "show_legend", CONTROL_STYLE },
	{ SIDE("legend_orientation"), "legendOrientation", CONTROL_STYLE },
	{ NUMBER_FORMAT("number_format"), "number_format", CONTROL_STYLE },
	ROW_LIMIT(10000),
	SETTINGS_END,
};

const struct chart_type chart_type_funnel = {
	.name = "funnel", .label = "funnel chart", .purpose = "the stages of a process",
	.vizzes = VIZZES({ "funnel", "bar", VIZ_SCHEME }),
	.settings = settings,
	.example = "{\"dimension\":{\"name\":\"channel\"},\"metric\":" EXAMPLE_METRIC "}",
	.presets = "{\"row_limit\":10,\"sort_by_metric\":true}",
	.defaults = "{\"groupby\":[],\"metric\":null,\"row_limit\":10,\"sort_by_metric\":true}",
	.regrouping = REGROUP_GROUPBY,
	.build_queries = builder_sort_by_metric,
};

/* clang-format on */
