#include "chart/settings.h"

static const char *
build_queries(const struct query_builder *b)
{
	builder_lead_columns(b, WORDS("source", "target", "source_category", "target_category"));
	return NULL;
}

/* clang-format off */

const struct chart_type chart_type_graph = {
	.name = "graph", .label = "graph",
	.vizzes = VIZZES({ "graph_chart", NULL, VIZ_SCHEME }),
	.defaults = "{\"metric\":null,\"row_limit\":10000}",
	.varies_by_release = true,
	.build_queries = build_queries,
};

/* clang-format on */
