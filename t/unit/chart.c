#include "base/json_merge.h"
#include "chart/config.h"
#include "chart/query_object.h"
#include "support.h"

#define BASE_QUERY "{'extras':{'having':'','where':''},'filters':[],'order_desc':true}"
#define AXIS(name, more) \
	"{'expressionType':'SQL','sqlExpression':'" name "','label':'" name \
	"','columnType':'BASE_AXIS'" more "}"
#define PIVOT(index, columns, drops) \
	"{'operation':'pivot','options':{'index':['" index "'],'columns':[" columns "]," \
	"'aggregates':{'m':{'operator':'mean'}},'drop_missing_columns':" drops "}}"
#define FLATTEN "{'operation':'flatten'}"
#define MONTHLY "'extras':{'time_grain_sqla':'P1M'}"

/* clang-format off */

/* Each query is written as a merge patch of BASE_QUERY. */
static const struct {
	const char *form_data, *queries;
} built[] = {
	{ "{'viz_type':'echarts_timeseries_line','x_axis':'t','metrics':['m'],'time_grain_sqla':'P1M'}",
	  "[{'columns':[" AXIS("t", ",'timeGrain':'P1M'") "],'metrics':['m'],'series_columns':[],"
	  "'orderby':[['m',false]],'row_limit':10000," MONTHLY ","
	  "'post_processing':[" PIVOT("t", "", "false") "," FLATTEN "]}]" },
	{ "{'viz_type':'echarts_timeseries_bar','x_axis':'x','metrics':['m'],'groupby':['g'],"
	  "'limit':'5','timeseries_limit_metric':'n','order_desc':false,'truncate_metric':false}",
	  "[{'columns':[" AXIS("x", "") ",'g'],'metrics':['m'],'series_columns':['g'],"
	  "'series_limit':5,'series_limit_metric':'n','order_desc':false,'orderby':[['n',true]],"
	  "'row_limit':10000,'post_processing':[" PIVOT("x", "'g'", "false") "," FLATTEN "]}]" },
	{ "{'viz_type':'echarts_area','granularity_sqla':'t','metrics':['m'],'rolling_type':'cumsum'}",
	  "[{'columns':[],'metrics':['m'],'series_columns':[],'granularity':'t','is_timeseries':true,"
	  "'orderby':[['m',false]],'row_limit':10000,'post_processing':["
	  PIVOT("__timestamp", "", "false") ","
	  "{'operation':'cum','options':{'operator':'sum','columns':{'m':'m'}}}," FLATTEN "]}]" },
	{ "{'viz_type':'table','query_mode':'raw','all_columns':['a','b'],'groupby':['g'],"
	  "'order_by_cols':['[\\'a\\', true]'],'time_grain_sqla':'P1M'}",
	  "[{'columns':['a','b'],'orderby':[['a',true]],'row_limit':1000}]" },
	{ "{'viz_type':'table','groupby':['g','t'],'metrics':['m'],'time_grain_sqla':'P1M',"
	  "'temporal_columns_lookup':{'t':true},'show_totals':true}",
	  "[{'columns':[" AXIS("t", ",'timeGrain':'P1M'") ",'g'],'metrics':['m'],"
	  "'orderby':[['m',false]],'row_limit':1000," MONTHLY "},"
	  "{'columns':[],'metrics':['m'],'order_desc':null,'row_limit':0,'row_offset':0," MONTHLY "}]" },
	{ "{'viz_type':'ag-grid-table','groupby':['g'],'metrics':['m'],'percent_metrics':['p']}",
	  "[{'columns':['g'],'metrics':['m','p'],'orderby':[['m',false]],'row_limit':1000,"
	  "'post_processing':[{'operation':'contribution',"
	  "'options':{'columns':['p'],'rename_columns':['%p']}}]}]" },
	{ "{'viz_type':'table','all_columns':['a'],'server_pagination':true}",
	  "[{'columns':['a'],'metrics':[],'row_limit':10,'row_offset':0},"
	  "{'columns':['a'],'metrics':[],'row_limit':0,'row_offset':0,'is_rowcount':true}]" },
	{ "{'viz_type':'pie','groupby':['g'],'metric':'m'}",
	  "[{'columns':['g'],'metrics':['m'],'orderby':[['m',false]],'row_limit':100}]" },
	{ "{'viz_type':'pie','groupby':['g'],'metric':'m','sort_by_metric':false,'adhoc_filters':["
	  "{'expressionType':'SIMPLE','clause':'WHERE','subject':'a','operator':'==','comparator':1},"
	  "{'expressionType':'SQL','clause':'HAVING','sqlExpression':'SUM(a) > 1'}]}",
	  "[{'columns':['g'],'metrics':['m'],'row_limit':100,'extras':{'having':'(SUM(a) > 1)'},"
	  "'filters':[{'col':'a','op':'==','val':1}]}]" },
	{ "{'viz_type':'big_number_total','metric':'m'}", "[{'columns':[],'metrics':['m']}]" },
	{ "{'viz_type':'big_number','metric':'m','x_axis':'t','aggregation':'raw'}",
	  "[{'columns':[" AXIS("t", "") "],'metrics':['m'],"
	  "'post_processing':[" PIVOT("t", "", "true") "," FLATTEN "]},"
	  "{'columns':[],'metrics':['m'],'order_desc':null,'row_limit':0,'row_offset':0}]" },
	{ "{'viz_type':'pivot_table_v2','groupbyRows':['r','t'],'groupbyColumns':['c','r'],"
	  "'metrics':['m'],'time_grain_sqla':'P1M','temporal_columns_lookup':{'t':true}}",
	  "[{'columns':['c','r'," AXIS("t", ",'timeGrain':'P1M'") "],'metrics':['m'],"
	  "'orderby':[['m',false]],'row_limit':10000," MONTHLY "}]" },
	{ "{'viz_type':'histogram_v2','column':'c','groupby':['g'],'bins':'4','cumulative':true}",
	  "[{'columns':['g','c'],'row_limit':10000,'post_processing':[{'operation':'histogram',"
	  "'options':{'column':'c','groupby':['g'],'bins':4,'cumulative':true}}]}]" },
	{ "{'viz_type':'box_plot','columns':['t'],'groupby':['g'],'metrics':['m'],'time_grain_sqla':'P1M',"
	  "'temporal_columns_lookup':{'t':true},'whiskerOptions':'9/91 percentiles'}",
	  "[{'columns':[" AXIS("t", ",'timeGrain':'P1M'") ",'g'],'metrics':['m'],'series_columns':['g'],"
	  MONTHLY ",'post_processing':[{'operation':'boxplot','options':{'whisker_type':'percentile',"
	  "'percentiles':[9,91],'groupby':['g'],'metrics':['m']}}]}]" },
	{ "{'viz_type':'box_plot','granularity_sqla':'t','metrics':['m']}",
	  "[{'columns':['t'],'metrics':['m'],'series_columns':[],'granularity':'t','post_processing':["
	  "{'operation':'boxplot','options':{'whisker_type':'tukey','groupby':[],'metrics':['m']}}]}]" },
	{ "{'viz_type':'waterfall','x_axis':'x','groupby':'g','metric':'m'}",
	  "[{'columns':[" AXIS("x", "") ",'g'],'metrics':['m'],'orderby':[['x',true],['g',true]],"
	  "'row_limit':10000}]" },
	{ "{'viz_type':'gauge_chart','metric':'m'}", "[{'columns':[],'metrics':['m'],'row_limit':10}]" },
	{ "{'viz_type':'treemap_v2','groupby':['g','h'],'metric':'m','sort_by_metric':true}",
	  "[{'columns':['g','h'],'metrics':['m'],'orderby':[['m',false]],'row_limit':10000}]" },
	{ "{'viz_type':'sunburst_v2','secondary_metric':'n','columns':['g'],'metric':'m'}",
	  "[{'columns':['g'],'metrics':['m','n'],'row_limit':10000}]" },
	{ "{'viz_type':'bubble_v2','size':'c','y':'b','x':'a','series':'g','entity':'e',"
	  "'orderby':{'label':'n'},'order_desc':false}",
	  "[{'columns':['e','g'],'metrics':['a','b','c'],'orderby':[[{'label':'n'},true]],"
	  "'order_desc':false,'row_limit':10000}]" },
	{ "{'viz_type':'heatmap_v2','x_axis':'x','groupby':'g','metric':'m','sort_y_axis':'value_desc',"
	  "'normalize_across':'y'}",
	  "[{'columns':[" AXIS("x", "") ",'g'],'metrics':['m'],'orderby':[['x',true],['m',false]],"
	  "'row_limit':10000,'post_processing':[{'operation':'rank',"
	  "'options':{'metric':'m','group_by':'g'}}]}]" },
	{ "{'viz_type':'radar','groupby':['g'],'metrics':['m','n'],'timeseries_limit_metric':'n'}",
	  "[{'columns':['g'],'metrics':['m','n'],'orderby':[['m',false]],'series_limit_metric':'n',"
	  "'row_limit':10}]" },
	{ "{'viz_type':'sankey_v2','source':'s','target':'t','groupby':['g'],'metric':'m'}",
	  "[{'columns':['s','t'],'metrics':['m'],'row_limit':10000}]" },
	{ "{'viz_type':'handlebars','query_mode':'aggregate','groupby':['g'],'metrics':['m'],"
	  "'all_columns':['a']}",
	  "[{'columns':['g'],'metrics':['m'],'orderby':[['m',false]],'row_limit':10000}]" },
	{ "{'viz_type':'graph_chart','target':'t','source':'s','target_category':'s','metric':'m'}",
	  "[{'columns':['s','t'],'metrics':['m'],'row_limit':10000}]" },
	{ "{'viz_type':'tree_chart','name':'n','parent':'p','id':'i'}",
	  "[{'columns':['i','p','n'],'metrics':[],'row_limit':10000}]" },
	{ "{'viz_type':'word_cloud','series':'g','metric':'m'}",
	  "[{'columns':['g'],'metrics':['m'],'row_limit':100}]" },
	{ "{'viz_type':'table','groupby':['g'],'metrics':['m'],'percent_metrics':['p'],"
	  "'time_compare':['1 year ago'],'comparison_type':'ratio','server_pagination':true}",
	  "[{'columns':['g'],'metrics':['m','p'],'orderby':[['m',false]],'row_limit':10,'row_offset':0,"
	  "'time_offsets':['1 year ago'],'post_processing':[{'operation':'contribution','options':{"
	  "'columns':['p','p__1 year ago'],'rename_columns':['%p','%p__1 year ago']}},"
	  "{'operation':'compare','options':{'source_columns':['m'],'compare_columns':['m__1 year ago'],"
	  "'compare_type':'ratio','drop_original_columns':true}}]},"
	  "{'columns':['g'],'metrics':['m','p'],'orderby':[['m',false]],'row_limit':0,'row_offset':0,"
	  "'is_rowcount':true}]" },
	{ "{'viz_type':'pop_kpi','metric':'m','time_compare':'1 month ago'}",
	  "[{'columns':[],'metrics':['m'],'row_limit':10000,'time_offsets':['1 month ago']}]" },
	{ "{'viz_type':'mixed_timeseries','x_axis':'t','metrics':['m'],'limit':3,'rolling_type':'cumsum',"
	  "'timeseries_limit_metric':'n','adhoc_filters':[{'expressionType':'SQL','clause':'WHERE',"
	  "'sqlExpression':'a'}],'metrics_b':['m'],'groupby_b':['g'],'order_desc_b':false,"
	  "'truncate_metric_b':false,'row_limit_b':7}",
	  "[{'columns':[" AXIS("t", "") "],'metrics':['m'],'series_columns':[],'series_limit':3,"
	  "'orderby':[['n',false]],'order_desc':null,'row_limit':10000,'extras':{'where':'(a)'},"
	  "'post_processing':[" PIVOT("t", "", "true") ","
	  "{'operation':'cum','options':{'operator':'sum','columns':{'m':'m'}}}," FLATTEN "]},"
	  "{'columns':[" AXIS("t", "") ",'g'],'metrics':['m'],'series_columns':['g'],'order_desc':null,"
	  "'orderby':[['m',true]],'row_limit':7,'post_processing':[" PIVOT("t", "'g'", "true") ","
	  FLATTEN "]}]" },
	{ "{'viz_type':'funnel','groupby':['g'],'metric':'m'}",
	  "[{'columns':['g'],'metrics':['m'],'orderby':[['m',false]],'row_limit':10}]" },
	{ "{'viz_type':'funnel','groupby':['g','h'],'metric':'m','sort_by_metric':false,'row_limit':3}",
	  "[{'columns':['g','h'],'metrics':['m'],'row_limit':3}]" },
};

static const struct {
	const char *form_data, *reason;
} refused[] = {
	{ "{'viz_type':'some_plugin','metric':'m'}", "this type of chart" },
	{ "{'viz_type':'xy','x_axis':'t','metrics':['m']}", "this type of chart" },
	{ "{'viz_type':'echarts_area','metrics':['m']}", "no x-axis" },
	{ "{'viz_type':'big_number','x_axis':'t'}", "no metric" },
	{ "{'viz_type':'pie'}", "no columns or metrics" },
	{ "{'viz_type':'pie','metric':'m','extra_filters':[{}]}", "sets extra_filters" },
	{ "{'viz_type':'table','metrics':['m'],'time_compare':['inherit']}", "custom or inherit" },
	{ "{'viz_type':'pop_kpi','metric':'m','time_compare':'custom'}", "custom or inherit" },
	{ "{'viz_type':'mixed_timeseries','x_axis':'t','metrics':['m']}", "no metric" },
	{ "{'viz_type':'table','all_columns':['a'],'order_by_cols':['a']}", "ordering" },
};

/* clang-format on */

Test(chart, each_type_builds_the_queries_of_its_page)
{
	for (size_t i = 0; i < nitems(built); i++) {
		const char *error;
		const struct json *got =
		    chart_queries(test_arena(), test_json(built[i].form_data), &error);
		const struct json *patches = test_json(built[i].queries);
		struct json *wanted = json_new_array(test_arena());

		cr_assert_not_null(got, "%s: %s", built[i].form_data, error);
		JSON_FOREACH (patch, patches)
			json_push(
			    wanted, json_merged(test_arena(), test_json(BASE_QUERY), patch->value));
		cr_expect(json_equal(test_arena(), got, wanted), "%s gave %s", built[i].form_data,
		    test_json_text(got));
	}
}

Test(chart, a_query_that_cannot_be_built_has_a_reason)
{
	for (size_t i = 0; i < nitems(refused); i++) {
		const char *error = NULL;

		cr_expect_null(chart_queries(test_arena(), test_json(refused[i].form_data), &error),
		    "%s", refused[i].form_data);
		cr_expect(
		    str_contains(str_from(error), refused[i].reason), "%s", refused[i].form_data);
	}
}

Test(chart, each_type_has_a_row_of_queries)
{
	CHART_TYPE_FOREACH (type) {
		/* These have theirs in chart_legacy.c and chart_later.c. */
		bool has_row = type->is_legacy || type->site_obstacle != NULL;

		for (size_t i = 0; i < nitems(built); i++)
			has_row |= type ==
			    chart_type_of(
				json_str(json_get(test_json(built[i].form_data), "viz_type")));
		cr_expect(has_row, "%s", type->name);
	}
}

Test(chart, no_two_types_share_a_word)
{
	for (size_t i = 0; i < CHART_TYPE_COUNT; i++) {
		const struct chart_type *type = chart_types[i];

		cr_expect_eq(chart_type_find(str_from(type->name)), type, "%s", type->name);
		cr_expect_str_eq(type->name, chart_type_names[i]);
		for (const struct chart_viz *viz = type->vizzes; viz->viz_type != NULL; viz++)
			cr_expect_eq(
			    chart_type_of(str_from(viz->viz_type)), type, "%s", viz->viz_type);
		for (const struct chart_synonym *s = type->synonyms; s != NULL && s->word != NULL;
		     s++)
			cr_expect_eq(chart_type_find(str_from(s->word)), type, "%s", s->word);
	}
}

Test(chart, each_example_is_valid_and_no_setting_is_left_unstored)
{
	CHART_TYPE_FOREACH (type) {
		const char *error = NULL;

		cr_expect_not_null(args_validate_root(test_arena(), chart_config_arg(type, false),
				       chart_type_example(test_arena(), type), &error),
		    "%s: %s", type->name, error);
		for (const struct chart_setting *s = type->settings; s->arg.name != NULL; s++)
			cr_expect(s->control != NULL ? s->kind != 0 : type->finish != NULL, "%s.%s",
			    type->name, s->arg.name);
	}
}
