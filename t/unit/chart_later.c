/* The types that releases after 4.1 add, and the rules that they change. */
#include "base/json_merge.h"
#include "chart/query_object.h"
#include "chart/revisions.h"
#include "support.h"

#define BASE_QUERY "{'extras':{'having':'','where':''},'filters':[],'order_desc':true}"
#define GANTT "'viz_type':'gantt_chart','start_time':'s','end_time':'e'"
#define PERCENT "'groupby':['g'],'percent_metrics':['p'],'percent_metric_calculation':'all_records'"
#define SHARES \
	"{'columns':['g'],'metrics':['p'],'row_limit':1000,'post_processing':[{'operation':" \
	"'contribution','options':{'columns':['p'],'rename_columns':['%p']}}]}"
#define LINE "'viz_type':'echarts_timeseries_line','x_axis':'t','metrics':['m']"
#define DAILY "'resample_rule':'1D','resample_method':'sum'"
#define SUNBURST "'viz_type':'sunburst_v2','metric':'m','temporal_columns_lookup':{'t':true}"

/* `outcome' is the queries, each as a merge patch of BASE_QUERY; or a part of the reason. */
static void
expect_queries(const struct json *form, const char *outcome)
{
	const char *error;
	const struct json *got = chart_queries(test_arena(), form, &error);
	struct json *wanted = json_new_array(test_arena());

	if (outcome[0] != '[') {
		cr_expect(got == NULL && str_contains(str_from(error), outcome), "%s", outcome);
		return;
	}
	cr_assert_not_null(got, "%s: %s", outcome, error);
	JSON_FOREACH (patch, test_json(outcome))
		json_push(wanted, json_merged(test_arena(), test_json(BASE_QUERY), patch->value));
	cr_expect(json_equal(test_arena(), got, wanted), "%s: %s", outcome, test_json_text(got));
}

/* clang-format off */

Test(chart_later, a_gantt_chart_and_a_table_build_the_queries_of_their_pages)
{
	static const char *const rows[][2] = {
		{ "{" GANTT ",'y_axis':'y'}",
		  "[{'columns':['s','e','y'],'metrics':[],'series_columns':[],'row_limit':10000}]" },
		{ "{" GANTT ",'y_axis':'y','series':'g','tooltip_columns':['y','c'],'row_limit':5,"
		  "'tooltip_metrics':['m'],'metrics':['left'],'order_by_cols':[['o',false],['s',true]]}",
		  "[{'columns':['s','e','y','g','c','o'],'metrics':['m'],'series_columns':['g'],"
		  "'orderby':[['o',false],['s',true]],'row_limit':5}]" },
		{ "{" GANTT "}", "lacks its start" },
		{ "{" GANTT ",'y_axis':'y','order_by_cols':['o']}", "ordering" },
		{ "{'viz_type':'table'," PERCENT "}",
		  "[" SHARES ",{'columns':[],'metrics':['p'],'row_limit':0,'row_offset':0}]" },
		{ "{'viz_type':'ag-grid-table'," PERCENT "}", "[" SHARES "]" },
		{ "{'viz_type':'table','metrics':['m'],'show_totals':true,'totals_aggregate':'AVG'}",
		  "totals_aggregate" },
	};

	for (size_t i = 0; i < nitems(rows); i++)
		expect_queries(test_json(rows[i][0]), rows[i][1]);
}

Test(chart_later, a_cartodiagram_asks_for_its_chart_by_place)
{
	static const char *const rows[][3] = {
		{ "pie", "{'metric':'m','groupby':['g'],'row_limit':7,'sort_by_metric':true}",
		  "[{'columns':['place','g'],'metrics':['m'],'orderby':[['m',false]],'row_limit':7}]" },
		{ "pie", "{'metric':'m'}", "[{'columns':['place'],'metrics':['m']}]" },
		{ "table", "{'metrics':['m'],'show_totals':true}",
		  "[{'columns':['place'],'metrics':['m'],'orderby':[['m',false]],'order_desc':false},"
		  "{'columns':[],'metrics':['m'],'row_limit':0,'row_offset':0,'order_desc':null}]" },
		{ "pie", "[]", "lacks its chart" },
		{ "pie", "{'metric':'m','datasource':'2__table'}", "another dataset" },
		{ "pie", "{'metric':'m','extra_form_data':{'time_range':'Last year'}}", "a dashboard's" },
		{ "cartodiagram", "{}", "this type" },
		{ "world_map", "{}", "this type" },
		{ "some_plugin", "{}", "this type" },
	};

	for (size_t i = 0; i < nitems(rows); i++) {
		struct json *chart = json_new_object(test_arena());
		struct json *form = json_copy(test_arena(), test_json(
		    "{'viz_type':'cartodiagram','geom_column':'place','row_limit':3,'where':'unsent'}"));

		json_put_cstr(chart, "viz_type", rows[i][0]);
		json_put_str(chart, "params", json_text(test_arena(), test_json(rows[i][1])));
		json_put_str(form, "selected_chart", json_text(test_arena(), chart));
		expect_queries(form, rows[i][2]);
	}
}

Test(chart_later, a_query_that_a_release_may_build_otherwise_has_a_reason)
{
	static const struct release early = { 0 }, late = { .may_resample_first = true };
	static const struct release unreleased = { .has_unreleased_charts = true };
	static const struct {
		const struct release *release;
		const char *form_data, *reason;
	} rows[] = {
		{ &early, "{" LINE "," DAILY ",'rolling_type':'cumsum'}", NULL },
		{ &late, "{" LINE "," DAILY ",'rolling_type':'cumsum'}", "may resample before" },
		{ &late, "{" LINE "," DAILY "}", NULL },
		{ &late, "{" LINE ",'rolling_type':'cumsum'}", NULL },
		{ &unreleased, "{" LINE ",'groupby':['g'],'contributionMode':'row'}", NULL },
		{ &unreleased, "{" LINE ",'groupby':['g'],'contributionMode':'row',"
		  "'time_compare':['1 year ago']}", "shares of its own" },
		{ &late, "{" SUNBURST ",'columns':['t'],'time_grain_sqla':'P1M'}", NULL },
		{ &unreleased, "{" SUNBURST ",'columns':['t'],'time_grain_sqla':'P1M'}", "sunburst" },
		{ &unreleased, "{" SUNBURST ",'columns':['g'],'time_grain_sqla':'P1M'}", NULL },
		{ &unreleased, "{" SUNBURST ",'columns':['t']}", NULL },
	};

	for (size_t i = 0; i < nitems(rows); i++) {
		const char *error = NULL;
		const struct json *form = test_json(rows[i].form_data);
		const struct json *built = chart_queries(test_arena(), form, &error);
		const struct json *got = chart_revise(test_arena(), rows[i].release, form, built, &error);

		cr_assert_not_null(built, "%s: %s", rows[i].form_data, error);
		cr_expect(rows[i].reason == NULL ? json_equal(test_arena(), got, built) :
		    got == NULL && str_contains(str_from(error), rows[i].reason), "%s", rows[i].form_data);
	}
}

/* clang-format on */
