/* What the tools that return rows have in common. */
#pragma once

#include "service/result_table.h"

/* reply_typed_error(), as a `make_error' for result_table_failure(). */
struct reply result_plain_error(struct call *, const char *type, const char *message);

/* For a query that has no rows. */
struct reply result_table_failure(struct call *, const struct error *,
    struct reply (*make_error)(struct call *, const char *type, const char *message));

/*
 * Each column's name, type and counts, but for columns that could never fit in a reply.
 * Empty in a compact call.
 */
const struct json *result_table_describe(struct call *, const struct cell_table *);

size_t result_table_count_nulls(const struct cell_table *);

void result_put_performance(struct json *result, const struct call *, const char *cache_status);

/* `performance' and `cache_status'. */
void result_table_put_performance(struct json *result, const struct call *);

/* A reply, or an object in one, that receives a table's rows. */
struct row_target {
	struct json *object;
	const struct cell_table *table;
	bool as_csv; /* the rows go in `csv_data', and `data' stays empty */

	/* For the compact form. */
	bool is_counted; /* it gets `row_count' */
	bool keeps_last; /* the caller may set it, to leave out the first rows instead */
	const char *key; /* of the rows */
	const bool *is_date; /* for each column: all its times are at midnight */
	size_t most; /* the caller may lower it, to send only the first rows */
	size_t reserved; /* bytes that the caller will add after result_table_fit() */

	size_t shown; /* the rows that result_table_fit() gave it */
};

/* Add an empty `data', and the counts; result_table_fit() fills them in. */
struct row_target result_table_add_target(struct json *object, const struct cell_table *);

/*
 * The compact form: add the names as `columns', and an empty list under `key', which is borrowed.
 * result_table_fit() puts an array there for each row, with exact numbers and ISO times, and sets
 * `truncated' to true if it leaves rows out.  Any counts are the caller's to add.
 */
struct row_target result_table_add_compact(
    struct json *object, const char *key, const struct cell_table *);

/*
 * Give each target in the result as many rows as the size guard allows, and at least one.  To make
 * room, it cuts long lists in the filters that the result reports, and then the last columns.
 * Compact targets share the room by bytes, so long rows in one take nothing from the others.  In
 * a compact call it first makes the usual targets compact.
 */
struct reply result_table_fit(
    struct call *, struct json *result, struct row_target *, size_t target_count);
