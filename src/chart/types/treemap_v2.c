#include "chart/settings.h"

static void
finish(struct form *form, const struct json *config UNUSED)
{
	form_check_labels(form, WORDS("groupby", "metric"));
}

/* clang-format off */

static const struct chart_setting settings[] = {
	{ REFS("groupby", .description = "Outermost first."), "groupby", CONTROL_COLUMNS },
	{ REF("metric"), "metric", CONTROL_METRIC },
	{ FLAG("sort_by_metric"), "sort_by_metric", CONTROL_OPTION },
	{ FLAG("show_labels"), "show_labels", CONTROL_STYLE },
	{ CHOICE("label_type", "key", "value", "key_value"), "label_type", CONTROL_STYLE },
	{ NUMBER_FORMAT("number_format"), "number_format", CONTROL_STYLE },
	{ TIME_FORMAT("date_format"), "date_format", CONTROL_STYLE },
	ROW_LIMIT(10000),
	SETTINGS_END,
};

const struct chart_type chart_type_treemap_v2 = {
	.name = "treemap_v2", .label = "treemap", .purpose = "nested shares",
	.vizzes = VIZZES({ "treemap_v2", "bar", VIZ_SCHEME }),
	.settings = settings,
	.example = "{\"groupby\":[{\"name\":\"region\"},{\"name\":\"category\"}],"
		   "\"metric\":" EXAMPLE_METRIC "}",
	.presets = "{\"row_limit\":100,\"sort_by_metric\":true,\"show_labels\":true,"
		   "\"label_type\":\"key_value\"}",
	.defaults = "{\"groupby\":[],\"metric\":null,\"row_limit\":10000}",
	.varies_by_release = true,
	.finish = finish,
	.regrouping = REGROUP_GROUPBY,
	.build_queries = builder_sort_by_metric,
};

/* clang-format on */
