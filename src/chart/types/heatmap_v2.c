#include "chart/settings.h"
#include "query/object.h"

static void
add_order(const struct query_builder *b, struct json *order, const char *control,
    const struct json *column)
{
	struct str way = json_get_str(b->form, control);

	if (str_contains(way, "value"))
		column = json_string(b->arena, chart_label(b->arena, json_get(b->form, "metric")));
	object_add_order(order, column, str_contains(way, "asc"));
}

static const char *
build_queries(const struct query_builder *b)
{
	struct str across = json_get_str(b->form, "normalize_across");
	struct json *columns = builder_list(b, "x_axis"), *order, *options;

	json_append(columns, builder_list(b, "groupby"));
	if (json_count(columns) != 2 || !builder_sets(b, "x_axis") || !builder_sets(b, "metric"))
		return "the heat map lacks an axis or its metric";
	if (!builder_sets(b, "sort_x_axis") || !builder_sets(b, "sort_y_axis"))
		return "the heat map's axes have no order";
	json_put(b->query, "columns", columns);
	order = json_put_array(b->query, "orderby");
	add_order(b, order, "sort_x_axis", json_at(columns, 0));
	add_order(b, order, "sort_y_axis", json_at(columns, 1));
	options = builder_only_step(b, "rank");
	json_put_str(options, "metric", chart_label(b->arena, json_get(b->form, "metric")));

	/* The page finds no label in a y-axis that is stored as a list. */
	if (str_is(across, "x") ||
	    (str_is(across, "y") && !json_is(json_get(b->form, "groupby"), JSON_ARRAY)))
		json_put_str(options, "group_by",
		    chart_label(b->arena, json_at(columns, str_is(across, "y"))));
	return NULL;
}

/* clang-format off */

static const struct chart_setting settings[] = {
	{ REF("x_axis"), "x_axis", CONTROL_COLUMN },
	{ REF("y_axis"), "groupby", CONTROL_COLUMN },
	{ REF("metric"), "metric", CONTROL_METRIC },
	TIME_GRAIN,
	{ CHOICE("normalize_across", "heatmap", "x", "y"), "normalize_across", CONTROL_OPTION },
	{ FLAG("show_values"), "show_values", CONTROL_STYLE },
	{ WORD("linear_color_scheme", "Such as schemeBlues."), "linear_color_scheme", CONTROL_STYLE },
	ROW_LIMIT(100000),
	SETTINGS_END,
};

const struct chart_type chart_type_heatmap_v2 = {
	.name = "heatmap_v2", .label = "heat map", .purpose = "a metric by two columns",
	.vizzes = VIZZES({ "heatmap_v2", NULL, VIZ_AXIS }),
	.settings = settings,
	.example = "{\"x_axis\":{\"name\":\"region\"},\"y_axis\":{\"name\":\"category\"},"
		   "\"metric\":" EXAMPLE_METRIC "}",
	.presets = "{\"row_limit\":10000,\"sort_x_axis\":\"alpha_asc\",\"sort_y_axis\":\"alpha_asc\"}",
	.defaults = "{\"metric\":null,\"row_limit\":10000,\"sort_x_axis\":\"alpha_asc\","
		   "\"sort_y_axis\":\"alpha_asc\"}",
	.varies_by_release = true,
	.finish = setting_finish_grouped_axis,
	.build_queries = build_queries,
};

/* clang-format on */
