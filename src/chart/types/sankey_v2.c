#include "chart/settings.h"

static void
finish(struct form *form, const struct json *config UNUSED)
{
	form_check_labels(form, WORDS("source", "target", "metric"));
}

static const char *
build_queries(const struct query_builder *b)
{
	struct json *ends = builder_list(b, "source");

	json_append(ends, builder_list(b, "target"));
	if (json_count(ends) != 2)
		return "the Sankey diagram lacks a source or a target";

	/* The page sends `groupby', Superset's older name, in which it never marks an axis. */
	json_put(b->query, builder_sets(b, "x_axis") ? "groupby" : "columns", ends);
	return builder_sort_by_metric(b);
}

/* clang-format off */

static const struct chart_setting settings[] = {
	{ REF("source"), "source", CONTROL_COLUMN },
	{ REF("target"), "target", CONTROL_COLUMN },
	{ REF("metric"), "metric", CONTROL_METRIC },
	{ FLAG("sort_by_metric"), "sort_by_metric", CONTROL_OPTION },
	ROW_LIMIT(100000),
	SETTINGS_END,
};

const struct chart_type chart_type_sankey_v2 = {
	.name = "sankey_v2", .label = "Sankey diagram", .purpose = "flows",
	.shape = SHAPE_WIDE,
	.vizzes = VIZZES({ "sankey_v2", NULL, VIZ_SCHEME }),
	.settings = settings,
	.example = "{\"source\":{\"name\":\"channel\"},\"target\":{\"name\":\"category\"},"
		   "\"metric\":" EXAMPLE_METRIC "}",
	.presets = "{\"row_limit\":10000,\"sort_by_metric\":true}",
	.defaults = "{\"metric\":null,\"row_limit\":10000}",
	.varies_by_release = true,
	.finish = finish,
	.build_queries = build_queries,
};

/* clang-format on */
