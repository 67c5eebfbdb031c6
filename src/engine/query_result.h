/* What came of a plan, in the same terms for every engine. */
#pragma once

#include "engine/classify.h"
#include "query/cell_table.h"
#include "query/sql.h"

/* No reply could carry a longer value, so it stays in the warehouse. */
#define CELL_MAX_BYTES 20480

/* The most that a table may weigh, with each cell at its text and CELL_OVERHEAD. */
#define TABLE_MAX_BYTES ((size_t)16 * 1024 * 1024)
#define CELL_OVERHEAD 32

#define QUERY_UNSOUND "its template reads the filters on the column that is probed"

struct query_result {
	struct error error;
	enum error_code driver_error; /* stays when `error' turns into busy, or needs Superset */
	struct cell *cells; /* from a driver, a table's come row after row */
	size_t count;
	struct cell_table table; /* from warehouse_run(), for a table plan */
	bool names_column; /* the error's for_caller may, and a restricted user must not see that */
	bool is_at_limit; /* the table may have more rows */
	bool cut; /* matching rows may be missing, or the table is over TABLE_MAX_BYTES */
	bool remote; /* Superset ran the query */
	int http_status; /* of Superset's error, if it sent one */
	const struct sql *sql; /* for the operator; may be NULL */
	struct str statement; /* for a plan that wants it, beside ERROR_NOT_RUN */
};

static inline struct query_result
query_error(enum error_code code, const char *for_log)
{
	return (struct query_result){ .error = { code, .for_log = for_log } };
}

static inline struct query_result
query_statement(struct str statement)
{
	return (struct query_result){ .error.code = ERROR_NOT_RUN, .statement = statement };
}

static inline struct query_result
query_refused(const char *for_caller)
{
	return (
	    struct query_result){ .error = { ERROR_INVALID, for_caller, .for_log = for_caller } };
}

/* If Superset cannot be reached or may not be asked, the failure of facetd's own driver stands. */
static inline bool
driver_error_stands(enum error_code driver_error, const struct query_result *remote)
{
	return driver_error != ERROR_NONE &&
	    (remote->error.code == ERROR_SUPERSET_UNREACHED || remote->error.code == ERROR_INVALID);
}
