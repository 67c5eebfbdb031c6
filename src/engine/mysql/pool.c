#include <poll.h>

#include "base/metrics.h"
#include "engine/mysql/pool.h"

/* A server checks a password, and reads global privileges, only as a session starts. */
#define LIFETIME_MS 60000

struct mysql_pool {
	const struct mysql_login *login;
	TAILQ_HEAD(, mysql_conn) idle; /* the most recently used first */
	struct event *sweep;
};

static struct metric_family open_now = { .name = "facetd_mysql_connections",
	.help = "Open connections to MySQL and MariaDB.",
	.kind = METRIC_GAUGE };

static struct metric_family attempts = { .name = "facetd_mysql_connects_total",
	.help = "Attempts to connect to MySQL and MariaDB.",
	.kind = METRIC_COUNTER,
	.labels = { "outcome" } };

static void
close_conn(struct mysql_conn *conn)
{
	metric_add(&open_now, -1, STR_NONE, STR_NONE);
	mysql_conn_close(conn);
}

static void
close_expired(struct mysql_pool *pool, int64_t when)
{
	for (struct mysql_conn *conn = TAILQ_FIRST(&pool->idle), *next; conn != NULL; conn = next) {
		next = TAILQ_NEXT(conn, entry);
		if (conn->expires_at <= when) {
			TAILQ_REMOVE(&pool->idle, conn, entry);
			close_conn(conn);
		}
	}
}

static void
on_sweep(evutil_socket_t fd UNUSED, short what UNUSED, void *pool)
{
	close_expired(pool, clock_ms());
}

static void
close_pool(void *arg)
{
	struct mysql_pool *pool = arg;

	close_expired(pool, CLOCK_NEVER);
	event_free(pool->sweep);
}

struct mysql_pool *
mysql_pool_new(struct arena *arena, struct reactor *reactor, const struct mysql_login *login)
{
	struct mysql_pool *pool = ARENA_NEW(arena, struct mysql_pool);

	pool->login = login;
	TAILQ_INIT(&pool->idle);
	pool->sweep = must(event_new(reactor->base, -1, EV_PERSIST, on_sweep, pool));
	event_add(pool->sweep, TIMEOUT(LIFETIME_MS / 2));
	arena_defer(arena, close_pool, pool);
	return pool;
}

/* Unasked input means that the server is closing.  A session cannot go back to no database. */
static bool
is_usable(struct mysql_conn *conn, const char *database)
{
	struct pollfd input = { .fd = mysql_get_socket(conn->io.handle), .events = POLLIN };

	return clock_ms() < conn->expires_at && (database != NULL || conn->database == NULL) &&
	    mysql_io_finish_reset(&conn->io) && poll(&input, 1, 0) == 0;
}

static struct mysql_conn *
take_idle(struct mysql_pool *pool, struct task *task, const char *database)
{
	struct mysql_conn *conn;

	while ((conn = TAILQ_FIRST(&pool->idle)) != NULL) {
		TAILQ_REMOVE(&pool->idle, conn, entry);
		conn->io.task = task;
		if (is_usable(conn, database))
			break;
		close_conn(conn);
	}
	return conn;
}

struct mysql_conn *
mysql_pool_acquire(struct mysql_pool *pool, struct task *task, struct str schema,
    int64_t connect_ms, struct error *error)
{
	const char *database =
	    schema.len > 0 ? arena_cstr(task_arena(task), schema) : pool->login->database;
	struct mysql_conn *conn;

	if (task_is_interrupted(task)) {
		*error = (struct error){ ERROR_INTERRUPTED, .for_log = "the call has ended" };
		return NULL;
	}
	if ((conn = take_idle(pool, task, database)) == NULL) {
		conn = mysql_conn_open(task, pool->login, database, connect_ms, error);
		metric_count(&attempts, conn != NULL ? "ok" : "failed", NULL);
		if (conn == NULL)
			return NULL;
		metric_add(&open_now, 1, STR_NONE, STR_NONE);
		conn->expires_at = clock_ms() + LIFETIME_MS;
	}
	if (mysql_conn_prepare(conn, task, database))
		return conn;
	*error = mysql_conn_error(conn);
	close_conn(conn);
	return NULL;
}

void
mysql_pool_release(struct mysql_pool *pool, struct mysql_conn *conn, bool is_reusable)
{
	conn->io.task = NULL;
	if (is_reusable && conn->can_reset)
		TAILQ_INSERT_HEAD(&pool->idle, conn, entry);
	else
		close_conn(conn);
}
