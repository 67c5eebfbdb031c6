#include "chart/settings.h"

static const char *
build_queries(const struct query_builder *b)
{
	const struct json *groups =
	    chart_append_new(builder_list(b, "groupbyColumns"), builder_list(b, "groupbyRows"));
	struct str time_column = json_get_str(b->form, "granularity_sqla");
	struct json *columns = json_put_array(b->query, "columns");

	JSON_FOREACH (member, groups) {
		bool is_time = json_get(b->extras, "time_grain_sqla") != NULL &&
		    time_column.len > 0 && str_eq(json_str(member->value), time_column);

		json_push(columns,
		    is_time || builder_takes_grain(b, member->value) ?
			builder_axis_column(b, member->value) :
			member->value);
	}
	builder_order_by_metric(b);
	return NULL;
}

/* clang-format off */

static const struct chart_setting settings[] = {
	{ REFS("rows"), "groupbyRows", CONTROL_COLUMNS },
	{ OPTIONAL_REFS("columns"), "groupbyColumns", CONTROL_COLUMNS },
	{ REFS("metrics"), "metrics", CONTROL_METRICS },
	{ CHOICE("aggregate_function", "Sum", "Average", "Median", "Sample Variance",
		 "Sample Standard Deviation", "Minimum", "Maximum", "Count", "Count Unique Values",
		 "First", "Last"), "aggregateFunction", CONTROL_STYLE },
	{ FLAG("show_row_totals"), "rowTotals", CONTROL_STYLE },
	{ FLAG("show_column_totals"), "colTotals", CONTROL_STYLE },
	{ FLAG("transpose"), "transposePivot", CONTROL_STYLE },
	{ FLAG("combine_metric"), "combineMetric", CONTROL_STYLE },
	{ NUMBER_FORMAT("value_format"), "valueFormat", CONTROL_STYLE },
	{ TIME_FORMAT("date_format"), "date_format", CONTROL_STYLE },
	ROW_LIMIT(50000),
	SETTINGS_END,
};

const struct chart_type chart_type_pivot_table = {
	.name = "pivot_table", .label = "pivot table", .purpose = "detail",
	.shape = SHAPE_TABLE,
	.vizzes = VIZZES({ "pivot_table_v2", "bar", 0 }),
	.settings = settings,
	.example = "{\"rows\":[{\"name\":\"region\"}],\"columns\":[{\"name\":\"channel\"}],"
		   "\"metrics\":[" EXAMPLE_METRIC "]}",
	.presets = "{\"row_limit\":10000,\"groupbyColumns\":[],\"aggregateFunction\":\"Sum\","
		   "\"metricsLayout\":\"COLUMNS\",\"order_desc\":true,\"time_grain_sqla\":null}",
	.defaults = "{\"metrics\":[],\"row_limit\":10000}",
	.grain_controls = WORDS("groupbyColumns", "groupbyRows"),
	.regrouping = REGROUP_PIVOT_COLUMNS,
	.build_queries = build_queries,
};

/* clang-format on */
