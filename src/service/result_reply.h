/* What the tools that return rows have in common. */
#pragma once

#include "service/result_table.h"

/* The two shapes of error. */
struct reply result_chart_error(struct call *, const char *type, const char *message);
struct reply result_plain_error(struct call *, const char *type, const char *message);

/* For a query that has no rows. */
struct reply result_table_failure(struct call *, const struct error *,
    struct reply (*shape)(struct call *, const char *type, const char *message));

/* Each column's name, type and counts.  `*nulls' gains the number of cells that are null. */
const struct json *result_table_describe(struct arena *, const struct cell_table *, size_t *nulls);

/* `performance' and `cache_status'. */
void result_table_put_performance(struct json *result, const struct call *);

/* A reply, or an object in one, that holds a table's rows. */
struct row_holder {
	struct json *object;
	const struct cell_table *table;
	bool as_csv; /* the rows go in `csv_data', and `data' stays empty */
};

/* Add `data', `row_count' and `total_rows', as yet with no rows. */
struct row_holder result_table_hold(struct json *object, const struct cell_table *);

/* Give each holder in the result as many rows as the size guard allows, and at least one. */
struct reply result_table_fit(
    struct call *, struct json *result, const struct row_holder *, size_t holder_count);
