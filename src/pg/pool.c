/* A task first takes a slot, and with it gets an idle connection or opens a new one. */
#include <stdlib.h>
#include <string.h>

#include "base/metrics.h"
#include "pg/connect.h"
#include "pg/pool.h"

#define DEFAULT_LIFETIME_MS 60000

/* A connection that is taken again this soon ends its transaction in the next round trip. */
#define LEFT_OPEN_MS 20

/* After a failure, callers share its cause for this long instead of reconnecting. */
#define RETRY_PAUSE_MS 200

struct pg_pool {
	struct reactor *reactor;
	const char *name;
	const struct pg_login *login;
	struct fair_queue queue;
	TAILQ_HEAD(conn_list, pg_conn) idle; /* the most recently used first */
	struct event *sweep, *roll_back;
	int64_t lifetime_ms, retry_at;
	char *last_failure;
};

static struct metric_family open_now = { .name = "facetd_postgres_connections",
	.help = "Open connections to PostgreSQL.",
	.kind = METRIC_GAUGE,
	.labels = { "pool" } };

static struct metric_family attempts = { .name = "facetd_postgres_connects_total",
	.help = "Attempts to connect to PostgreSQL.",
	.kind = METRIC_COUNTER,
	.labels = { "pool", "outcome" } };

static void
conn_close(struct pg_conn *conn)
{
	metric_add(&open_now, -1, str_from(conn->pool->name), STR_NONE);
	if (conn->idle)
		TAILQ_REMOVE(&conn->pool->idle, conn, entry);
	event_free(conn->readable);
	PQfinish(conn->pg);
	arena_free(conn->arena);
}

static bool
start_rollback(struct pg_conn *conn)
{
	conn->left_open = false;
	conn->rolling_back = true;
	return pg_send_statements(conn->pg, WORDS("ROLLBACK"));
}

/* The event stays added between queries, which saves two system calls on each. */
static void
on_readable(evutil_socket_t fd UNUSED, short what UNUSED, void *arg)
{
	struct pg_conn *conn = arg;

	if (conn->reader != NULL)
		task_wake(conn->reader);
	else if (!conn->idle)
		event_del(conn->readable);
	else if (!conn->rolling_back || !pg_discard_results(conn->pg, &conn->rolling_back))
		conn_close(conn); /* unasked input means that the server is closing */
}

static void
close_expired(struct pg_pool *pool, int64_t when)
{
	for (struct pg_conn *conn = TAILQ_FIRST(&pool->idle), *next; conn != NULL; conn = next) {
		next = TAILQ_NEXT(conn, entry);
		if (conn->expires_at <= when)
			conn_close(conn);
	}
}

static void
on_sweep(evutil_socket_t fd UNUSED, short what UNUSED, void *pool)
{
	close_expired(pool, clock_ms());
}

static void
on_roll_back(evutil_socket_t fd UNUSED, short what UNUSED, void *arg)
{
	const struct pg_pool *pool = arg;

	for (struct pg_conn *conn = TAILQ_FIRST(&pool->idle), *next; conn != NULL; conn = next) {
		next = TAILQ_NEXT(conn, entry);
		if (conn->left_open && !start_rollback(conn))
			conn_close(conn);
	}
}

void
pg_pool_set_lifetime(struct pg_pool *pool, int64_t ms)
{
	pool->lifetime_ms = ms;
	event_add(pool->sweep, TIMEOUT(ms / 2));
}

static void
close_pool(void *arg)
{
	struct pg_pool *pool = arg;

	close_expired(pool, CLOCK_NEVER);
	event_free(pool->sweep);
	event_free(pool->roll_back);
	free(pool->last_failure);
}

struct pg_pool *
pg_pool_new(struct arena *arena, struct reactor *reactor, const char *name,
    const struct pg_login *login, struct fair_queue_limits limits)
{
	struct pg_pool *pool = ARENA_NEW(arena, struct pg_pool);

	pool->reactor = reactor;
	pool->name = name;
	pool->login = login;
	fair_queue_init(&pool->queue, limits);
	TAILQ_INIT(&pool->idle);
	pool->sweep = must(event_new(reactor->base, -1, EV_PERSIST, on_sweep, pool));
	pg_pool_set_lifetime(pool, DEFAULT_LIFETIME_MS);
	pool->roll_back = must(evtimer_new(reactor->base, on_roll_back, pool));
	arena_defer(arena, close_pool, pool);
	return pool;
}

static struct pg_conn *
conn_open(struct pg_pool *pool, struct task *task, const char **error)
{
	int64_t began = clock_ms();
	struct pg_conn *conn;
	PGconn *pg;

	if (began < pool->retry_at) {
		*error = arena_strdup(task_arena(task), pool->last_failure);
		return NULL;
	}
	pg = pg_connect(task, pool->login, error);
	metric_count(&attempts, pool->name, pg != NULL ? "ok" : "failed");
	if (pg == NULL) {
		if (!task_is_interrupted(task)) {
			free(pool->last_failure);
			pool->last_failure = must(strdup(*error));
			pool->retry_at = clock_ms() + RETRY_PAUSE_MS;
		}
		return NULL;
	}
	metric_add(&open_now, 1, str_from(pool->name), STR_NONE);
	conn = ARENA_NEW_OWNER(struct pg_conn);
	conn->pg = pg;
	conn->pool = pool;
	conn->expires_at = began + pool->lifetime_ms;
	conn->readable = must(
	    event_new(pool->reactor->base, PQsocket(pg), EV_READ | EV_PERSIST, on_readable, conn));
	return conn;
}

static struct pg_conn *
best_idle(const struct pg_pool *pool)
{
	struct pg_conn *conn;

	TAILQ_FOREACH (conn, &pool->idle, entry)
		/* NOLINTNEXTLINE(clang-analyzer-unix.Malloc): a closed one has left the list */
		if (!conn->rolling_back)
			return conn;
	return TAILQ_FIRST(&pool->idle);
}

/* Left running, the timer would end the next transaction early, in a round trip of its own. */
static void
stop_needless_roll_back(const struct pg_pool *pool)
{
	const struct pg_conn *conn;

	TAILQ_FOREACH (conn, &pool->idle, entry)
		/* NOLINTNEXTLINE(clang-analyzer-unix.Malloc): a closed one has left the list */
		if (conn->left_open)
			return;
	evtimer_del(pool->roll_back);
}

/* NULL if there is none, or the task is interrupted. */
static struct pg_conn *
take_idle(struct pg_pool *pool, struct task *task)
{
	struct pg_conn *conn;

	while (!task_is_interrupted(task) && (conn = best_idle(pool)) != NULL) {
		bool is_usable = clock_ms() < conn->expires_at;

		TAILQ_REMOVE(&pool->idle, conn, entry);
		conn->idle = false;
		if (conn->left_open)
			stop_needless_roll_back(pool);
		while (is_usable && conn->rolling_back)
			is_usable = pg_conn_wait_readable(conn, task) &&
			    pg_discard_results(conn->pg, &conn->rolling_back);
		if (is_usable)
			return conn;
		conn_close(conn);
	}
	return NULL;
}

enum error_code
pg_pool_acquire(struct pg_pool *pool, struct task *task, struct str user, enum job_kind kind,
    struct pg_conn **conn, const char **error)
{
	struct user_queue *user_queue = fair_queue_enter(&pool->queue, task, user, kind);

	*error = "no connection came free";
	if (user_queue == NULL)
		return task_is_interrupted(task) ? ERROR_INTERRUPTED : ERROR_BUSY;
	if ((*conn = take_idle(pool, task)) == NULL && !task_is_interrupted(task))
		*conn = conn_open(pool, task, error);
	if (*conn != NULL) {
		(*conn)->user_queue = user_queue;
		return ERROR_NONE;
	}
	fair_queue_leave(&pool->queue, user_queue);
	return task_is_interrupted(task) ? ERROR_INTERRUPTED : ERROR_UNREACHABLE;
}

/* Behind a pooler, an open transaction would keep a server process from others. */
static bool
end_transaction(struct pg_conn *conn)
{
	if (PQtransactionStatus(conn->pg) == PQTRANS_IDLE)
		return true;
	if (!conn->direct)
		return start_rollback(conn);
	conn->left_open = true;
	if (!evtimer_pending(conn->pool->roll_back, NULL))
		evtimer_add(conn->pool->roll_back, TIMEOUT(LEFT_OPEN_MS));
	return true;
}

void
pg_pool_release(struct pg_conn *conn, bool reusable)
{
	struct pg_pool *pool = conn->pool;
	struct user_queue *user_queue = conn->user_queue;

	if (reusable && end_transaction(conn)) {
		conn->reused = true;
		conn->idle = true;
		TAILQ_INSERT_HEAD(&pool->idle, conn, entry);
		event_add(conn->readable, NULL);
	} else {
		conn_close(conn);
	}
	fair_queue_leave(&pool->queue, user_queue);
}

bool
pg_conn_wait_readable(struct pg_conn *conn, struct task *task)
{
	enum task_wait outcome;

	event_add(conn->readable, NULL);
	conn->reader = task;
	outcome = task_park(task, CLOCK_NEVER);
	conn->reader = NULL;
	return outcome == TASK_READY;
}
