/*
 * The rows of two periods side by side, with each metric's change.  Unlike a chart's time shift,
 * which is Superset's left join, this keeps the groups of both periods.
 */
#pragma once

#include "query/cell_table.h"
#include "timerange/earlier.h"

/* What follows a metric's label in the names of its further columns, ended by NULL. */
extern const char *const comparison_suffixes[];
#define COMPARISON_EARLIER "__earlier"

struct period_comparison {
	struct earlier_period earlier;
	const struct json *labels; /* of both tables: the groups, and then the metrics */
	size_t dimensions;
	bool has_axis; /* one of the groups is the compared time column */
	size_t axis;
	enum time_unit grain;

	/* Set by comparison_join(): how many groups have rows in one period alone. */
	size_t only_current, only_earlier;
};

/* The names of the joined table's columns. */
const struct json *comparison_names(struct arena *, const struct period_comparison *);

/* Returns NULL, or a sentence on why not. */
const char *comparison_join(struct arena *, struct period_comparison *,
    const struct cell_table *current, const struct cell_table *earlier, struct cell_table *joined);
