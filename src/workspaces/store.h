/*
 * One task's access to the database.  Each statement gives one JSON value: null if it has no row,
 * and NULL, with the failure set, if it fails.  A connection is held only inside a transaction.
 */
#pragma once

#include "base/json.h"
#include "pg/session.h"
#include "workspaces/failure.h"

#define STORE_SCHEMA "facet_workspaces"

#define STATEMENT PG_PREPARED

#define SQL_TIME(column) \
	" to_char(" column " AT TIME ZONE 'UTC', 'YYYY-MM-DD\"T\"HH24:MI:SS.MS\"Z\"')"

struct ws_store {
	struct pg_session session; /* its arena holds the values */
	struct ws_failure failure;
	bool in_transaction;
};

/* It belongs to the task, whose end rolls back what was not committed. */
struct ws_store *store_new(struct pg_pool *, struct task *);

/* Outside a transaction the statement may be sent twice, so it must not write. */
const struct json *store_ask(struct ws_store *, struct pg_statement);

/* As store_ask(), but fails with this code and text if there is no row. */
const struct json *store_require(
    struct ws_store *, struct pg_statement, const char *code, const char *text);

/* Begin a transaction with this statement. */
const struct json *store_begin(struct ws_store *, struct pg_statement);
bool store_commit(struct ws_store *);

/* A transaction of one statement. */
const struct json *store_write(struct ws_store *, struct pg_statement);

/* Parameters: strings as an array, and a LIKE pattern for folded text.  NULL if absent. */
const char *store_array(struct arena *, const struct json *strings);
const char *store_pattern(struct arena *, const struct json *substring);
