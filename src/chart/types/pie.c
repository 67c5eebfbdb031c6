#include "chart/settings.h"

/* clang-format off */

static const struct chart_setting settings[] = {
	{ REF("dimension", .aliases = WORDS("groupby")), "groupby", CONTROL_COLUMNS },
	{ REF("metric"), "metric", CONTROL_METRIC },
	{ FLAG("donut"), "donut", CONTROL_STYLE },
	{ FLAG("show_labels"), "show_labels", CONTROL_STYLE },
	{ CHOICE("label_type", "key", "value", "percent", "key_value", "key_percent",
		 "key_value_percent", "value_percent"), "label_type", CONTROL_STYLE },
	{ FLAG("sort_by_metric"), "sort_by_metric", CONTROL_OPTION },
	{ FLAG("show_legend"), "show_legend", CONTROL_STYLE },
	{ SIDE("legend_orientation"), "legendOrientation", CONTROL_STYLE },
	{ FLAG("show_total"), "show_total", CONTROL_STYLE },
	{ FLAG("labels_outside"), "labels_outside", CONTROL_STYLE },
	{ COUNT("outer_radius", 100), "outerRadius", CONTROL_STYLE },
	{ COUNT("inner_radius", 100), "innerRadius", CONTROL_STYLE },
	{ NUMBER_FORMAT("number_format"), "number_format", CONTROL_STYLE },
	{ TIME_FORMAT("date_format"), "date_format", CONTROL_STYLE },
	ROW_LIMIT(10000),
	SETTINGS_END,
};

const struct chart_type chart_type_pie = {
	.name = "pie", .label = "pie chart", .purpose = "a few shares",
	.vizzes = VIZZES({ "pie", "arc", VIZ_SCHEME }),
	.settings = settings,
	.example = "{\"dimension\":{\"name\":\"region\"},\"metric\":" EXAMPLE_METRIC "}",
	.presets = "{\"row_limit\":100,\"sort_by_metric\":true,\"outerRadius\":70,\"innerRadius\":30}",
	.defaults = "{\"groupby\":[],\"metric\":null,\"row_limit\":100,\"sort_by_metric\":true}",
	.regrouping = REGROUP_GROUPBY,
	.build_queries = builder_sort_by_metric,
};

/* clang-format on */
