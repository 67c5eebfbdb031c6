/* What a dashboard's filters make of one of its charts. */
#pragma once

#include "chart/customization.h"
#include "filter/state.h"
#include "service/call.h"
#include "superset/model/permalink.h"
#include "superset/model/placement.h"

struct chart_selection {
	struct filter_graph graph;
	struct dashboard_state state;
	struct filter_nodes reaching,
	    missing; /* the filters whose scope holds the chart, and the rest */
	struct datasets *datasets; /* that the filters target */
	struct predicates crossing; /* the cross-filters whose scope holds the chart */
	struct customizations customizations;
	struct conditions conditions;
	struct conditions
	    elsewhere; /* what the missing ones select, as far as is known without a query */
};

/* Where the selections come from.  With neither member, they are the saved defaults. */
struct selection_source {
	const struct permalink *permalink;
	const struct json *typed; /* a caller's filter_state */
};

/* Both return false and set `*failure' if any selection cannot be resolved.  This reads the
 * snapshot. */
bool chart_selection_load(struct call *, struct chart_selection *, const struct dashboard *,
    const struct saved_chart *, struct selection_source, struct reply *failure);

/* Set the two sets of conditions, once the snapshot is closed.  It may have to look up first
 * options. */
bool chart_selection_resolve(struct call *, struct chart_selection *, struct reply *failure);

/* Superset would run any other name to group by as SQL, so each must be one of the dataset's. */
bool chart_selection_check_groups(
    struct call *, const struct chart_selection *, const struct dataset *, struct reply *failure);
