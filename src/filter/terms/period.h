/* A term that is both a stored value and a period, as "2023" may be.  No I/O. */
#pragma once

#include "filter/terms/term.h"
#include "superset/model/placement.h"

/* A chart of the dashboard that the user may read, or with `hooks = custom' any of its charts. */
struct term_chart {
	struct placement placement;
	int64_t dataset_id;
	const struct grant *grant; /* NULL if only Superset can tell whether they may */
	bool is_timeless; /* its dataset is known to have no time column */
};

struct term_charts {
	struct term_chart *items;
	size_t count;
};

/*
 * Whether a dataset has a time column.  Ask before any value is sought: the answer may need
 * columns that were not loaded, and the call then starts again.
 */
bool period_may_narrow(struct arena *, const struct dataset *);

/* The term as read by each time filter, if it names no filter and its years are likely. */
void period_match(const struct filter_graph *, struct term *);

/* Whether a time filter would take the term, so that period_add_rivals() needs the charts. */
bool period_is_possible(const struct filter_graph *, const struct term *);

/*
 * To a stored value's matches, add each time filter that reaches a chart which the value misses.
 * Charts that ignore the call's other terms do not count: no reading makes their numbers right.
 */
void period_add_rivals(
    const struct filter_graph *, struct term_charts, struct term *, size_t count);
