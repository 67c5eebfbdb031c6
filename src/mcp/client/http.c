/* The backend for a server at a URL: Streamable HTTP, with or without a session. */
#include <stdio.h>
#include <string.h>
#include <sys/param.h>

#include "base/base64.h"
#include "base/log.h"
#include "http/events.h"
#include "mcp/client/backend.h"

#define SESSION_HEADER "Mcp-Session-Id"
#define MAX_SESSION_ID 1024
#define SERVER_ERROR (-32000) /* what the official SDKs say of an unknown session */
#define MAX_POSTINGS 128
#define POSTING_MS 5000
#define FIRST_PAUSE_MS 250
#define LONGEST_PAUSE_MS 30000

struct mcp_remote {
	struct http_client *http;
	const char *url;
	const char **headers;
	size_t header_count;
	char session[MAX_SESSION_ID + 1];
	char cause[256]; /* of the last failure to reach it, for the operator */
	unsigned epoch; /* counts connections, so that a late reply cannot fail a newer one */
	size_t pending_posts;
	struct task *listener;
};

/* One HTTP request, and the state of its stream of events. */
struct mcp_fetch {
	struct mcp_client *client;
	struct arena *arena;
	struct mcp_inflight *inflight; /* may be NULL */
	unsigned epoch;
	bool has_session;
	const char *verb, **headers;
	size_t header_count;
	struct str body;

	struct http_events events;
	const char *error;
};

static void
add_header(struct mcp_fetch *fetch, const char *name, struct str value)
{
	*ARENA_PUSH(fetch->arena, fetch->headers, fetch->header_count) =
	    arena_printf(fetch->arena, "%s: %.*s", name, STR_ARG(value));
}

/* Repeat a part of the body in a header; in base64 if a header could not hold it as it is. */
static void
add_mirror(struct mcp_fetch *fetch, const char *name, const struct json *value)
{
	struct str text;
	bool is_plain;

	if (json_is_nothing(value) || !json_is_scalar(value))
		return;
	text = json_plain_text(fetch->arena, value);
	is_plain = text.len > 0 && str_trim(text, " ").len == text.len && !str_starts(text, "=?");
	for (size_t i = 0; i < text.len; i++)
		is_plain = is_plain && text.ptr[i] >= ' ' && text.ptr[i] <= '~';
	if (!is_plain)
		text = str_printf(fetch->arena,
		    "=?base64?%s?=", base64_encode(fetch->arena, text, BASE64_PADDED).ptr);
	add_header(fetch, name, text);
}

static void
mirror_request(struct mcp_fetch *fetch, const struct mcp_outgoing_request *request)
{
	struct json *headers = json_new_object(fetch->arena);

	add_header(fetch, "Mcp-Method", str_from(request->method));
	add_mirror(fetch, "Mcp-Name", json_get(request->params, "name"));
	add_mirror(fetch, "Mcp-Name", json_get(request->params, "uri"));
	mcp_param_headers(headers, request->input_schema, json_get(request->params, "arguments"));
	JSON_FOREACH (header, headers)
		add_mirror(fetch, header->key.ptr, header->value);
}

/* A fetch uses the session and the revision that are current when it is created. */
static struct mcp_fetch *
fetch_new(struct mcp_client *client, struct arena *arena, const char *verb, struct str body)
{
	const struct mcp_remote *r = client->transport;
	struct mcp_fetch *fetch = ARENA_NEW(arena, struct mcp_fetch);

	*fetch = (struct mcp_fetch){ .client = client,
		.arena = arena,
		.epoch = r->epoch,
		.has_session = r->session[0] != '\0',
		.verb = verb,
		.body = body };
	for (size_t i = 0; i < r->header_count; i++)
		*ARENA_PUSH(arena, fetch->headers, fetch->header_count) = r->headers[i];
	add_header(fetch, "Accept", STR("application/json, text/event-stream"));
	add_header(fetch, "MCP-Protocol-Version", str_from(mcp_revision_names[client->revision]));
	if (body.ptr != NULL)
		add_header(fetch, "Content-Type", STR("application/json"));
	if (fetch->has_session)
		add_header(fetch, SESSION_HEADER, str_from(r->session));
	return fetch;
}

static void
on_message(void *arg, struct str data)
{
	struct mcp_fetch *fetch = arg;

	if (mcp_client_receive(fetch->client, data) == MCP_MALFORMED)
		fetch->error = MCP_CLIENT_GARBAGE;
}

static void
on_noise(void *fetch, size_t length)
{
	mcp_client_add_noise(((struct mcp_fetch *)fetch)->client, length);
}

static bool
on_stream(void *arg, struct str piece)
{
	struct mcp_fetch *fetch = arg;

	if (http_events_feed(&fetch->events, piece) > MCP_CLIENT_MAX_MESSAGE)
		fetch->error = MCP_CLIENT_TOO_LONG;
	else if (mcp_client_is_flooded(fetch->client))
		fetch->error = MCP_CLIENT_FLOOD;
	return fetch->error == NULL &&
	    (fetch->inflight == NULL || !mcp_inflight_is_complete(fetch->inflight));
}

static struct http_response
run_fetch(struct mcp_fetch *fetch, struct task *task, struct arena *arena, int64_t until)
{
	struct mcp_remote *r = fetch->client->transport;
	struct http_response response;

	*ARENA_PUSH(fetch->arena, fetch->headers, fetch->header_count) = NULL;
	http_events_init(&fetch->events, on_message, on_noise, fetch);
	response = http_fetch(r->http, task, arena,
	    &(struct http_fetch){ .method = fetch->verb,
		.url = r->url,
		.headers = fetch->headers,
		.body = fetch->body,
		.max_bytes = MCP_CLIENT_MAX_MESSAGE,
		.until = until,
		.is_sent_once = fetch->inflight != NULL && mcp_inflight_is_call(fetch->inflight),
		.wanted_header = SESSION_HEADER,
		.on_stream = on_stream,
		.context = fetch });
	http_events_fini(&fetch->events);
	if (response.outcome == HTTP_UNREACHED || response.outcome == HTTP_BROKEN)
		snprintf(r->cause, sizeof(r->cause), "%s", response.cause);
	return response;
}

/* Why the client must reconnect, or NULL.  Some servers answer 400 to an unknown session. */
static const char *
reconnect_reason(const struct mcp_fetch *fetch, const struct http_response *response)
{
	if (response->outcome == HTTP_UNREACHED)
		return "cannot be reached";
	if (fetch->has_session && (response->status == 404 || response->status == 400))
		return "has ended its session";
	return NULL;
}

static const char *
error_of(const struct mcp_fetch *fetch, const struct http_response *response)
{
	if (fetch->error != NULL)
		return fetch->error;
	if (response->outcome != HTTP_ANSWERED) {
		log_warning("%s: %s", fetch->client->name, response->cause);
		return "broke off its answer, or sent one of more than 10 MiB";
	}
	if (response->status != 200)
		return arena_printf(fetch->arena, "answered with HTTP status %d", response->status);
	return response->body.len > 0 ? MCP_CLIENT_GARBAGE : "ended its answer without a result";
}

static void
take_session(struct mcp_client *client, const char *id)
{
	struct mcp_remote *r = client->transport;

	if (id != NULL && snprintf(r->session, sizeof(r->session), "%s", id) > MAX_SESSION_ID)
		mcp_client_fail(client, "gave too long a session id");
}

static void
send_request(struct mcp_client *client, struct mcp_inflight *inflight)
{
	const struct mcp_remote *r = client->transport;
	const struct mcp_outgoing_request *request = inflight->request;
	struct mcp_fetch *fetch = fetch_new(client, inflight->arena, "POST", inflight->text);
	struct http_response response;
	const char *reason;

	fetch->inflight = inflight;
	if (client->revision >= MCP_STATELESS)
		mirror_request(fetch, request);
	response = run_fetch(fetch, inflight->task, inflight->arena, request->until);
	if (response.body.len > 0)
		mcp_client_receive(client, response.body);
	if (strcmp(request->method, "initialize") == 0)
		take_session(client, response.wanted_header);

	reason = reconnect_reason(fetch, &response);
	if (reason != NULL &&
	    (response.status != 400 || !mcp_inflight_is_complete(inflight) ||
		mcp_reply_code(&inflight->reply) == SERVER_ERROR)) {
		inflight->reply = (struct mcp_reply){ .error = reason };
		if (fetch->epoch == r->epoch)
			mcp_client_fail(client, reason);
	} else if (!mcp_inflight_is_complete(inflight) && response.outcome != HTTP_INTERRUPTED &&
	    clock_ms() < request->until) {
		inflight->reply.error = error_of(fetch, &response);
	}
}

/* In the stateless revision, closing the connection is the cancellation. */
static void
abandon(struct mcp_client *client, const struct mcp_inflight *inflight)
{
	if (client->revision < MCP_STATELESS)
		mcp_client_cancel(client, inflight);
}

/* Run a fetch in a task of its own, which must release the client. */
static struct task *
spawn_fetch(struct mcp_client *client, void (*run)(struct task *, void *), const char *verb,
    struct str body)
{
	struct arena *arena = arena_new();
	struct task *task = task_spawn(client->reactor, run,
	    fetch_new(client, arena, verb, body.ptr != NULL ? arena_str(arena, body) : body));

	arena_adopt(task_arena(task), arena);
	client->holders++;
	return task;
}

static void
run_post(struct task *task, void *arg)
{
	struct mcp_fetch *fetch = arg;
	struct mcp_client *client = fetch->client;
	struct mcp_remote *r = client->transport;

	run_fetch(fetch, task, task_arena(task), clock_ms() + POSTING_MS);
	r->pending_posts--;
	mcp_client_release(client);
}

/* Send a message in the background. */
static void
post(struct mcp_client *client, const char *verb, struct str body)
{
	struct mcp_remote *r = client->transport;

	if (r->pending_posts == MAX_POSTINGS)
		return;
	r->pending_posts++;
	spawn_fetch(client, run_post, verb, body);
}

static void
send_message(struct mcp_client *client, struct task *task, struct str text)
{
	struct arena *arena;

	if (task == NULL) {
		post(client, "POST", text);
		return;
	}
	arena = arena_new();
	run_fetch(fetch_new(client, arena, "POST", text), task, arena, clock_ms() + POSTING_MS);
	arena_free(arena);
}

/* False if the server has no such stream. */
static bool
listen_once(const struct mcp_fetch *first, struct task *task, struct arena *arena)
{
	struct mcp_fetch *fetch = fetch_new(first->client, arena, first->verb, first->body);
	int status;

	if (first->body.len > 0)
		add_header(fetch, "Mcp-Method", STR("subscriptions/listen"));
	status = run_fetch(fetch, task, arena, CLOCK_NEVER).status;
	return status < 300 || status == 409 || status == 429 || status >= 500;
}

/* A change may be missed between two streams.  Listing again also finds a dead session. */
static void
run_listener(struct task *task, void *arg)
{
	const struct mcp_fetch *first = arg;
	struct arena *arena = arena_child(task_arena(task));
	struct mcp_remote *r = first->client->transport;
	int64_t pause = FIRST_PAUSE_MS, start = clock_ms();

	while (listen_once(first, task, arena)) {
		arena_clear(arena);
		if (clock_ms() - start > LONGEST_PAUSE_MS)
			pause = FIRST_PAUSE_MS;
		if (!task_sleep(task, pause))
			break;
		pause = MIN(2 * pause, LONGEST_PAUSE_MS);
		start = clock_ms();
		mcp_client_note_change(first->client);
	}
	if (r->listener == task)
		r->listener = NULL;
	mcp_client_release(first->client);
}

static void
subscribe(struct mcp_client *client, struct str request)
{
	struct mcp_remote *r = client->transport;

	r->listener = spawn_fetch(client, run_listener, request.len > 0 ? "POST" : "GET", request);
}

static void
begin(struct mcp_client *client)
{
	struct mcp_remote *r = client->transport;

	r->cause[0] = '\0';
}

static const char *
leave(struct mcp_client *client, struct arena *arena, bool has_failed UNUSED)
{
	struct mcp_remote *r = client->transport;

	if (r->listener != NULL)
		task_cancel(r->listener);
	if (r->session[0] != '\0')
		post(client, "DELETE", STR_NONE);
	r->listener = NULL;
	r->session[0] = '\0';
	r->epoch++;
	return r->cause[0] != '\0' ? arena_strdup(arena, r->cause) : NULL;
}

struct mcp_client *
mcp_client_of_url(struct reactor *reactor, struct http_client *http, const char *name,
    const char *url, const char *const *headers)
{
	static const struct mcp_backend backend = { .is_http = true,
		.connect = begin,
		.send_request = send_request,
		.abandon = abandon,
		.send = send_message,
		.listen = subscribe,
		.disconnect = leave };
	struct mcp_client *client =
	    mcp_client_new(reactor, name, &backend, sizeof(struct mcp_remote));
	struct mcp_remote *r = client->transport;

	r->http = http;
	r->url = arena_strdup(client->arena, url);
	for (; *headers != NULL; headers++)
		*ARENA_PUSH(client->arena, r->headers, r->header_count) =
		    arena_strdup(client->arena, *headers);
	return client;
}
