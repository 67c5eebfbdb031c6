#include <inttypes.h>
#include <stdlib.h>

#include "base/log.h"
#include "base/uuid.h"
#include "http/fields.h"
#include "workspaces/event_streams.h"
#include "workspaces/keys.h"
#include "workspaces/protocol.h"

#define QUOTE(number) #number
#define TEXT_OF(number) QUOTE(number)

/* clang-format off */

static const char device_sql[] =
	"SELECT to_json(id) FROM devices JOIN colleagues USING (organization_id, user_id) WHERE hash = $1";

/* Commands that an earlier run of the device claimed will never be reported, so fail them. */
static const char open_sql[] =
	"WITH orphans AS (UPDATE commands SET status = 'done', outcome = json_build_object('error',"
	"  json_build_object('code', 'interrupted', 'text', 'The device stopped while running the"
	" command. It may have done some or all of it, and will not run it again'))"
	"  WHERE device = $1 AND status = 'running' AND run <> $4)"
	" UPDATE devices SET line = $2, served_by = $3, last_seen_at = now() WHERE id = $1";

static const char close_sql[] =
	"UPDATE devices SET line = NULL, last_seen_at = now() WHERE id = $1 AND line = $2";

static const char work_sql[] =
	"SELECT json_build_object("
	"  'pending', ARRAY(SELECT id FROM commands WHERE device = $1 AND status = 'pending'"
	"   AND timeout_at > now() ORDER BY created_at LIMIT " TEXT_OF(DEVICE_MAX_JOBS) "),"
	"  'unwanted', ARRAY(SELECT id FROM commands WHERE device = $1 AND status = 'running' AND is_unwanted))"
	" FROM devices WHERE id = $1 AND line = $2";

#define OF_CLAIM " WHERE device = $1 AND id = $2 AND status = 'running' AND claim = $3"

static const char claim_sql[] =
	"UPDATE commands SET status = 'running', claim = $3, run = $4, executed_at = now()"
	" WHERE device = $1 AND id = $2 AND timeout_at > clock_timestamp()"
	"  AND (status = 'pending' OR status = 'running' AND claim = $3 AND NOT is_unwanted)"
	" RETURNING json_build_object('tool', tool, 'params', params, 'task', task)";

static const char progress_sql[] = "UPDATE commands SET progress = $4" OF_CLAIM;

static const char lapse_sql[] = "UPDATE commands SET status = $4" OF_CLAIM;

/* The notification sends the device the commands that it had no room for. */
static const char outcome_sql[] =
	"UPDATE commands SET status = 'done', outcome = $4" OF_CLAIM
	" RETURNING (SELECT pg_notify('" DISPATCHER_CHANNEL "', $1::text) FROM commands"
	"  WHERE device = $1 AND status = 'pending' LIMIT 1)";

/* clang-format on */

/* One request of a device. */
struct device_request {
	struct ws_service *service;
	struct http_request *request;
	struct task *task;
	struct arena *arena;
	struct ws_store *store;
	const char *device, *run;
	struct ws_watch *watch;
	bool is_gone;
};

static void
reply_unavailable(const struct device_request *req)
{
	http_reply_text(req->request, 503, "The server cannot reach its database, or is stopping.");
}

static void
on_gone(void *arg)
{
	struct device_request *req = arg;

	req->is_gone = true;
	watch_wake(req->watch);
}

/* False once a newer stream of the device has replaced this one. */
static bool
send_work(struct device_request *req, const char *stream_id)
{
	const struct json *work;

	arena_clear(req->store->session.arena);
	work = store_ask(req->store, STATEMENT(work_sql, req->device, stream_id));
	return !json_is_nothing(work) &&
	    http_stream_send(req->request, json_text(req->store->session.arena, work));
}

static void
serve_stream(struct device_request *req)
{
	struct ws_service *service = req->service;
	int64_t number = service->dispatcher.number, until = clock_ms() + DEVICE_STREAM_MS;
	const char *stream_id = uuid_random(req->arena);

	req->watch = dispatcher_watch(&service->dispatcher, req->task, req->device);
	if (number == 0 || service->has_closed_streams ||
	    store_write(req->store,
		STATEMENT(open_sql, req->device, stream_id,
		    arena_printf(req->arena, "%" PRId64, number), req->run)) == NULL) {
		reply_unavailable(req);
		return;
	}
	task_set_deadline(req->task, until + CALL_TIMEOUT_MS);
	req->store->session.arena = arena_child(req->arena);
	http_stream_start(req->request);
	http_watch(req->request, on_gone, req);
	while (!req->is_gone && !service->has_closed_streams &&
	    service->dispatcher.number == number && clock_ms() < until &&
	    send_work(req, stream_id) && watch_wait(req->watch, until))
		continue;
	store_write(req->store, STATEMENT(close_sql, req->device, stream_id));
	http_stream_end(req->request);
}

static bool
is_outcome(const struct json *value)
{
	const struct json *error = json_get(value, "error");

	if (error == NULL)
		return json_is(json_get(value, "result"), JSON_OBJECT);
	return json_is(json_get(error, "code"), JSON_STRING) &&
	    json_is(json_get(error, "text"), JSON_STRING);
}

/* The statement for a message, and its last parameter.  NULL if it is none of the protocol's. */
static const char *
statement_for(const struct device_request *req, struct str action, const struct json *value,
    const char **param)
{
	const struct json *code = json_get(json_get(value, "error"), "code");

	*param = json_text(req->arena, value).ptr;
	if (str_is(action, "claim")) {
		*param = req->run;
		return claim_sql;
	}
	if (str_is(action, "progress"))
		return json_count(value) == 2 ? progress_sql : NULL;
	if (!str_is(action, "outcome") || !is_outcome(value))
		return NULL;
	if (!json_is_text(code, "cancelled") && !json_is_text(code, "timeout"))
		return outcome_sql;

	/* The command did nothing, so its idempotency key is free again. */
	*param = json_str(code).ptr;
	return lapse_sql;
}

static void
take_post(struct device_request *req, struct str action)
{
	const struct json *body = json_read(req->arena, http_body(req->request), NULL), *answer;
	struct str id = json_get_str(body, "id"), claim = json_get_str(body, "claim");
	const char *param, *sql = statement_for(req, action, json_get(body, "value"), &param);

	if (sql == NULL || !uuid_is_valid(id) || !uuid_is_valid(claim)) {
		http_reply_text(req->request, 400, "This is no message of a device.");
		return;
	}
	answer = store_write(req->store, STATEMENT(sql, req->device, id.ptr, claim.ptr, param));
	if (answer != NULL)
		http_reply(req->request, 200, "application/json", json_text(req->arena, answer));
	else
		reply_unavailable(req);
}

/* Null if the key is no device's. */
static const struct json *
identify(const struct device_request *req)
{
	struct str key;

	if (http_credential(req->request, &key) != HTTP_BEARER || !str_starts(key, KEY_OF_DEVICE))
		return json_null();
	return store_ask(req->store, STATEMENT(device_sql, key_hash(req->arena, key)));
}

static void
serve_request(struct task *task, void *arg)
{
	struct device_request *req = arg;
	struct str path = http_path(req->request), run;
	struct str action = str_slice(path, strlen(DEVICE_PATH), path.len);
	const struct json *device;

	req->task = task;
	req->arena = task_arena(task);
	arena_defer(req->arena, free, req);
	task_set_deadline(task, clock_ms() + CALL_TIMEOUT_MS);
	req->store = store_new(req->service->pool, task);
	device = identify(req);
	req->device = json_str(device).ptr;
	req->store->session.user = str_from(req->device);
	http_header(req->request, DEVICE_RUN_HEADER, &run);
	req->run = arena_cstr(req->arena, run);

	if (device == NULL) {
		reply_unavailable(req);
	} else if (req->device == NULL) {
		log_rate_limited(LOG_LEVEL_INFO, "a device was refused: no device has its key");
		http_set_header(req->request, "WWW-Authenticate", "Bearer");
		http_reply_text(req->request, 401, "No device has this key.");
	} else if (!uuid_is_valid(run)) {
		http_reply_text(req->request, 400, DEVICE_RUN_HEADER " must be a UUID.");
	} else if (http_method(req->request) == HTTP_GET && str_is(action, "commands")) {
		serve_stream(req);
	} else {
		take_post(req, http_method(req->request) == HTTP_POST ? action : STR_NONE);
	}
}

bool
event_streams_serve(struct http_request *request, void *service)
{
	struct device_request *req;

	if (!str_starts(http_path(request), DEVICE_PATH))
		return false;
	req = xcalloc(1, sizeof(*req));
	req->service = service;
	req->request = request;
	task_spawn(req->service->reactor, serve_request, req);
	return true;
}

void
event_streams_close(struct ws_service *service)
{
	service->has_closed_streams = true;
	dispatcher_wake_all(&service->dispatcher);
}
