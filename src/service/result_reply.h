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
const struct json *result_table_describe(
    struct arena *, const struct query_result *, size_t *nulls);

/* `performance' and `cache_status'. */
void result_table_put_performance(struct json *result, const struct call *);

/* Set `data' to at most `count' rows, and `row_count' and `total_rows' to suit. */
void result_table_put_rows(struct json *result, const struct query_result *, size_t count);

/*
 * The result with as many rows as the size guard allows, and at least one.  `fill' puts
 * at most `count' rows of each query into a copy of it; the longest has `total'.
 */
struct reply result_table_fit(struct call *, const struct json *result, size_t total,
    void (*fill)(struct json *copy, size_t count, const void *arg), const void *arg);
