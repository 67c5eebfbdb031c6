/*
 * The post-processing of a chart with an axis: pivot, perhaps rename, and flatten.
 * Only what is the same in every release of pandas is done here.
 */
#pragma once

#include "query/cell_table.h"
#include "query/plan.h"

struct pivot {
	bool is_wanted;
	size_t axis; /* these are fields, counted from 0 */
	size_t *series, series_count;
	size_t *metrics, metric_count; /* in the order of their labels */
	bool drops_empty, hides_metric;
};

/* False if the steps are any others. */
bool pivot_read(
    struct arena *, const struct json *steps, const struct select_list *, struct pivot *);

/* Returns NULL, or why only Superset can pivot these rows. */
const char *pivot_apply(struct arena *, const struct pivot *, struct cell_table *);
