/* The conditions that compare a column with values. */
#pragma once

#include "query/sql.h"

/* What a filter applies to.  With neither a column nor a metric, Superset ignores it. */
struct filter_target {
	const struct column *column;
	const struct metric *metric;
	bool is_unsure; /* the release may ignore it, or several columns have that label */
};

/* By a column's name, and in later releases by its label, or else by a saved metric's name. */
struct filter_target filters_target(
    const struct release *, const struct dataset *, struct str name);

/* One for each filter that no template has taken over: in WHERE, and afterwards in HAVING. */
void filters_write(struct sql *);
void filters_write_on_metrics(struct sql *);

/* The test, in parentheses, that the column equals one of the values, taken literally. */
void filters_write_among(struct sql *, const struct column *, const struct json *values);

/* The condition for the plan's `search' or `in_values', if it has one. */
void filters_write_probe(struct sql *, const struct column *);

/* If the dialect has one, a quick WHERE condition that every match of the search terms passes. */
void filters_write_rough_search(struct sql *, const struct column *);

/* The HAVING conditions for the plan's search terms, and for what WHERE left of its `search'. */
void filters_write_search_on_groups(struct sql *, const struct column *);
