/* The legacy types that group by dimensions, or list rows. */
#include "chart/legacy_query.h"
#include "chart/settings.h"

static const char *
build_dist_bar(const struct query_builder *b)
{
	const char *error = legacy_begin(b, false);

	if (error != NULL)
		return error;
	if (!builder_sets(b, "metrics") || !builder_sets(b, "groupby"))
		return "the chart needs a metric and a series";
	legacy_sort(b);
	return NULL;
}

static void
explain_dist_bar(const struct json *form, struct json *insights)
{
	if (chart_is_set(json_get(form, "contribution")))
		json_push_cstr(
		    insights, "The page draws each value as a share of the total for its series.");
}

/* The series limit is this type's row limit. */
static const char *
build_bubble(const struct query_builder *b)
{
	int64_t limit = 0;
	const char *error;

	if ((error = legacy_begin(b, false)) != NULL ||
	    (error = legacy_put(b, "metrics", WORDS("size", "x", "y"))) != NULL)
		return error;
	if (json_count(json_get(b->query, "metrics")) != 3)
		return "the chart needs three metrics with different labels";
	json_remove(b->query, "row_limit");
	if (chart_control_int(b->form, "limit", &limit) && limit != 0)
		json_put_int(b->query, "row_limit", limit);
	return legacy_put(
	    b, "columns", builder_sets(b, "series") ? WORDS("entity", "series") : WORDS("entity"));
}

static const char *
build_pairs(const struct query_builder *b, const char *const *dimensions)
{
	const char *error;

	if ((error = legacy_begin(b, false)) != NULL ||
	    (error = legacy_put(b, "metrics", WORDS("metric"))) != NULL ||
	    (dimensions != NULL && (error = legacy_put(b, "columns", dimensions)) != NULL))
		return error;
	return builder_sort_by_metric(b);
}

static const char *
build_chord(const struct query_builder *b)
{
	return build_pairs(b, WORDS("groupby", "columns"));
}

static const char *
build_heatmap(const struct query_builder *b)
{
	return build_pairs(b, WORDS("all_columns_x", "all_columns_y"));
}

static const char *
build_sankey(const struct query_builder *b)
{
	const char *error = build_pairs(b, NULL);

	if (error == NULL && json_count(json_get(b->query, "columns")) != 2)
		return "the chart needs a source and a target";
	return error;
}

static const char *
build_parallel(const struct query_builder *b)
{
	const char *error = legacy_begin(b, false);

	if (error != NULL)
		return error;
	legacy_sort_if_descending(b);
	return legacy_put(b, "columns", WORDS("series"));
}

/* Without a list of metrics, nothing is grouped. */
static const char *
build_histogram(const struct query_builder *b)
{
	const char *error = legacy_begin(b, false);

	if (error != NULL)
		return error;
	json_remove(b->query, "metrics");
	return legacy_put(b, "columns",
	    builder_sets(b, "groupby") ? WORDS("all_columns_x", "groupby") :
					 WORDS("all_columns_x"));
}

/* clang-format off */

LEGACY_TYPE(dist_bar, build_dist_bar, LEGACY_ROWS "," LEGACY_DESCENDS,
	VIZZES({ "dist_bar", "bar", VIZ_SCHEME }), .explain_rows = explain_dist_bar);
LEGACY_TYPE(legacy_bubble, build_bubble, "", VIZZES({ "bubble", NULL, VIZ_SCHEME }));
LEGACY_TYPE(chord, build_chord, LEGACY_ROWS, VIZZES({ "chord", NULL, VIZ_SCHEME }));
LEGACY_TYPE(legacy_heatmap, build_heatmap, LEGACY_ROWS, VIZZES({ "heatmap", NULL, 0 }));
LEGACY_TYPE(legacy_sankey, build_sankey, LEGACY_ROWS, VIZZES({ "sankey", NULL, VIZ_SCHEME }));
LEGACY_TYPE(para, build_parallel, LEGACY_ROWS "," LEGACY_DESCENDS, VIZZES({ "para", NULL, 0 }));
LEGACY_TYPE(legacy_histogram, build_histogram, LEGACY_ROWS,
	VIZZES({ "histogram", NULL, VIZ_SCHEME }),
	.insight = "These rows are the single values; the page counts them in bins.");

/* clang-format on */
