#include "mcp/transport/streamable.h"
#include "base/base64.h"
#include "http/fields.h"
#include "http/site.h"
#include "mcp/limits.h"
#include "mcp/server/apps.h"
#include "mcp/server/audit.h"
#include "mcp/server/quota.h"
#include "mcp/signed_state.h"

#define JSON_TYPE "application/json"
#define STREAM_TYPE "text/event-stream"

/* A body up to this size costs about as much to parse as a token does to verify. */
#define CHEAP_BODY 8192

static struct mcp_streamable *
streamable_of(const struct mcp_request *req)
{
	return (struct mcp_streamable *)req->batch->endpoint;
}

static bool
keeps_sessions(const struct mcp_server *server)
{
	return server->host.session_idle_ms > 0;
}

static const char *
allowed_methods(const struct mcp_server *server)
{
	if (keeps_sessions(server))
		return "GET, POST, DELETE";
	return server->host.changes_lists ? "GET, POST" : "POST";
}

static bool
refuse(struct mcp_request *req, int status, const char *text)
{
	mcp_request_fail(req, status, MCP_INVALID_REQUEST, text);
	return false;
}

static bool
send_event(void *request, struct str message)
{
	return http_accepts(request, STREAM_TYPE) && http_stream_send(request, message);
}

static void
on_client_gone(void *req)
{
	mcp_request_abandon(req);
}

static bool
start_stream(struct mcp_request *req)
{
	if (!http_accepts(req->batch->http, STREAM_TYPE))
		return refuse(req, 406, "Accept must permit " STREAM_TYPE);
	http_watch(req->batch->http, on_client_gone, req);
	http_stream_start(req->batch->http);
	return true;
}

static void
reply_with_status(const struct mcp_streamable *streamable, struct http_request *request, int status,
    struct str reply)
{
	if (status == 405)
		http_set_header(request, "Allow", allowed_methods(streamable->endpoint.server));
	if (status == 429 || status == 503)
		http_set_header(request, "Retry-After", "1");
	http_reply(request, status, reply.len > 0 ? JSON_TYPE : NULL, reply);
}

static void
challenge(const struct mcp_streamable *streamable, struct http_request *request, const char *error,
    const char *const *wanted_scopes)
{
	struct arena *scratch = arena_new();

	http_set_header(request, "WWW-Authenticate",
	    mcp_oauth_challenge(streamable->oauth, scratch, error, wanted_scopes));
	arena_free(scratch);
}

static void
finish(const struct mcp_request *last, struct str reply)
{
	const struct mcp_streamable *streamable = streamable_of(last);
	const struct mcp_batch *batch = last->batch;
	struct http_request *request = batch->http;
	int status = reply.len > 0 || batch->has_request ? 200 : 202;

	if (last->error.status != 0 && !batch->is_array && !last->silent) {
		status = last->error.status;
		if (last->refusal == MCP_INSUFFICIENT_SCOPE ||
		    (status == 403 && last->lacked_scopes != NULL))
			challenge(streamable, request, "insufficient_scope", last->lacked_scopes);
		else if (last->refusal == MCP_BAD_TOKEN)
			challenge(streamable, request, "invalid_token", NULL);
		else if (last->refusal == MCP_NO_TOKEN)
			challenge(streamable, request, NULL, NULL);
	} else if (http_method(request) == HTTP_DELETE) {
		status = 204;
	}

	/* A cancelled request gets no reply, and only a stream can end without one. */
	if (status == 200 && (reply.len == 0 || !http_accepts(request, JSON_TYPE)))
		http_stream_start(request);
	if (!http_is_streaming(request)) {
		reply_with_status(streamable, request, status, reply);
		return;
	}
	if (reply.len > 0)
		http_stream_send(request, reply);
	http_stream_end(request);
}

/* The ID holds what later requests need of the handshake, so any copy of the server can serve them.
 */
static void
open_session(struct mcp_request *req)
{
	struct mcp_batch *batch = req->batch;
	struct str random = base64_random(batch->arena, MCP_RANDOM_BYTES);
	const char *id = arena_printf(batch->arena, "%.*s.%s%s", STR_ARG(random),
	    mcp_revision_names[req->revision], mcp_call_shows_apps(&req->call) ? ".apps" : "");

	batch->client = str_from(id);
	if (keeps_sessions(req->server) && !mcp_sessions_open(&streamable_of(req)->sessions, req))
		mcp_request_busy(req, "too many sessions are open");
	else
		http_set_header(batch->http, "Mcp-Session-Id", id);
}

/* For all that follows a handshake.  False with an error. */
static bool
join_session(struct mcp_request *req)
{
	struct str value;
	size_t versions = mcp_call_header(&req->call, "MCP-Protocol-Version", &value);

	if (versions > 1 || (versions == 1 && str_index(value, mcp_revision_names) < 0))
		return refuse(req, 400, "MCP-Protocol-Version names no revision that is served");
	if (mcp_call_header(&req->call, "Mcp-Session-Id", &value) > 1)
		return refuse(req, 400, "Mcp-Session-Id is repeated");
	if (!keeps_sessions(req->server))
		return true;
	if (value.len == 0)
		return refuse(req, 400, "Mcp-Session-Id is missing; initialize first");
	if (mcp_sessions_join(&streamable_of(req)->sessions, req))
		return true;
	mcp_request_fail(req, 404, MCP_NO_SUCH_SESSION, "No such session; initialize again");
	return false;
}

static bool
check_media(struct mcp_request *req)
{
	const struct http_request *request = req->batch->http;

	if (!http_has_type(request, JSON_TYPE))
		return refuse(req, 415, "Content-Type must be " JSON_TYPE);
	if (!http_accepts(request, JSON_TYPE) && !http_accepts(request, STREAM_TYPE))
		return refuse(req, 406, "Accept must permit " JSON_TYPE " or " STREAM_TYPE);
	return true;
}

/* The host's refusal comes before any complaint about the body. */
static void
serve_post(struct mcp_request *req)
{
	bool is_cheap = req->batch->text.len <= CHEAP_BODY;

	if (!is_cheap && !mcp_batch_reserve(req->batch)) {
		mcp_request_lack_room(req);
		return;
	}
	if (!is_cheap && !mcp_request_admit(req))
		return;
	mcp_request_read(req);
	if (mcp_request_is_stateless(req) && req->message.kind == MCP_REQUEST)
		http_watch(req->batch->http, on_client_gone, req);
	if (!mcp_request_admit(req) || !check_media(req) || req->error.status != 0)
		return;
	if (mcp_request_is_handshake(req))
		open_session(req);
	else if (!mcp_request_is_stateless(req) && !str_is(req->message.method, "initialize"))
		join_session(req);
	mcp_request_dispatch(req);
}

/* A message travels on one stream, so a new one ends the old, whose client may be long gone. */
static void
stream_session(struct mcp_request *req)
{
	struct mcp_batch *batch = req->batch;
	struct mcp_subscriber *subscriber = &batch->session->subscriber;
	struct mcp_request *other;

	if (!mcp_request_start_stream(req))
		return;
	LIST_FOREACH (other, &batch->endpoint->active, link)
		if (other != req && other->is_stream && other->batch->session == batch->session)
			mcp_request_abandon(other);
	mcp_subscriber_attach(subscriber, req->server, batch->sender);
	while (mcp_request_wait(req))
		continue;
	if (subscriber->sender.arg == batch->sender.arg)
		mcp_subscriber_detach(subscriber);
}

/* The only notification is that a list has changed, which any replica can send without a session.
 */
static void
stream_list_changes(struct mcp_request *req)
{
	struct mcp_subscriber subscriber = { .lists = ~0U };

	if (!mcp_request_start_stream(req))
		return;
	mcp_subscriber_attach(&subscriber, req->server, req->batch->sender);
	while (mcp_request_wait(req))
		continue;
	mcp_subscriber_fini(&subscriber);
}

/* Clients carry on when a stream is declined, but stop on an error. */
static bool
streams_without_session(const struct mcp_request *req)
{
	return !keeps_sessions(req->server) && req->server->host.changes_lists &&
	    !mcp_request_is_stateless(req) && http_method(req->batch->http) == HTTP_GET &&
	    mcp_quota_allows_stream(req);
}

static void
serve_get_or_delete(struct mcp_request *req)
{
	if (!mcp_request_admit(req))
		return;
	if (streams_without_session(req))
		stream_list_changes(req);
	else if (!keeps_sessions(req->server) || mcp_request_is_stateless(req))
		refuse(req, 405, "Only POST is served: there is no session");
	else if (!join_session(req))
		return;
	else if (http_method(req->batch->http) == HTTP_GET)
		stream_session(req);
	else
		mcp_sessions_close(req);
}

static void
start_batch(struct mcp_streamable *streamable, struct http_request *request, struct str token)
{
	struct mcp_batch *batch = mcp_batch_new(&streamable->endpoint);
	struct str random, version, traits;

	batch->http = request;
	batch->text = http_body(request);
	budget_add(&batch->claim, http_request_size(request));
	batch->token = token;
	batch->sender = (struct mcp_sender){ send_event, request };

	http_header(request, "Mcp-Session-Id", &batch->client);
	str_cut(batch->client, ".", &random, &version);
	batch->shows_apps = str_cut(version, ".", &version, &traits) && str_is(traits, "apps");
	if (!str_is(version, mcp_revision_names[MCP_STATELESS]))
		mcp_revision_parse(version, &batch->revision);
	http_header(request, "MCP-Protocol-Version", &version);
	mcp_revision_parse(version, &batch->revision);

	http_set_header(request, "X-Call-Id",
	    mcp_batch_start(
		batch, http_method(request) == HTTP_POST ? serve_post : serve_get_or_delete)
		->id);
}

static void
refuse_unread(const struct mcp_streamable *streamable, struct http_request *request, int status,
    enum mcp_code code, const char *text)
{
	struct arena *scratch = arena_new();

	reply_with_status(
	    streamable, request, status, mcp_message_error(scratch, NULL, code, text, NULL));
	arena_free(scratch);
}

void
mcp_streamable_handle(struct mcp_streamable *streamable, struct http_request *request)
{
	enum http_method method = http_method(request);
	struct str token;
	enum http_credential credential = http_credential(request, &token);

	if (http_site_answer_preflight(request, "GET, POST, DELETE"))
		return;
	if (method != HTTP_POST && method != HTTP_GET && method != HTTP_DELETE) {
		refuse_unread(streamable, request, 405, MCP_INVALID_REQUEST, "Method not allowed");
	} else if (credential == HTTP_GARBLED_CREDENTIAL) {
		challenge(streamable, request, "invalid_request", NULL);
		refuse_unread(streamable, request, 400, MCP_NOT_ADMITTED,
		    "Send one header of the form Authorization: Bearer TOKEN");
	} else if (credential == HTTP_OTHER_SCHEME) {
		/* Not passed on as "no token", for which a host may use a default user. */
		challenge(streamable, request, NULL, NULL);
		mcp_audit_refusal(401, STR_NONE, "Its Authorization is not Bearer");
		refuse_unread(streamable, request, 401, MCP_NOT_ADMITTED, "Unauthorized");
	} else if (streamable->endpoint.requests >= MCP_MAX_HTTP_REQUESTS) {
		mcp_audit_refusal(503, STR_NONE, "Too many requests are in flight");
		refuse_unread(streamable, request, 503, MCP_BUSY,
		    "MCP server busy: too many requests are in flight");
	} else {
		start_batch(streamable, request, token);
	}
}

void
mcp_streamable_init(
    struct mcp_streamable *streamable, struct mcp_server *server, const struct mcp_oauth *oauth)
{
	*streamable = (struct mcp_streamable){ .oauth = oauth };
	streamable->endpoint = (struct mcp_endpoint){ .server = server,
		.max_requests = MCP_MAX_HTTP_REQUESTS,
		.start_stream = start_stream,
		.finish = finish };
}

void
mcp_streamable_fini(struct mcp_streamable *streamable)
{
	mcp_sessions_fini(&streamable->sessions);
	hash_fini(&streamable->endpoint.quotas);
}
