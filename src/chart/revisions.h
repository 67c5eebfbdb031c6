/* Where a release after 4.1 would give other numbers than the queries that the types build. */
#pragma once

#include "query/cell_table.h"
#include "superset/store/release.h"

/*
 * Built or saved queries, as the release's page sends them; or NULL, with why facetd cannot tell.
 * If `queries' is NULL, so is the result, and `*error' stays.
 */
struct json *chart_revise(struct arena *, const struct release *, const struct json *form_data,
    const struct json *queries, const char **error);

/*
 * From 6.0 on, Superset may divide a table's percent metrics by the result of another of the
 * chart's queries.  This is that query's position, or 0 if there is none.
 */
size_t chart_totals_query(const struct release *, const struct json *queries);

/* Whether the query's shares, which are of the sum of its rows, are also those of `totals'. */
bool chart_shares_fit(
    const struct json *query, const struct cell_table *rows, const struct cell_table *totals);
