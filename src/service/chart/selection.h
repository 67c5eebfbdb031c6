/* What a dashboard's filters make of its charts. */
#pragma once

#include "chart/customization.h"
#include "dashboard/placements.h"
#include "filter/resolver.h"
#include "service/call.h"
#include "superset/model/permalink.h"

/* Where the selections come from.  With neither member, they are the saved defaults. */
struct selection_source {
	const struct permalink *permalink;
	const struct json *typed; /* a caller's filter_state */
};

/* What all the charts of one call share. */
struct dashboard_selection {
	struct filter_graph graph;
	struct dashboard_state state;
	bool is_typed;
	const struct placements *placements;
	struct datasets *datasets; /* that the filters target */
	struct filter_resolver *resolver; /* so that each first option is looked up once */
	bool has_asked_access;
};

struct chart_selection {
	struct dashboard_selection *shared;
	struct filter_graph graph; /* this and `state' are copies of the shared ones */
	struct dashboard_state state;
	struct filter_nodes reaching,
	    missing; /* the filters whose scope holds the chart, and the rest */
	struct predicates crossing; /* the cross-filters whose scope holds the chart */
	struct customizations customizations;
	struct conditions conditions;
	struct conditions
	    elsewhere; /* what the missing ones select, as far as is known without a query */
};

#define SELECTION_MISSES "the filter's scope does not hold the chart"

/* All that follow return false and set `*failure' if a selection cannot be resolved. */

/* This reads the snapshot. */
bool dashboard_selection_load(struct call *, struct dashboard_selection *, const struct dashboard *,
    const struct placements *, struct selection_source, struct reply *failure);

/* Add the selection's cross-filters to the masks of a new link's state. */
bool dashboard_selection_keep_crossing(
    struct call *, const struct dashboard_selection *, struct json *masks, struct reply *failure);

/* Find what reaches the chart. */
bool chart_selection_init(struct call *, struct chart_selection *, struct dashboard_selection *,
    const struct saved_chart *, struct reply *failure);

/* Set the two sets of conditions, once the snapshot is closed.  It may have to look up first
 * options. */
bool chart_selection_resolve(struct call *, struct chart_selection *, struct reply *failure);

/* Superset would run any other name to group by as SQL, so each must be one of the dataset's. */
bool chart_selection_check_groups(
    struct call *, const struct chart_selection *, const struct dataset *, struct reply *failure);
