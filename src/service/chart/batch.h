/* A dashboard's charts, read in bulk and run side by side, each by the steps of queries.h. */
#pragma once

#include "service/chart/queries.h"

struct batch_chart {
	struct chart_queries *job; /* with a call of its own; it has rows unless `failure' is set */
	struct str name; /* as the page shows it */
	const struct layout_place *place; /* NULL if the layout lacks it */
	bool is_selected; /* the dashboard's filters were resolved for it */
	bool is_capped[SAVED_QUERIES_MAX]; /* it has more rows than were fetched */
	const struct json *why_empty;
};

struct chart_batch {
	struct call *call;
	struct dashboard *dashboard;
	const struct json *forms; /* the caller's extra_form_data, by chart ID */
	size_t max_charts, max_rows;
	struct dashboard_selection *selection; /* NULL if the dashboard's filters do not apply */

	/* The IDs of the filters that the caller clears, or moves in time, by changing a term. */
	const struct json *term_filters;

	struct placements placements;
	const struct layout_place *tab;
	size_t total; /* the charts of the tab, or of the dashboard */
	struct batch_chart *charts; /* the first of those, in the page's order */
	size_t count;
};

/*
 * Set the first four members first.  Read the layout, and the charts of the tab with this name or
 * ID, or all for STR_NONE, with their grants.  A chart without a grant fails alone.
 */
bool chart_batch_load(struct chart_batch *, struct str tab, struct reply *failure);

/* Close the snapshot, and give each chart its rows or its failure within so many milliseconds. */
void chart_batch_run(struct chart_batch *, int64_t budget_ms);
