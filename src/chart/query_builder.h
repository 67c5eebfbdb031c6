/* The steps from which each chart type builds its queries, as its buildQuery does in the browser.
 */
#pragma once

#include "chart/control.h"
#include "chart/query_steps.h"

/* What a query depends on besides the chart's own settings. */
struct page_view {
	struct str time_grain, time_range; /* a dashboard's; empty if it has none */
	bool counts_shifts; /* the page turns "custom" and "inherit" into days: see counted_shift.h
			     */
	int64_t now; /* as in time_range.h */
};

struct query_builder {
	struct arena *arena;
	const struct json *form; /* the form data, with the type's defaults */
	struct json *query, *extras; /* the first query, and its extras */
	struct json *queries;
	struct page_view view;
};

/* Start with the base query: the filters, the time settings and Superset's shared controls. */
struct query_builder builder_begin(struct arena *, const struct json *form_data);

/* The last step for every type: turn the column that is the x_axis into an axis column. */
void builder_mark_axis(const struct query_builder *);

/* chart_control_list() and chart_is_set() on a control of the form. */
struct json *builder_list(const struct query_builder *, const char *control);
bool builder_sets(const struct query_builder *, const char *control);

void builder_copy_number(const struct query_builder *, const char *control, const char *key);

/* Does nothing if `metric' is NULL. */
void builder_order_by(const struct query_builder *, const struct json *metric, bool ascending);

/* Order by the series limit's metric, or else by the first metric. */
void builder_order_by_metric(const struct query_builder *);

/* A whole build_queries: order by `metric', descending, if sort_by_metric is set. */
const char *builder_sort_by_metric(const struct query_builder *);

/* Whether the form's time grain applies to this column, and the column with that grain. */
bool builder_takes_grain(const struct query_builder *, const struct json *column);
const struct json *builder_axis_column(const struct query_builder *, const struct json *column);

/* Group by the x-axis and `groups', and prepare `steps'.  Returns NULL, or why it cannot. */
const char *builder_begin_axis(
    const struct query_builder *, const struct json *groups, struct post_processing *);

/* After builder_begin_axis(): shift the time, then pivot, roll, compare, resample and rename. */
void builder_add_series_steps(const struct query_builder *, struct post_processing *);

/* Put the columns of these controls before the query's others. */
void builder_lead_columns(const struct query_builder *, const char *const *controls);

/* Make this the query's one post-processing step, and return its options. */
struct json *builder_only_step(const struct query_builder *, const char *operation);

bool builder_shifts_time(const struct query_builder *);

/* For a type without an x-axis: shift the query's time, and prepare `steps' with an empty list. */
const char *builder_begin_comparison(const struct query_builder *, struct post_processing *steps);

/* Add a copy of the first query without its row limit and post-processing, and return it. */
struct json *builder_add_unlimited(const struct query_builder *);

/* Add a query for the metrics over all rows. */
void builder_add_totals(const struct query_builder *);
