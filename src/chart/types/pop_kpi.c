/* A big number beside its value in an earlier period. */
#include "chart/settings.h"

static const char *
build_queries(const struct query_builder *b)
{
	struct post_processing steps;
	const char *error = builder_begin_comparison(b, &steps);

	if (error != NULL)
		return error;
	if (builder_sets(b, "cols"))
		return "facetd cannot build the query of a chart that sets cols";
	steps_compare(&steps);
	if (json_count(steps.list) > 0)
		json_put(b->query, "post_processing", steps.list);
	return NULL;
}

/* clang-format off */

const struct chart_type chart_type_pop_kpi = {
	.name = "pop_kpi", .label = "big number with a comparison",
	.shape = SHAPE_NUMBER_WITH_TREND,
	.vizzes = VIZZES({ "pop_kpi", NULL, 0 }),
	.defaults = "{\"metric\":null,\"row_limit\":10000,\"comparison_type\":\"values\"}",
	.is_static = true,
	.varies_by_release = true,
	.regrouping = REGROUP_NEVER,
	.build_queries = build_queries,
};

/* clang-format on */
