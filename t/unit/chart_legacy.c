#include "base/json_merge.h"
#include "chart/query_object.h"
#include "chart/type.h"
#include "support.h"

#define BASE_QUERY \
	"{'extras':{'having':'','where':''},'filters':[],'order_desc':true,'row_limit':10000," \
	"'columns':[],'metrics':['m']}"
#define T "'granularity_sqla':'t',"
#define TIMED "'granularity':'t','time_range':'No filter',"
#define SERIES TIMED "'is_timeseries':true,"
#define DOWN "'orderby':[['m',false]]"
#define SAVED(column, op, value) \
	"{'expressionType':'SIMPLE','clause':'WHERE','subject':'" column "','operator':'" op \
	"','comparator':'" value "'}"
#define DURING(column, range) SAVED(column, "TEMPORAL_RANGE", range)
#define SENT(column, range) "{'col':'" column "','op':'TEMPORAL_RANGE','val':'" range "'}"
#define KNOWN(column) "{'col':'" column "','op':'IS NOT NULL'}"
#define POINT "'spatial':{'type':'latlong','lonCol':'x','latCol':'l'}"

/* clang-format off */

/* Each query is written as a merge patch of BASE_QUERY. */
static const struct {
	const char *viz_type, *controls, *wanted;
} built[] = {
	{ "line", T "'metrics':['m'],'groupby':['g'],'limit':'3','timeseries_limit_metric':'n',"
	  "'time_grain_sqla':'P1M','x_axis':'g','series':'s','row_offset':5,'rolling_type':'cumsum'",
	  SERIES "'columns':['g'],'metrics':['m','n'],'series_limit':3,'series_limit_metric':'n',"
	  "'orderby':[['n',false]],'row_limit':50000,'extras':{'time_grain_sqla':'P1M'}" },
	{ "bar", T "'metrics':['m']", SERIES "'orderby':[['m',true]]" },
	{ "area", T "'metrics':['m'],'order_desc':false,'row_limit':null",
	  SERIES "'orderby':[['m',true]],'order_desc':false,'row_limit':null" },
	{ "compare", T "'metrics':['n'],'metric':'m'", SERIES "'metrics':['m','n']," DOWN },
	{ "horizon", T "'metrics':['m'],'groupby':['__timestamp'],'columns':['c']",
	  SERIES "'columns':['c']," DOWN },
	{ "rose", T "'metrics':['m'],'granularity':'one day','extra_form_data':{'granularity_sqla':'u'}",
	  SERIES DOWN },
	{ "time_pivot", T "'metric':'m','metrics':['n']", SERIES "'orderby':[['m',true]],'row_limit':null" },
	{ "partition", "'metrics':['m'],'groupby':['g'],'limit':2", "'columns':['g']," DOWN },
	{ "partition", T "'metrics':['m'],'time_series_option':'agg_sum'", SERIES DOWN },
	{ "time_table", T "'metrics':['m']", SERIES DOWN },
	{ "cal_heatmap", T "'metrics':['m'],'time_grain_sqla':'P1Y'",
	  SERIES "'row_limit':null,'extras':{'time_grain_sqla':'P1D'}" },
	{ "paired_ttest", T "'metrics':['m'],'groupby':['g']", SERIES "'columns':['g']" },
	{ "event_flow", T "'entity':'e','all_columns_x':'a','all_columns':['e','b']",
	  SERIES "'columns':['a','e','b'],'metrics':[],'orderby':[['e',true]]" },
	{ "dist_bar", "'metrics':['m'],'groupby':['g'],'columns':['c'],'limit':2", "'columns':['g','c']," DOWN },
	{ "bubble", "'entity':'e','series':'e','x':'a','y':'b','size':'m','limit':7,'row_limit':2",
	  "'columns':['e'],'metrics':['m','a','b'],'row_limit':7" },
	{ "chord", "'groupby':'g','columns':'c','metric':'m','sort_by_metric':true", "'columns':['g','c']," DOWN },
	{ "heatmap", "'all_columns_x':'a','all_columns_y':'b','groupby':['g'],'metric':'m'", "'columns':['a','b']" },
	{ "sankey", "'groupby':['a','b'],'metric':'m','metrics':['n']", "'columns':['a','b']" },
	{ "para", "'series':'s','secondary_metric':'n','metrics':['m'],'timeseries_limit_metric':'m'",
	  "'columns':['s'],'metrics':['m','n']," DOWN },
	{ "histogram", "'all_columns_x':['a'],'groupby':['g'],'metric':'m'", "'columns':['a','g'],'metrics':null" },
	{ "bullet", "'metric':'m'", "'row_limit':null" },
	{ "country_map", "'entity':'e','metric':'m'", "'columns':['e'],'row_limit':null" },
	{ "world_map", "'entity':'e','secondary_metric':'n','metric':'m','sort_by_metric':true",
	  "'columns':['e'],'metrics':['m','n']," DOWN },
	{ "mapbox", "'all_columns_x':'x','all_columns_y':'l','mapbox_label':['n']",
	  "'columns':['l','n','x'],'metrics':[]" },
	{ "deck_hex", POINT ",'size':'m','time_grain_sqla':'P1D'",
	  "'columns':['l','x'],'filters':[" KNOWN("x") "," KNOWN("l") "],'extras':{'time_grain_sqla':'P1D'}," DOWN },
	{ "deck_scatter", T POINT ",'filter_nulls':false,'dimension':'d','time_grain_sqla':'P1D',"
	  "'point_radius_fixed':{'type':'metric','value':'m'}",
	  SERIES "'columns':['d','l','x'],'extras':{'time_grain_sqla':'P1D'}," DOWN },
	{ "deck_arc", "'start_spatial':{'type':'geohash','geohashCol':'b'},'filter_nulls':false,"
	  "'end_spatial':{'type':'delimited','lonlatCol':'a'}", "'columns':['a','b'],'metrics':[]" },
	{ "deck_polygon", "'line_column':'a','js_columns':['j'],'metric':'m'",
	  "'columns':['j','a'],'filters':[" KNOWN("a") "]," DOWN },
	{ "deck_geojson", "'geojson':'g'", "'columns':['g'],'metrics':[]" },

	/* Conditions. */
	{ "bullet", "'metric':'m','where':'1 = 0','adhoc_filters':[" SAVED("a", "==", "b") "]",
	  "'row_limit':null,'filters':[{'col':'a','op':'==','val':'b'}]" },
	{ "bullet", T "'metric':'m','time_range':'Last year',"
	  "'adhoc_filters':[" DURING("u", "No filter") "," SAVED("t", "!=", "2024") "]",
	  "'row_limit':null,'granularity':'t','time_range':'Last year',"
	  "'filters':[{'col':'t','op':'!=','val':'2024'}]" },
	{ "bullet", T "'metric':'m','adhoc_filters':[" DURING("t", "Last week") "]",
	  "'row_limit':null,'granularity':'t','time_range':'Last week'" },
	{ "bullet", T "'metric':'m','time_range':'Last year','adhoc_filters':[" DURING("u", "Last week") "]",
	  "'row_limit':null,'granularity':'t','filters':[" SENT("t", "Last year") "," SENT("u", "Last week") "]" },
}, refused[] = {
	{ "line", "'metrics':['m']", "no time column" },
	{ "line", T "'metrics':[]", "no metric" },
	{ "line", T "'metrics':[7]", "cannot be read" },
	{ "line", T "'metrics':['m'],'time_shift':'1 day'", "time_shift" },
	{ "time_table", T "'metrics':['m','n'],'groupby':['g']", "several metrics" },
	{ "cal_heatmap", T "'metrics':['m'],'subdomain_granularity':'era'", "subdomain_granularity" },
	{ "bubble", "'entity':'e','x':'m','y':'m','size':'n'", "three metrics" },
	{ "sankey", "'groupby':['a'],'metric':'m'", "a source and a target" },
	{ "world_map", "'metric':'m'", "does not set entity" },
	{ "mapbox", "'all_columns_x':'x','all_columns_y':'y','groupby':['x']", "longitude and latitude" },
	{ "mapbox", "'groupby':['x'],'mapbox_label':['n']", "its mapbox_label" },
	{ "mapbox", "'groupby':['x'],'point_radius':'r'", "its point_radius" },
	{ "deck_grid", "'size':'m'", "does not set spatial" },
	{ "deck_multi", "'deck_slices':[1]", "this type of chart" },
	{ "bullet", T "'metric':'m','time_range':'Last year','adhoc_filters':[" DURING("t", "Last week") "]",
	  "cannot be put in one query" },
}, explained[] = {
	{ "line", "'rolling_type':'None','comparison_type':'values'", "" },
	{ "line", "'rolling_type':'mean'", "" },
	{ "line", "'rolling_type':'mean','rolling_periods':'7'",
	  "The page draws the rolling mean of these rows, over 7 periods." },
	{ "bar", "'rolling_type':'cumsum','contribution':true",
	  "The page draws the running total of these rows. "
	  "The page draws each value as a share of its period's total." },
	{ "line", "'time_compare':['1 year'],'comparison_type':'ratio'",
	  "The page draws only a comparison (ratio) with earlier values (1 year), which are not among these rows." },
	{ "partition", "'contribution':true", "The page sums these rows for each level of the partition." },
};

/* clang-format on */

static const struct json *
form_of(const char *viz_type, const char *controls)
{
	return test_json(arena_printf(test_arena(), "{'viz_type':'%s',%s}", viz_type, controls));
}

Test(chart_legacy, each_type_builds_the_query_of_explore_json)
{
	struct arena *arena = test_arena();

	for (size_t i = 0; i < nitems(built); i++) {
		const char *error;
		const struct json *got =
		    chart_queries(arena, form_of(built[i].viz_type, built[i].controls), &error);
		const struct json *wanted = json_merged(arena, test_json(BASE_QUERY),
		    test_json(arena_printf(arena, "{%s}", built[i].wanted)));

		cr_assert_not_null(got, "%s: %s", built[i].controls, error);
		cr_expect(json_equal(arena, got, JSON_ARRAY_OF(arena, wanted)), "%s %s: %s",
		    built[i].viz_type, built[i].controls, json_text(arena, got).ptr);
	}
	for (size_t i = 0; i < nitems(refused); i++) {
		const char *error;

		cr_assert_null(
		    chart_queries(arena, form_of(refused[i].viz_type, refused[i].controls), &error),
		    "%s", refused[i].controls);
		cr_expect_not_null(strstr(error, refused[i].wanted), "%s", error);
	}
}

Test(chart_legacy, insights_say_what_the_page_does_to_the_rows)
{
	for (size_t i = 0; i < nitems(explained); i++) {
		struct json *insights = json_new_array(test_arena());

		chart_type_of(str_from(explained[i].viz_type))
		    ->explain_rows(form_of(explained[i].viz_type, explained[i].controls), insights);
		cr_expect_str_eq(json_join(test_arena(), insights, " "), explained[i].wanted);
	}
}
