/* Validate one of Superset's query objects, and run it as the caller. */
#pragma once

#include "service/call.h"

/*
 * Close the snapshot first.  Unless it is a stored chart's, the query is taken to be the caller's,
 * so SQL in it that could read beyond its row is refused.
 */
struct query_result result_table_run(
    struct call *, const struct grant *, const struct json *query_object, struct query_origin);

#define RESULT_AT_LIMIT "The row limit was reached; there may be more rows."
