#include "chart/settings.h"

static const char *
build_queries(const struct query_builder *b)
{
	builder_lead_columns(b, WORDS("id", "parent", "name"));
	return NULL;
}

/* clang-format off */

const struct chart_type chart_type_tree = {
	.name = "tree", .label = "tree chart",
	.vizzes = VIZZES({ "tree_chart", NULL, 0 }),
	.defaults = "{\"metric\":null,\"row_limit\":10000}",
	.varies_by_release = true,
	.build_queries = build_queries,
};

/* clang-format on */
