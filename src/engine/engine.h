/* What runs a plan: a dialect and a driver.  engines.c lists those that facetd queries itself. */
#pragma once

#include "engine/options.h"
#include "engine/query_result.h"
#include "http/client.h"

struct backend_request {
	struct reactor *reactor;
	struct http_client *http;
	const struct warehouse_options *options;
	const struct database *database;
	struct credentials credentials;
	struct str catalog;
};

struct engine {
	const char *name; /* for messages */
	const char *const *schemes; /* of SQLAlchemy's URIs, ended by NULL */
	const struct dialect *dialect; /* if NULL, a statement has its plan and no text */
	const struct error_signs *error_codes;
	bool needs_time_zone; /* the driver works only with time_zone in [superset] */
	bool impersonates; /* it can run a query as the user of the statement's grant */

	/* Make a handle to one database, which belongs to the arena.  No I/O.  On failure: NULL and
	 * `*error'. */
	void *(*open)(struct arena *, const struct backend_request *, const char **error);

	/*
	 * Run a statement read-only, within the task's deadline; `schema' is for bare names. Unless
	 * it is 0, `connect_ms' bounds the wait for the server's first word.
	 */
	struct query_result (*run)(
	    void *handle, struct task *, const struct sql *, struct str schema, int64_t connect_ms);

	/* If set, writes a query whose row, if any, is a CREATE INDEX for the plan; or is false. */
	bool (*index_advice)(struct sql *, const struct plan *);
};

static inline bool
driver_reads_bulk(const struct sql *sql)
{
	return sql->plan != NULL && sql->plan->kind == PLAN_VALUES && sql->plan->values.is_bulk;
}

/* NULL for a list of values. */
static inline const struct select_list *
driver_select_list(const struct sql *sql)
{
	return sql->plan != NULL && sql->plan->kind == PLAN_TABLE ? &sql->plan->table.select : NULL;
}

/* Where the result lives. */
static inline struct arena *
driver_arena(const struct sql *sql, const struct task *task)
{
	return driver_reads_bulk(sql) ? sql->arena : task_arena(task);
}

/* A statement that any engine answers. */
static inline struct sql
driver_ping(struct arena *arena)
{
	struct sql sql = { .text.arena = arena };

	buf_puts(&sql.text, "SELECT 1");
	return sql;
}

/* Ended by NULL. */
extern const struct engine *const engines[];

/* Superset's API, which serves every database, as the plan's user. */
extern const struct engine engine_superset;

/* Both are NULL for a database that only Superset can query. */
const struct engine *engine_of(const struct database *);
const struct dialect *dialect_of(const struct database *);

/* The database's own dialect, or the one whose inspector stands in where that is unknown. */
const struct dialect *dialect_to_inspect(const struct database *);
