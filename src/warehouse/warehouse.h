/* The one router: runs a plan through its database's engine, or else through Superset. */
#pragma once

#include "engine/options.h"
#include "engine/query_result.h"
#include "http/client.h"
#include "loop/fair_queue.h"
#include "query/plan.h"

struct warehouses;

/* Borrows what it is given.  Freeing the arena closes every backend. */
struct warehouses *warehouses_new(struct arena *, struct reactor *, struct http_client *,
    const struct warehouse_options *, struct str secret_key, struct templates *);

/*
 * The result lasts as long as the plan's arena, and its cells' text as long as the task unless the
 * plan is a bulk one.  The cause of a failure is logged.  Superset is also tried after a driver's
 * failure that it might not share.
 */
struct query_result warehouse_run(struct warehouses *, struct task *, const struct plan *);

/* Where plans wait for Superset.  Other requests that make it query a database wait there too. */
struct fair_queue *warehouses_superset_queue(struct warehouses *);

/* The workers that render plans, for SQL that has none. */
struct templates *warehouses_templates(struct warehouses *);

/* Sign in and ask for a constant, to learn whether plans could run. */
struct query_result warehouse_ping(struct warehouses *, struct task *, const struct database *);

/* The statement that would create an index for the plan; NULL if none is missing, or would help. */
const char *warehouse_advise_index(struct warehouses *, struct task *, const struct plan *);
