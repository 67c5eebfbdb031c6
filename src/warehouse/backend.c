#include <stdio.h>
#include <sys/param.h>

#include "warehouse/backend.h"

/* How long a call tries to connect, if Superset can stand in. */
#define CONNECT_MIN_MS 300
#define CONNECT_MAX_MS 2000

/* A failure that comes sooner is cheap enough for each call to meet by itself. */
#define SLOW_FAILURE_MS 250

#define PROBE_PAUSE_MS 1000
#define PROBE_TIMEOUT_MS 60000
#define UNWANTED_AFTER_MS 300000

static bool
is_slow_outage(const struct query_result *result, int64_t began)
{
	return result->driver_error == ERROR_UNREACHABLE && clock_ms() - began >= SLOW_FAILURE_MS;
}

static bool
is_still_down(const struct backend *backend, struct task *task)
{
	struct sql sql = driver_ping(task_arena(task));
	int64_t began = clock_ms();
	struct query_result result;

	task_set_deadline(task, began + PROBE_TIMEOUT_MS);
	result = backend->engine->run(backend->handle, task, &sql, STR_NONE, 0);
	return error_ends_call(result.error.code) || is_slow_outage(&result, began);
}

/* Each attempt is a new task, so that no arena grows with the outage. */
static void
probe(struct task *task, void *arg)
{
	struct backend *backend = arg;
	bool goes_on = task_sleep(task, PROBE_PAUSE_MS) && is_still_down(backend, task) &&
	    !task_is_cancelled(task) && clock_ms() - backend->last_wanted < UNWANTED_AFTER_MS;

	backend->probe = goes_on ? task_spawn(task_reactor(task), probe, backend) : NULL;
	if (backend->is_closed)
		arena_free(backend->arena);
}

struct query_result
backend_run(struct backend *backend, struct task *task, const struct sql *sql, struct str schema,
    bool has_fallback)
{
	int64_t began = clock_ms();
	int64_t connect_ms =
	    MAX(MIN((task_deadline(task) - began) / 3, CONNECT_MAX_MS), CONNECT_MIN_MS);
	struct query_result result;

	if (!has_fallback)
		return backend->engine->run(backend->handle, task, sql, schema, 0);
	backend->last_wanted = began;
	if (backend->probe != NULL)
		return query_error(
		    ERROR_UNREACHABLE, arena_strdup(driver_arena(sql, task), backend->outage));
	result = backend->engine->run(backend->handle, task, sql, schema, connect_ms);
	if (backend->probe == NULL && is_slow_outage(&result, began)) {
		snprintf(backend->outage, sizeof(backend->outage), "%s", result.error.for_log);
		backend->probe = task_spawn(task_reactor(task), probe, backend);
	}
	return result;
}

void
backend_close(struct backend *backend)
{
	backend->is_closed = true;
	if (backend->probe != NULL)
		task_cancel(backend->probe);
	else
		arena_free(backend->arena);
}
