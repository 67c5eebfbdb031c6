/* Requests and their replies, whatever carries them. */
#include <stdio.h>

#include "mcp/client/backend.h"

#define MAX_VALUES 500000

/* After so many notices of a call's progress, one is passed on for each interval. */
#define FREE_NOTICES 200
#define NOTICE_INTERVAL_MS 100

/* A flood is more useless messages than this in a window.  A long one counts as several. */
#define NOISE_LIMIT 20000
#define NOISE_WINDOW_MS 5000
#define NOISE_UNIT_BYTES 8192

struct mcp_client *
mcp_client_new(struct reactor *reactor, const char *name, const struct mcp_backend *backend,
    size_t transport_size)
{
	struct arena *arena = arena_new();
	struct mcp_client *client = ARENA_NEW(arena, struct mcp_client);

	*client = (struct mcp_client){ .reactor = reactor,
		.arena = arena,
		.holders = 1,
		.name = arena_strdup(arena, name),
		.backend = backend,
		.transport = arena_array(arena, 1, transport_size) };
	return client;
}

void
mcp_client_release(struct mcp_client *client)
{
	if (client != NULL && --client->holders == 0)
		arena_free(client->arena);
}

const char *
mcp_client_error(const struct mcp_client *client)
{
	if (client->error[0] != '\0')
		return client->error;
	return client->is_open ? NULL : "is starting";
}

bool
mcp_inflight_is_complete(const struct mcp_inflight *inflight)
{
	const struct mcp_reply *reply = &inflight->reply;

	return reply->result != NULL || reply->rpc_error != NULL || reply->error != NULL;
}

bool
mcp_inflight_is_call(const struct mcp_inflight *inflight)
{
	static const char *const calls[] = { "tools/call", "prompts/get", "resources/read", NULL };

	return str_index(str_from(inflight->request->method), calls) >= 0;
}

void
mcp_client_fail(struct mcp_client *client, const char *error)
{
	struct mcp_inflight *inflight;

	if (client->error[0] != '\0')
		return;
	snprintf(client->error, sizeof(client->error), "%s", error);
	if (client->owner != NULL)
		task_wake(client->owner);

	/* Over HTTP each request has a connection of its own, and may yet be answered. */
	if (client->backend->is_http)
		return;
	LIST_FOREACH (inflight, &client->inflight, link) {
		if (!mcp_inflight_is_complete(inflight))
			inflight->reply.error = arena_strdup(inflight->arena, error);
		task_wake(inflight->task);
	}
}

void
mcp_client_note_change(struct mcp_client *client)
{
	if (!client->has_changed && client->owner != NULL)
		task_wake(client->owner);
	client->has_changed = true;
}

bool
mcp_client_take_change(struct mcp_client *client)
{
	bool has_changed = client->has_changed;

	client->has_changed = false;
	return has_changed;
}

void
mcp_client_add_noise(struct mcp_client *client, size_t bytes)
{
	if (clock_ms() - client->noise_since > NOISE_WINDOW_MS) {
		client->noise_since = clock_ms();
		client->noise = 0;
	}
	client->noise += 1 + (int64_t)(bytes / NOISE_UNIT_BYTES);
	if (mcp_client_is_flooded(client))
		mcp_client_fail(client, MCP_CLIENT_FLOOD);
}

bool
mcp_client_is_flooded(const struct mcp_client *client)
{
	return client->noise > NOISE_LIMIT;
}

int64_t
mcp_reply_code(const struct mcp_reply *reply)
{
	return json_int_or(json_get(reply->rpc_error, "code"), 0);
}

static struct str
compose(const struct mcp_client *client, struct arena *arena, const struct json *id,
    const struct mcp_outgoing_request *request)
{
	struct json *params = json_copy(arena, request->params);
	struct json *meta = json_copy(arena, json_get(params, "_meta"));

	if (request->on_progress != NULL)
		json_put(meta, "progressToken", id);
	if (client->revision >= MCP_STATELESS) {
		json_put(meta, MCP_KEY("clientInfo"), json_literal(arena, MCP_CLIENT_INFO));
		json_put_cstr(
		    meta, MCP_KEY("protocolVersion"), mcp_revision_names[client->revision]);
		json_put_object(meta, MCP_KEY("clientCapabilities"));
	}
	if (json_count(meta) > 0)
		json_put(params, "_meta", meta);
	return mcp_message_request(arena, id, request->method, params);
}

struct str
mcp_client_compose(
    struct mcp_client *client, struct arena *arena, const char *method, const struct json *params)
{
	return compose(client, arena, json_int(arena, ++client->last_id),
	    &(struct mcp_outgoing_request){ .method = method, .params = params });
}

void
mcp_client_cancel(struct mcp_client *client, const struct mcp_inflight *inflight)
{
	struct json *params = json_new_object(inflight->arena);

	json_put(params, "requestId", inflight->id);
	client->backend->send(client, NULL,
	    mcp_message_request(inflight->arena, NULL, "notifications/cancelled", params));
}

static struct mcp_reply
send_and_wait(struct mcp_client *client, struct task *task, struct arena *arena,
    const struct mcp_outgoing_request *request)
{
	struct mcp_inflight inflight = { .task = task,
		.arena = arena,
		.request = request,
		.id = json_int(arena, ++client->last_id),
		.started = clock_ms() };
	const struct json *type;

	if (client->error[0] != '\0')
		return (struct mcp_reply){ .error = arena_strdup(arena, client->error) };
	if (task_is_interrupted(task))
		return (struct mcp_reply){ .error = "was not asked in time" };
	inflight.text = compose(client, arena, inflight.id, request);
	LIST_INSERT_HEAD(&client->inflight, &inflight, link);
	client->backend->send_request(client, &inflight);
	LIST_REMOVE(&inflight, link);

	if (!mcp_inflight_is_complete(&inflight)) {
		if (client->is_open && client->error[0] == '\0')
			client->backend->abandon(client, &inflight);
		return (struct mcp_reply){ .error = "did not answer in time" };
	}
	type = json_get(inflight.reply.result, "resultType");
	if (json_is_text(type, "input_required"))
		return (struct mcp_reply){
			.error = "asked for more input, and its questions cannot be passed on"
		};
	if (!json_is_nothing(type) && !json_is_text(type, "complete"))
		return (struct mcp_reply){ .error = "gave a result of an unknown type" };
	return inflight.reply;
}

/* The owner of a client that has failed may free it before the requests have woken. */
struct mcp_reply
mcp_client_request(struct mcp_client *client, struct task *task, struct arena *arena,
    const struct mcp_outgoing_request *request)
{
	struct mcp_reply reply;

	client->holders++;
	reply = send_and_wait(client, task, arena, request);
	mcp_client_release(client);
	return reply;
}

static struct mcp_inflight *
find_inflight(const struct mcp_client *client, const struct json *id)
{
	struct mcp_inflight *inflight;

	LIST_FOREACH (inflight, &client->inflight, link)
		if (mcp_id_eq(inflight->id, id) && !mcp_inflight_is_complete(inflight))
			return inflight;
	return NULL;
}

static void
pass_progress(struct mcp_inflight *inflight, const struct json *params)
{
	if (inflight->request->on_progress == NULL ||
	    inflight->notices >=
		FREE_NOTICES + (clock_ms() - inflight->started) / NOTICE_INTERVAL_MS)
		return;
	inflight->notices++;
	inflight->request->on_progress(inflight->request->context, params);
}

/* Returns whether the notification was expected. */
static bool
take_notification(struct mcp_client *client, const struct mcp_message *message)
{
	/* A change before a subscription's acknowledgement was not announced. */
	static const char *const changes[] = { "notifications/tools/list_changed",
		"notifications/prompts/list_changed", "notifications/resources/list_changed",
		"notifications/subscriptions/acknowledged", NULL };
	struct mcp_inflight *inflight =
	    find_inflight(client, json_get(message->params, "progressToken"));

	if (str_index(message->method, changes) >= 0)
		mcp_client_note_change(client);
	if (inflight == NULL || !str_is(message->method, "notifications/progress"))
		return false;
	pass_progress(inflight, message->params);
	return true;
}

static void
answer(struct mcp_client *client, struct arena *arena, const struct mcp_message *message)
{
	client->backend->send(client, NULL,
	    str_is(message->method, "ping") ?
		mcp_message_result(arena, message->id, json_new_object(arena)) :
		mcp_message_error(arena, message->id, MCP_NO_SUCH_METHOD,
		    PACKAGE_NAME " passes no requests on to its clients", NULL));
}

enum mcp_kind
mcp_client_receive(struct mcp_client *client, struct str text)
{
	struct arena *arena = arena_new();
	const struct json *document = json_read_within(arena, arena_str(arena, text),
	    (struct json_limits){ JSON_MAX_DEPTH, MAX_VALUES, MAX_VALUES / 10 }, NULL);
	struct mcp_message message = mcp_message_read(document);
	struct mcp_inflight *inflight;

	if (message.kind == MCP_RESPONSE &&
	    (inflight = find_inflight(client, message.id)) != NULL) {
		inflight->reply.result = message.result;
		inflight->reply.rpc_error = json_get(document, "error");
		arena_adopt(inflight->arena, arena);
		task_wake(inflight->task);
		return message.kind;
	}

	/* The id shows which request this malformed reply is for, so only that one fails. */
	if (message.kind == MCP_MALFORMED && json_get(document, "method") == NULL &&
	    (inflight = find_inflight(client, message.id)) != NULL) {
		inflight->reply.error = MCP_CLIENT_GARBAGE;
		task_wake(inflight->task);
		message.kind = MCP_RESPONSE;
	}
	if (message.kind == MCP_REQUEST)
		answer(client, arena, &message);
	if (message.kind != MCP_NOTIFICATION || !take_notification(client, &message))
		mcp_client_add_noise(client, text.len);
	arena_free(arena);
	return message.kind;
}
