/* How the app is told to draw a chart.  The expectations follow the page of Superset 4.1. */
#include "chart/drawing.h"
#include "support.h"

#define LINE "echarts_timeseries_line"
#define BAR "echarts_timeseries_bar"
#define EUROS "'currency':{'symbol':'EUR','symbolPosition':'suffix'}"

struct example {
	const char *viz_type, *form, *names;
	const char *expected; /* some members; null stands for an absent one */
};

/* One row of numbers.  A column named t holds times.  The query has the form's metrics. */
static const struct json *
describe(const struct example *example)
{
	const struct metric metrics[] = {
		{ .name = STR("m"),
		    .label = STR("Sales"),
		    .format = STR(",.2f"),
		    .currency = STR("{\"symbol\":\"EUR\",\"symbolPosition\":\"suffix\"}") },
		{ .name = STR("t"), .format = STR("%Y") },
	};
	struct dataset dataset = { .read.metrics = { metrics, 2 } };
	struct json *form = test_json(example->form), *out = json_new_object(test_arena());
	struct json *query = test_json("{'post_processing':[{'operation':'pivot'}]}");
	struct json *fetched = json_put_array(query, "metrics");
	struct cell_column columns[4];
	struct cell cells[4];
	struct cell_table table = { .columns = columns, .cells = cells, .height = 1 };

	JSON_FOREACH (name, test_json(example->names)) {
		columns[table.width] = (struct cell_column){ json_str(name->value),
			json_is_text(name->value, "t") ? GENERIC_TEMPORAL : GENERIC_NUMERIC };
		cells[table.width++] = (struct cell){ .kind = CELL_NUMBER, .text = STR("1") };
	}
	json_append(fetched, json_get(form, "metrics"));
	json_append(fetched, json_get(form, "percent_metrics"));
	if (json_get(form, "metric") != NULL)
		json_push(fetched, json_get(form, "metric"));
	json_put_given(query, "time_offsets", json_get(form, "time_compare"));
	drawing_describe(out,
	    &(struct drawing){ str_from(example->viz_type), form, query, &table, &dataset, true });
	return out;
}

static void
expect_members(const struct example *example, const struct json *got)
{
	JSON_FOREACH (member, test_json(example->expected)) {
		const struct json *value = json_find(got, member->key);

		cr_expect_str_eq(test_json_text(value != NULL ? value : json_null()),
		    test_json_text(member->value), "%s %s: wanted %s in %s", example->viz_type,
		    example->form, example->expected, test_json_text(got));
	}
}

Test(drawing, the_settings_choose_the_drawing)
{
	static const struct example rows[] = {
		{ LINE, "{}", "['t','m']",
		    "{'kind':'line','x':'t','values':['m'],'log_axis':null}" },
		{ LINE, "{'area':true,'logAxis':true}", "['t','m']",
		    "{'kind':'area','log_axis':true}" },
		{ LINE, "{'seriesType':'bar'}", "['t','m']", "{'kind':'bar'}" },
		{ LINE, "{'seriesType':'scatter'}", "['t','m']", "{'kind':'scatter'}" },
		{ LINE, "{'seriesType':'end'}", "['t','m']", "{'kind':'other'}" },
		{ LINE, "{'forecastEnabled':true}", "['t','m']", "{'kind':'other'}" },
		{ BAR, "{'seriesType':'end'}", "['t','m']", "{'kind':'bar'}" },
		{ BAR, "{'stack':'Stack','orientation':'horizontal'}", "['t','m']",
		    "{'stacked':true,'horizontal':true}" },
		{ BAR, "{'stack':null}", "['t','m']", "{'kind':'bar','stacked':null}" },
		{ BAR, "{'stack':'Stream'}", "['t','m']", "{'kind':'other'}" },
		{ "echarts_area", "{'stack':'Expand'}", "['t','m']", "{'kind':'other'}" },
		{ BAR, "{'stack':true,'time_compare':['1 year ago']}", "['t','m']",
		    "{'kind':'other'}" },
		{ BAR, "{'groupby':['g']}", "['x','a']",
		    "{'sort_by':'name','sort_descending':null}" },
		{ BAR, "{'metrics':['m'],'x_axis_sort_series':'sum'}", "['x','m']",
		    "{'sort_by':null}" },
		{ BAR,
		    "{'metrics':['m','n'],'x_axis_sort_series':'sum',"
		    "'x_axis_sort_series_ascending':false}",
		    "['x','m','n']", "{'sort_by':'sum','sort_descending':true}" },
		{ BAR, "{'groupby':['g'],'x_axis_sort':'max','x_axis_sort_asc':false}", "['x','a']",
		    "{'sort_by':'max','sort_descending':true}" },
		{ "big_number", "{'metric':'m','compare_lag':'12','compare_suffix':'YoY'}",
		    "['t','m']",
		    "{'kind':'big_number','x':'t','compare_lag':12,'compare_suffix':'YoY'}" },
		{ "big_number", "{'metric':'m','compare_lag':0}", "['t','m']",
		    "{'compare_lag':null}" },
		{ "big_number", "{'metric':'m','aggregation':'sum'}", "['t','m']",
		    "{'kind':'other'}" },
		{ "big_number_total", "{'metric':'m','compare_lag':1,'subheader':'So far'}",
		    "['m']", "{'subtitle':'So far','compare_lag':null}" },
		{ "big_number_total", "{'metric':'t'}", "['t']", "{'kind':'other'}" },
	};

	for (size_t i = 0; i < sizeof(rows) / sizeof(rows[0]); i++)
		expect_members(&rows[i], describe(&rows[i]));
}

Test(drawing, the_last_column_has_its_format_and_label)
{
	static const struct example rows[] = {
		{ LINE, "{'metrics':['m']}", "['t','m']",
		    "{'label':'Sales','format':'SMART_NUMBER'," EUROS "}" },
		{ LINE, "{'metrics':['m'],'y_axis_format':null}", "['t','m']",
		    "{'format':',.2f'}" },
		{ LINE, "{'metrics':['m'],'currency_format':{'symbol':'USD'}}", "['t','m']",
		    "{'currency':{'symbol':'USD'}}" },
		{ LINE, "{'metrics':['n','m'],'groupby':['g']}", "['t','m, a']", "{" EUROS "}" },
		{ LINE, "{'metrics':['m'],'contributionMode':'row','y_axis_format':'SMART_NUMBER'}",
		    "['t','m']", "{'format':',.0%','currency':null}" },
		{ LINE, "{'metrics':['m'],'contributionMode':'row','y_axis_format':'.3f'}",
		    "['t','m']", "{'format':'.3f'}" },
		{ LINE, "{'metrics':['m'],'time_compare':['1 day','1 day ago']}",
		    "['t','m__1 day ago, a']", "{'label':'Sales (1 day ago), a'}" },
		{ LINE, "{'metrics':['n'],'time_compare':['1 day ago'],'comparison_type':'ratio'}",
		    "['t','ratio__n__n__1 day ago']", "{'label':'n (ratio to 1 day ago)'}" },
		{ LINE, "{'metrics':['m'],'time_compare':['1 day ago']}", "['t','m__x']",
		    "{'label':null}" },
		{ "pie", "{'metric':'m','number_format':'d','y_axis_format':'.1s'}", "['g','m']",
		    "{'format':'d'," EUROS "}" },
		{ "big_number_total", "{'metric':'m','y_axis_format':'.1s'}", "['m']",
		    "{'format':'.1s'}" },
		{ "table", "{'metrics':['m']}", "['m']", "{'format':',.2f'," EUROS "}" },
		{ "table", "{}", "['year']", "{'format':null}" },
		{ "table", "{'metrics':['t'],'table_timestamp_format':'%d'}", "['t']",
		    "{'format':'%Y'}" },
		{ "table", "{'percent_metrics':['m']}", "['m']", "{'hidden':true}" },
		{ "table", "{'metrics':['m'],'percent_metrics':['m']}", "['m']",
		    "{'hidden':null}" },
		{ "table",
		    "{'percent_metrics':['m'],'column_config':{'%m':{'currencyFormat':{'symbol':'USD'}}}}",
		    "['%m']", "{'label':'%Sales','format':',.3%','currency':null}" },
		{ "table", "{'metrics':['m'],'column_config':{'m':{'d3SmallNumberFormat':'.4f'}}}",
		    "['m']", "{'format':',.2f','small':{'format':'.4f'}}" },
	};

	for (size_t i = 0; i < sizeof(rows) / sizeof(rows[0]); i++) {
		const struct json *columns = json_get(describe(&rows[i]), "columns");

		expect_members(&rows[i], json_at(columns, json_count(columns) - 1));
	}
}
