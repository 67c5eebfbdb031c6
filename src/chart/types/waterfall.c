#include "chart/settings.h"
#include "query/object.h"

static const char *
build_queries(const struct query_builder *b)
{
	struct json *columns =
	    builder_list(b, builder_sets(b, "x_axis") ? "x_axis" : "granularity_sqla");
	struct json *order = json_put_array(b->query, "orderby");

	json_append(columns, builder_list(b, "groupby"));
	json_put(b->query, "columns", columns);
	JSON_FOREACH (column, columns)
		object_add_order(order, column->value, true);
	return NULL;
}

/* clang-format off */

static const struct chart_setting settings[] = {
	{ REF("x_axis"), "x_axis", CONTROL_COLUMN },
	{ REF("metric"), "metric", CONTROL_METRIC },
	{ OPTIONAL_REF("breakdown"), "groupby", CONTROL_COLUMNS },
	TIME_GRAIN,
	{ FLAG("show_value"), "show_value", CONTROL_STYLE },
	{ FLAG("show_legend"), "show_legend", CONTROL_STYLE },
	{ TIME_FORMAT("x_axis_time_format"), "x_axis_time_format", CONTROL_STYLE },
	{ NUMBER_FORMAT("y_axis_format"), "y_axis_format", CONTROL_STYLE },
	ROW_LIMIT(50000),
	SETTINGS_END,
};

const struct chart_type chart_type_waterfall = {
	.name = "waterfall", .label = "waterfall chart", .purpose = "how changes add up",
	.shape = SHAPE_WIDE,
	.vizzes = VIZZES({ "waterfall", "bar", VIZ_AXIS }),
	.settings = settings,
	.example = "{\"x_axis\":{\"name\":\"order_date\"},\"time_grain\":\"P1Y\","
		   "\"metric\":" EXAMPLE_METRIC "}",
	.presets = "{\"row_limit\":10000,\"groupby\":[]}",
	.defaults = "{\"groupby\":[],\"metric\":null,\"row_limit\":10000}",
	.varies_by_release = true,
	.finish = setting_finish_grouped_axis,
	.build_queries = build_queries,
};

/* clang-format on */
