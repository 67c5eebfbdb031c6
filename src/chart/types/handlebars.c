#include "chart/settings.h"

static void
finish(struct form *form, const struct json *config)
{
	bool is_raw = chart_is_raw(form->data);

	/* Only a mode that is named keeps a dashboard from adding the metrics to new columns. */
	if (is_raw && json_given(config, "columns") != NULL)
		json_put_cstr(form->data, "query_mode", "raw");
	if (!chart_is_set(json_get(form->data, is_raw ? "all_columns" : "metrics")))
		form_fail(form,
		    is_raw ? "query_mode raw needs columns." :
			     "query_mode aggregate needs metrics.");
	for (const char *const *unused = is_raw ? WORDS("metrics", "groupby", "order_desc") :
						  WORDS("columns");
	     *unused != NULL; unused++)
		if (json_count(json_get(config, *unused)) > 0 ||
		    json_is(json_get(config, *unused), JSON_BOOL))
			form_fail(form, "%s has no effect in this query_mode.", *unused);
}

static const char *
build_queries(const struct query_builder *b)
{
	if (json_get(b->query, "orderby") == NULL)
		builder_order_by_metric(b);
	return NULL;
}

/* clang-format off */

static const struct chart_setting settings[] = {
	{ { "handlebars_template", ARG_STRING, ARG_REQUIRED | ARG_RANGE(1, 50000),
	.description = "The rows are in `data`." }, "handlebarsTemplate", CONTROL_STYLE },
	{ { "style_template", ARG_STRING, ARG_NULLABLE | ARG_UP_TO(10000), .description = "CSS." }, "styleTemplate", CONTROL_STYLE },
	{ CHOICE("query_mode", "aggregate", "raw"), "query_mode", CONTROL_OPTION },
	{ OPTIONAL_REFS("metrics"), "metrics", CONTROL_METRICS },
	{ OPTIONAL_REFS("groupby", .aliases = WORDS("group_by")), "groupby", CONTROL_COLUMNS },
	{ OPTIONAL_REFS("columns", .description = "For query_mode raw."), "all_columns", CONTROL_COLUMNS },
	{ FLAG("order_desc"), "order_desc", CONTROL_OPTION },
	ROW_LIMIT(50000),
	SETTINGS_END,
};

const struct chart_type chart_type_handlebars = {
	.name = "handlebars", .label = "Handlebars template", .purpose = "rows in a layout of your own",
	.shape = SHAPE_TABLE,
	.vizzes = VIZZES({ "handlebars", NULL, 0 }),
	.settings = settings,
	.example = "{\"metrics\":[" EXAMPLE_METRIC "],\"groupby\":[{\"name\":\"region\"}],"
		   "\"handlebars_template\":\"{{#each data}}<p>{{region}}</p>{{/each}}\"}",
	.presets = "{\"row_limit\":1000,\"query_mode\":\"aggregate\",\"styleTemplate\":\"\"}",
	.defaults = "{\"groupby\":[],\"metrics\":[],\"all_columns\":[],\"row_limit\":10000}",
	.varies_by_release = true,
	.is_static = true,
	.finish = finish,
	.build_queries = build_queries,
};

/* clang-format on */
