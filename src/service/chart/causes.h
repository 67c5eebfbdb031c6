/* The conditions of a chart's first query that may be tested one by one, with their sources. */
#pragma once

#include "service/chart/queries.h"

#define CAUSES_MAX 64

/* A set of causes: bit N stands for `items[N]'. */
#define CAUSE_BIT(index) (UINT64_C(1) << (index))

/* From what the caller is least likely to have meant, to what they asked for by name. */
enum cause_source {
	CAUSE_CHART,
	CAUSE_DEFAULT,
	CAUSE_CROSS_FILTER,
	CAUSE_SELECTION,
	CAUSE_REQUEST,
};

enum cause_part {
	PART_FILTERS,
	PART_WHERE,
	PART_HAVING,
	PART_TIME
};

struct cause {
	enum cause_source source;
	const char *text; /* for a person, and fit for this user */
	bool is_optional; /* a request can do without it, or for a time range replace it */

	enum cause_part part;
	size_t first, count; /* of the part's items */

	const struct filter_node
	    *node; /* the filter that sets it; or that could, for a time range */
	struct str emitter; /* the ID of a cross-filter's chart */
	const struct json *item; /* in `form' */
};

struct causes {
	const struct chart_queries *job;
	const struct json *query;
	const struct json *parts[PART_TIME]; /* the query's filters, and its lists of SQL */
	const struct json *form; /* the request's extra_form_data */
	struct str range; /* the time range in force */
	struct cause items[CAUSES_MAX]; /* in the order of their sources */
	size_t count;
};

/*
 * Whatever is not listed stays in every query: the scope header's conditions, and those of the
 * chart that this user could not lift.  NULL if there are too many.
 */
const struct causes *causes_of(const struct chart_queries *);

/* A copy of the query, without the causes in the set. */
struct json *causes_query(const struct causes *, uint64_t left_out);
