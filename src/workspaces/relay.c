#include <inttypes.h>
#include <stdio.h>
#include <stdlib.h>

#include "base/uuid.h"
#include "mcp/server/notify.h"
#include "workspaces/relay.h"
#include "workspaces/tasks.h"

/* Results are pushed.  Only a lost device is polled for, since a dead server notifies nobody. */
#define POLL_MS 1000
#define REDIAL_GRACE_MS 2000
#define TEARDOWN_MS 60000 /* more time for each workspace that is deleted */
#define PURGE_INTERVAL_MS 3600000

/* clang-format off */

#define OF_KEY " organization_id = $1 AND user_id = $2 AND idempotency_key = $3"

/* A command that timed out while nobody waited for it must release its idempotency key. */
static const char earlier_sql[] =
	"WITH lapsed AS (UPDATE commands SET status = 'timeout'"
	"  WHERE" OF_KEY " AND status = 'pending' AND timeout_at <= now() RETURNING id)"
	" SELECT json_build_object('id', id, 'isSame', tool = $4 AND params::jsonb - 'idempotencyKey'"
	"  = $5::jsonb - 'idempotencyKey') FROM commands"
	" WHERE" OF_KEY " AND status IN ('pending', 'running', 'done') AND id NOT IN (TABLE lapsed)";

static const char submit_sql[] =
	"WITH target AS (SELECT id, user_id = $2 AS is_own," SQL_IS_ONLINE " AS is_online FROM devices d"
	"  WHERE organization_id = $1 AND device_id = $6 ORDER BY is_own DESC, is_online DESC LIMIT 1),"
	" made AS (INSERT INTO commands"
	"  (id, organization_id, user_id, device, idempotency_key, tool, params, task, timeout_at)"
	"  SELECT $7, $1, $2, id, $3, $4, $5, $8, now() + $9 * interval '1 second'"
	"  FROM target WHERE is_own AND is_online ON CONFLICT DO NOTHING RETURNING id)"
	" SELECT json_build_object('isOwn', is_own, 'isOnline', is_online, 'id', (TABLE made))"
	" FROM target";

static const char poll_sql[] =
	"SELECT json_build_object('status', c.status, 'outcome', c.outcome, 'progress', c.progress,"
	"  'isOnline'," SQL_IS_ONLINE ")"
	" FROM commands c JOIN devices d ON d.id = c.device WHERE c.id = $1";

static const char give_up_sql[] =
	"UPDATE commands SET status = $2 WHERE id = $1 AND status = 'pending' RETURNING 0";

static const char cancel_sql[] =
	"UPDATE commands SET is_unwanted = true,"
	"  status = CASE status WHEN 'pending' THEN 'cancelled' ELSE status END"
	" WHERE id = $1 AND status IN ('pending', 'running')";

static const char purge_sql[] = "DELETE FROM commands WHERE created_at < now() - $1::interval";

/* clang-format on */

struct relay_wait {
	struct ws_call *call;
	const struct json *args;
	const char *device, *key, *id;
	int64_t timeout_ms; /* for the device to claim the command */
	int64_t longest_ms; /* for its result */
	int64_t began, offline_since;
};

struct relay_cancellation {
	struct ws_service *service;
	char id[UUID_SIZE];
};

static void
cancel(struct task *task, void *arg)
{
	struct relay_cancellation *c = arg;

	task_set_deadline(task, clock_ms() + CALL_TIMEOUT_MS);
	store_write(store_new(c->service->pool, task), STATEMENT(cancel_sql, c->id));
	free(c);
}

/* A cancelled task can wait for nothing, so a new task tells the database. */
static void
cancel_later(const struct relay_wait *w)
{
	struct relay_cancellation *c = xcalloc(1, sizeof(*c));

	c->service = w->call->service;
	snprintf(c->id, sizeof(c->id), "%s", w->id);
	task_spawn(c->service->reactor, cancel, c);
}

static const struct json *
fail_unknown(const struct relay_wait *w, const char *error)
{
	if (!w->call->tool->writes)
		return fail(w->call->failure, "outcome_unknown", "%s; try again", error);
	return fail(w->call->failure, "outcome_unknown",
	    "%s. It may still finish, and will not run twice. For its result, repeat the call with"
	    " idempotencyKey \"%s\"",
	    error, w->key);
}

static const struct json *
stop_waiting(const struct relay_wait *w, const char *error)
{
	if (task_is_cancelled(w->call->request->task))
		cancel_later(w);
	return fail_unknown(w, error);
}

/* Sets the ID, if a command has the key. */
static bool
find_earlier(struct relay_wait *w, const char *params)
{
	struct ws_call *call = w->call;
	const struct json *found = store_write(call->store,
	    STATEMENT(
		earlier_sql, call->organization, call->user, w->key, call->tool->name, params));

	if (json_is_false(json_get(found, "isSame")))
		return fail(call->failure, "key_reused",
		    "The idempotencyKey was already used for another call");
	w->id = json_get_cstr(found, "id");
	return found != NULL;
}

/* Sets the ID, unless another call has just taken the key. */
static bool
submit(struct relay_wait *w, const char *params)
{
	struct ws_call *call = w->call;
	const char *id = uuid_random(call->arena);
	const struct json *task_id = json_get(w->args, "taskId"), *task = NULL, *made;

	if (task_id != NULL && (task = task_read(call, task_id)) == NULL)
		return false;
	if (w->key == NULL)
		w->key = id;
	made = store_write(call->store,
	    STATEMENT(submit_sql, call->organization, call->user, w->key, call->tool->name, params,
		w->device, id, json_text(call->arena, task).ptr,
		arena_printf(call->arena, "%" PRId64, w->timeout_ms / 1000)));
	if (made == NULL && str_is(str_from(call->failure->code), "outcome_unknown")) {
		w->id = id;
		return stop_waiting(w, "The database did not confirm the command");
	}
	if (made == NULL)
		return false;
	if (!json_is_true(json_get(made, "isOnline")))
		return fail(call->failure, "device_offline", "Device %s is not online", w->device);
	if (!json_is_true(json_get(made, "isOwn")))
		return fail(call->failure, "forbidden", "Device %s is not yours", w->device);
	w->id = json_get_cstr(made, "id");
	return true;
}

static const struct json *
result_of(const struct relay_wait *w, const struct json *outcome)
{
	const struct json *error = json_get(outcome, "error");

	if (error == NULL)
		return json_get(outcome, "result");
	return fail(
	    w->call->failure, json_get_cstr(error, "code"), "%s", json_get_cstr(error, "text"));
}

static const char *
timed_out(const struct relay_wait *w, int64_t ms)
{
	return arena_printf(w->call->arena, "Command timed out after %" PRId64 "ms", ms);
}

static bool
has_left(struct relay_wait *w, const struct json *state)
{
	if (!json_is_false(json_get(state, "isOnline")))
		w->offline_since = CLOCK_NEVER;
	else if (w->offline_since == CLOCK_NEVER)
		w->offline_since = clock_ms();
	return clock_ms() - REDIAL_GRACE_MS >= w->offline_since;
}

/* False if the device has claimed it after all. */
static bool
give_up(const struct relay_wait *w, const char *status)
{
	return !json_is_nothing(store_write(w->call->store, STATEMENT(give_up_sql, w->id, status)));
}

/* True once the wait is over, with `*result' or else the failure set.  `state' may be NULL. */
static bool
conclude(struct relay_wait *w, const struct json *state, const struct json **result)
{
	struct ws_failure *failure = w->call->failure;
	const struct json *status = json_get(state, "status");
	bool is_pending = json_is_text(status, "pending"), is_gone = has_left(w, state);
	int64_t waited = clock_ms() - w->began;

	if (json_is_text(status, "done"))
		*result = result_of(w, json_get(state, "outcome"));
	else if (json_is(state, JSON_NULL))
		fail(failure, "outcome_unknown", "Device %s was removed while it had the command",
		    w->device);
	else if (json_is_text(status, "cancelled"))
		fail(failure, "cancelled", "The command was cancelled, and did not run");
	else if (json_is_text(status, "timeout") ||
	    (is_pending && waited >= w->timeout_ms && give_up(w, "timeout")))
		fail(failure, "timeout", "%s, and did not run", timed_out(w, w->timeout_ms));
	else if (is_pending && is_gone && give_up(w, "cancelled"))
		fail(failure, "device_offline", "Device %s is not online; the command did not run",
		    w->device);
	else if (is_gone)
		fail_unknown(w, "The device went offline while running the command");
	else if (waited >= w->longest_ms)
		fail_unknown(w, timed_out(w, w->longest_ms));
	else
		return false;
	return true;
}

static const struct json *
await_outcome(struct relay_wait *w)
{
	struct ws_call *call = w->call;
	struct task *task = call->request->task;
	struct ws_watch *watch = dispatcher_watch(&call->service->dispatcher, task, w->id);
	const struct json *result = NULL;

	w->began = clock_ms();
	task_set_deadline(task, w->began + w->longest_ms + CALL_TIMEOUT_MS);
	do {
		const struct json *state = store_ask(call->store, STATEMENT(poll_sql, w->id));
		const struct json *progress = json_get(state, "progress");

		if (!json_is_nothing(progress))
			mcp_progress(call->request, (double)json_int_or(json_at(progress, 0), 0),
			    (double)json_int_or(json_at(progress, 1), 0), NULL);
		if (conclude(w, state, &result))
			return result;
	} while (watch_wait(watch, clock_ms() + POLL_MS));
	return stop_waiting(w, "The wait for the command was cut short");
}

static const struct json *
submit_and_await(struct relay_wait *w)
{
	struct ws_call *call = w->call;
	const char *params = json_text(call->arena, w->args).ptr;

	while (w->id == NULL)
		if ((w->key != NULL && !find_earlier(w, params)) ||
		    (w->id == NULL && !submit(w, params)))
			return NULL;
	mcp_call_note(call->request, "command", json_string(call->arena, str_from(w->id)));
	return await_outcome(w);
}

const struct json *
relay(struct ws_call *call, const struct json *args)
{
	struct ws_service *service = call->service;
	int64_t timeout_ms = service->settings->command_timeout * 1000;
	int64_t teardowns = (int64_t)json_count(json_get(args, "workspaceIds"));
	struct relay_wait w = { .call = call,
		.args = args,
		.device = json_get_cstr(args, "deviceId"),
		.key = json_get_cstr(args, "idempotencyKey"),
		.timeout_ms = timeout_ms,
		.longest_ms = timeout_ms + teardowns * TEARDOWN_MS,
		.offline_since = CLOCK_NEVER };
	const struct json *result;

	if (service->is_stopping)
		return fail(call->failure, "busy", "The server is stopping; try again");
	service->relays++;
	result = submit_and_await(&w);
	service->relays--;
	return result;
}

static void
purge(struct task *task, void *arg)
{
	struct ws_service *service = arg;

	task_set_deadline(task, clock_ms() + PURGE_INTERVAL_MS);
	store_write(store_new(service->pool, task), STATEMENT(purge_sql, "1 day"));
	task_set_deadline(task, CLOCK_NEVER);
	if (task_sleep(task, PURGE_INTERVAL_MS))
		relay_start_purging(service);
}

void
relay_start_purging(struct ws_service *service)
{
	task_spawn(service->reactor, purge, service);
}
