/* What the tools that return rows have in common. */
#pragma once

#include "service/result_table.h"

/* reply_typed_error(), as a `make_error' for result_table_failure(). */
struct reply result_plain_error(struct call *, const char *type, const char *message);

/* For a query that has no rows. */
struct reply result_table_failure(struct call *, const struct error *,
    struct reply (*make_error)(struct call *, const char *type, const char *message));

/* Each column's name, type and counts.  `*nulls' gains the number of cells that are null. */
const struct json *result_table_describe(struct arena *, const struct cell_table *, size_t *nulls);

void result_put_performance(struct json *result, const struct call *, const char *cache_status);

/* `performance' and `cache_status'. */
void result_table_put_performance(struct json *result, const struct call *);

/* A reply, or an object in one, that receives a table's rows. */
struct row_target {
	struct json *object;
	const struct cell_table *table;
	bool as_csv; /* the rows go in `csv_data', and `data' stays empty */
};

/* Add an empty `data', and the counts; result_table_fit() fills them in. */
struct row_target result_table_add_target(struct json *object, const struct cell_table *);

/* Give each target in the result as many rows as the size guard allows, and at least one. */
struct reply result_table_fit(
    struct call *, struct json *result, const struct row_target *, size_t target_count);
