#include "chart/customization.h"
#include "support.h"

#define ALL "'scope':{'rootPath':['ROOT_ID'],'excluded':[]}"
#define KIND(name) "'filterType':'chart_customization_" name "'"
#define GROUP_ON(dataset) KIND("dynamic_groupby") ",'targets':[{'datasetId':" dataset "}]"
#define GROUP GROUP_ON("7") "," ALL
#define GRAIN KIND("timegrain") ",'targets':[{'datasetId':8}]," ALL
#define COLUMN KIND("timecolumn") "," ALL
#define VALUE(json) "{'filterState':{'value':" json "}}"
#define DEFAULT(json) ",'defaultDataMask':" VALUE(json)
#define SENDS(json, extra) "{'filterState':{'value':" json "},'extraFormData':{" extra "}}"
#define LAYERS SENDS("[4]", "'visible_deckgl_layers':[5]")
#define AND "},{"
#define LINE "echarts_timeseries_line"

/* clang-format off */

/* The mask is the first customization's.  `wanted' is the form data, or a part of the refusal. */
static const struct {
	const char *viz_type, *form, *saved, *mask, *wanted;
} cases[] = {
	{ "table", "{}", GROUP, NULL, "{}" },
	{ "table", "{}", GROUP, SENDS("null", "'custom_form_data':{'groupby':[]}"), "{}" },
	{ "table", "{}", GROUP DEFAULT("['a']"), VALUE("[]"), "{}" },
	{ "table", "{}", GROUP_ON("8") "," ALL, VALUE("['a']"), "{}" },
	{ "table", "{}", GROUP ",'removed':true", VALUE("['a']"), "{}" },
	{ "table", "{}", GROUP_ON("7") ",'scope':{'rootPath':['ROOT_ID'],'excluded':[1]}", VALUE("['a']"), "{}" },
	{ "big_number", "{}", GROUP, VALUE("['a']"), "{}" },
	{ "table", "{}", GROUP, VALUE("['a']"), "this type of chart" },
	{ "pie", "{'groupby':['g']}", GROUP DEFAULT("['a']"), NULL, "{'groupby':['a']}" },
	{ "pie", "{'groupby':['g']}", GROUP DEFAULT("['a']"), "{'ownState':{}}", "{'groupby':['a']}" },
	{ "pie", "{}", GROUP_ON("'7'") "," ALL DEFAULT("['a']"), VALUE("['b','c','b']"), "{'groupby':['b','c']}" },
	{ "pie", "{}", GROUP AND GROUP DEFAULT("['b','a']"), VALUE("['a']"), "{'groupby':['a','b']}" },
	{ LINE, "{'x_axis':'x','metrics':['m',{'column':{'column_name':'n'}}]}", GROUP, VALUE("['x','m','n','a']"),
	  "{'x_axis':'x','metrics':['m',{'column':{'column_name':'n'}}],'groupby':['a']}" },
	{ LINE, "{'x_axis':'x','groupby':['g']}", GROUP, VALUE("['x']"), "{'x_axis':'x','groupby':['g']}" },
	{ "pivot_table_v2", "{'groupbyColumns':['g']}", GROUP, VALUE("['g','a']"), "{'groupbyColumns':['a']}" },
	{ "pie", "{'groupby':'g'}", GROUP, VALUE("['g']"), "{'groupby':'g'}" },
	{ "pie", "{'groupby':['g']}", GROUP, VALUE("['g','a']"), "own dimensions" },
	{ "pie", "{'groupby':['g','h']}", GROUP, VALUE("['g']"), "own dimensions" },
	{ "pie", "{'groupby':['g']}", GROUP AND GROUP DEFAULT("['a']"), VALUE("['g']"), "own dimensions" },
	{ "pie", "{}", GROUP, VALUE("'a'"), "not in a list" },
	{ "pie", "{}", GROUP, VALUE("[{'sqlExpression':'1'}]"), "names" },
	{ "pie", "{}", GROUP, SENDS("['a']", "'filters':[{}]"), "does not match" },
	{ "pie", "{}", GROUP ",'controlValues':{'sortMetric':'m'}", VALUE("['a']"), "sort metric" },
	{ "pie", "{}", GROUP_ON("7"), VALUE("['a']"), "may or may not" },
	{ "pie", "{}", "'customization':{'defaultDataMask':" VALUE("['a']") "}", NULL, "older format" },

	{ LINE, "{'time_grain_sqla':'P1D'}", GRAIN, SENDS("['P1Y']", "'time_grain_sqla':'P1Y'"), "{'time_grain_sqla':'P1Y'}" },
	{ LINE, "{}", GRAIN AND GRAIN DEFAULT("['P1Y']"), VALUE("['P1Y']"), "{'time_grain_sqla':'P1Y'}" },
	{ LINE, "{}", GRAIN AND GRAIN DEFAULT("['P1M']"), VALUE("['P1Y']"), "different choice" },
	{ LINE, "{}", GRAIN, SENDS("['P1Y']", "'time_grain_sqla':'P1M'"), "does not match" },
	{ LINE, "{}", GRAIN, SENDS("null", "'time_grain_sqla':'P1M'"), "one name" },
	{ LINE, "{}", GRAIN, VALUE("['P1Y','P1M']"), "one name" },
	{ "line", "{'time_range':'Last week'}", COLUMN, VALUE("['t']"), "{'time_range':'Last week','granularity_sqla':'t'}" },
	{ LINE, "{'adhoc_filters':[{'subject':'t','comparator':'No filter'}]}", COLUMN, VALUE("['t']"),
	  "{'adhoc_filters':[{'subject':'t','comparator':'No filter'}],'time_range':null,'granularity_sqla':'t'}" },

	{ "pie", "{}", KIND("layers") "," ALL, LAYERS, "{}" },
	{ "deck_multi", "{}", KIND("layers") "," ALL, LAYERS, "this kind" },
	{ "pie", "{}", KIND("new") "," ALL, VALUE("['a']"), "this kind" },
};

/* clang-format on */

static const char *
add(struct customizations *c, const char *saved, const char *mask)
{
	const struct placement placement = { 1, json_new_array(test_arena()), true };
	const char *error = NULL;

	JSON_FOREACH (item, test_json(arena_printf(test_arena(), "[{%s}]", saved)))
		if (error == NULL)
			error = customizations_add(c, &placement, item->value,
			    mask != NULL && item->index == 0 ? test_json(mask) : NULL);
	return error;
}

Test(customization, each_sets_the_controls_that_the_page_does_or_is_refused)
{
	for (size_t i = 0; i < nitems(cases); i++) {
		struct saved_chart chart = { .viz_type = str_from(cases[i].viz_type),
			.params = test_json(cases[i].form),
			.dataset_id = 7 };
		struct customizations c = {
			.arena = test_arena(), .chart = &chart, .is_supported = FEATURE_ON
		};
		const char *got = add(&c, cases[i].saved, cases[i].mask);

		if (got == NULL)
			cr_expect_str_eq(test_json_text(customizations_apply(
					     &c, c.arena, json_copy(c.arena, chart.params))),
			    cases[i].wanted, "case %zu", i);
		else
			cr_expect_not_null(strstr(got, cases[i].wanted), "case %zu: %s", i, got);
	}
}

Test(customization, only_a_release_without_them_ignores_a_default)
{
	struct saved_chart chart = { .viz_type = STR("pie") };
	struct customizations without = {
		.arena = test_arena(), .chart = &chart, .is_supported = FEATURE_OFF
	};
	struct customizations unsure = {
		.arena = test_arena(), .chart = &chart, .is_supported = FEATURE_UNSTATED
	};

	cr_expect_null(add(&without, GRAIN DEFAULT("['P1Y']"), NULL));
	cr_expect_eq(without.time_grain.len, 0);
	cr_expect_not_null(add(&without, GRAIN, VALUE("['P1Y']")));
	cr_expect_not_null(add(&unsure, GRAIN DEFAULT("['P1Y']"), NULL));
	cr_expect_null(add(&unsure, GRAIN, NULL));
}
