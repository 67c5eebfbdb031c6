/* A caller's statement, run by Superset's SQL Lab as that user. */
#pragma once

#include "service/call.h"

struct sql_lab_query {
	const struct database *database;
	struct str sql; /* that statement_judge() has passed, after sql_access_database() */
	struct str schema,
	    catalog; /* that tables_check_place() has passed; STR_NONE for the defaults */
	size_t limit; /* of rows; a smaller LIMIT in the SQL holds */
	int64_t timeout_s; /* the call's own deadline binds too */
	bool may_write;
};

struct sql_lab_result {
	struct reply failure; /* if it is an error, nothing else is set */
	struct cell_table table; /* without rows, Superset 4.1 names no columns either */
	const struct json *columns; /* Superset's: {column_name, type, type_generic, is_dttm} */
	struct str executed_sql;
	bool is_cut; /* the query has more rows */
};

/* Whether `url' is set, and the user's roles let them run a query and stop it. */
bool sql_lab_is_usable(const struct call *);

/* It waits, so the snapshot ends.  If the wait is cut short, Superset is told to stop the query. */
struct sql_lab_result sql_lab_run(struct call *, const struct sql_lab_query *);
