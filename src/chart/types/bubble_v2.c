#include "chart/settings.h"

static void
finish(struct form *form, const struct json *config UNUSED)
{
	form_check_labels(form, WORDS("entity", "series"));
	if (chart_labels_clash(form->arena, form->data, WORDS("x", "y", "size")))
		form_fail(form, CHART_LABELS_CLASH);
}

static const char *
build_queries(const struct query_builder *b)
{
	const struct json *order = json_at(builder_list(b, "orderby"), 0);
	struct json *columns = builder_list(b, "entity");

	if (json_is(order, JSON_STRING) || builder_sets(b, "order_by_cols"))
		return "Superset's page cannot read this chart's ordering";
	json_append(columns, builder_list(b, "series"));
	json_put(b->query, "columns", columns);
	builder_order_by(b, order, json_is_false(json_get(b->query, "order_desc")));
	return NULL;
}

/* clang-format off */

static const struct chart_setting settings[] = {
	{ REF("entity", .description = "Each value gets a bubble."), "entity", CONTROL_COLUMN },
	{ OPTIONAL_REF("series"), "series", CONTROL_COLUMN },
	{ REF("x"), "x", CONTROL_METRIC },
	{ REF("y"), "y", CONTROL_METRIC },
	{ REF("size"), "size", CONTROL_METRIC },
	{ FLAG("show_legend"), "show_legend", CONTROL_STYLE },
	ROW_LIMIT(100000),
	SETTINGS_END,
};

const struct chart_type chart_type_bubble_v2 = {
	.name = "bubble_v2", .label = "bubble chart", .purpose = "three metrics at once",
	.vizzes = VIZZES({ "bubble_v2", NULL, VIZ_SCHEME }),
	.settings = settings,
	.example = "{\"entity\":{\"name\":\"country\"},\"x\":{\"name\":\"quantity\"},"
		   "\"y\":" EXAMPLE_METRIC ",\"size\":{\"name\":\"id\",\"aggregate\":\"COUNT\"}}",
	.presets = "{\"row_limit\":10000,\"max_bubble_size\":\"25\",\"orderby\":null}",
	.defaults = "{\"x\":null,\"y\":null,\"size\":null,\"row_limit\":10000}",
	.varies_by_release = true,
	.finish = finish,
	.build_queries = build_queries,
};

/* clang-format on */
