#include "chart/settings.h"

static void
finish(struct form *form, const struct json *config UNUSED)
{
	const struct column *column =
	    dataset_column(form->dataset, json_get_str(form->data, "column"));

	if (column != NULL && column_generic_type(column) != GENERIC_NUMERIC &&
	    column_generic_type(column) != GENERIC_NONE)
		form_fail(form, "A histogram needs a numeric column.");
	form_check_labels(form, WORDS("groupby", "column"));
}

static const char *
build_queries(const struct query_builder *b)
{
	const struct json *column = json_at(builder_list(b, "column"), 0);
	struct json *columns = builder_list(b, "groupby"), *options;
	int64_t bins;

	if (column == NULL)
		return "the histogram has no column";
	if (!chart_control_int(b->form, "bins", &bins))
		return "the histogram's number of bins cannot be read";
	options = builder_only_step(b, "histogram");
	json_put_str(options, "column", chart_label(b->arena, column));
	json_put(options, "groupby", chart_labels(b->arena, columns));
	json_put_int(options, "bins", bins);
	json_put_given(options, "cumulative", json_get(b->form, "cumulative"));
	json_put_given(options, "normalize", json_get(b->form, "normalize"));
	json_push(columns, column);
	json_put(b->query, "columns", columns);

	/* Without a list of metrics, even an empty one, Superset does not group the rows. */
	json_remove(b->query, "metrics");
	return NULL;
}

/* clang-format off */

static const struct chart_setting settings[] = {
	{ REF("column", .description = "Numeric. Filter out its nulls, or Superset fails."), "column", CONTROL_COLUMN },
	{ OPTIONAL_REFS("groupby", .aliases = WORDS("group_by")), "groupby", CONTROL_COLUMNS },
	{ COUNT("bins", 1000), "bins", CONTROL_OPTION },
	{ FLAG("normalize"), "normalize", CONTROL_OPTION },
	{ FLAG("cumulative"), "cumulative", CONTROL_OPTION },
	ROW_LIMIT(100000),
	SETTINGS_END,
};

const struct chart_type chart_type_histogram = {
	.name = "histogram", .label = "histogram", .purpose = "a distribution",
	.vizzes = VIZZES({ "histogram_v2", NULL, VIZ_SCHEME }),
	.settings = settings,
	.example = "{\"column\":{\"name\":\"quantity\"},\"bins\":5}",
	.presets = "{\"row_limit\":10000,\"bins\":5,\"groupby\":[]}",
	.defaults = "{\"groupby\":[],\"row_limit\":10000,\"bins\":5}",
	.varies_by_release = true,
	.finish = finish,
	.build_queries = build_queries,
};

/* clang-format on */
