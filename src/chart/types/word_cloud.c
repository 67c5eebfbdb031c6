#include "chart/settings.h"

/* clang-format off */

const struct chart_type chart_type_word_cloud = {
	.name = "word_cloud", .label = "word cloud",
	.vizzes = VIZZES({ "word_cloud", "bar", VIZ_SCHEME }),
	.defaults = "{\"series\":null,\"metric\":null,\"row_limit\":100}",
	.varies_by_release = true,
	.build_queries = builder_sort_by_metric,
};

/* clang-format on */
