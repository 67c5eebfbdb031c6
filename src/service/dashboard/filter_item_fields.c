#include "service/dashboard/filter_item_fields.h"

/* The kinds are those for which Superset's filter dialog has the setting. */
const struct item_field item_fields[] = {
	{ "name", ANY, NULL },
	{ "description", ANY, NULL },
	{ "dataset_id", OF_DATASET, NULL },
	{ "column", OF_COLUMN, NULL },
	{ "multi_select", SELECT, "multiSelect" },
	{ "default_to_first_item", SELECT, "defaultToFirstItem" },
	{ "enable_empty_filter", ANY_FILTER, "enableEmptyFilter" },
	{ "search_all_options", SELECT, "searchAllOptions" },
	{ "inverse_selection", SELECT, "inverseSelection" },
	{ "sort_ascending", SELECT, "sortAscending" },
	{ "sort_metric", SELECT, NULL },
	{ "default_value", OF_DATASET, NULL },
	{ "default_time_range", KIND(FILTER_TIME), NULL },
	{ "parents", OF_COLUMN, NULL },
	{ "pre_filters", OF_COLUMN, NULL },
	{ "pre_filter_time_range", OF_COLUMN, NULL },
	{ "time_column", OF_COLUMN, NULL },
	{ "scope_tabs", ANY_FILTER, NULL },
	{ "scope_chart_ids", ANY_FILTER, NULL },
	{ 0 },
};
