#include "base/base64.h"
#include "http/fields.h"
#include "mcp/server/request.h"
#include "mcp/server/subscriber.h"
#include "mcp/signed_state.h"

static void
on_announce(evutil_socket_t fd UNUSED, short what UNUSED, void *arg)
{
	struct mcp_server *server = arg;
	unsigned changed = server->changed;

	server->changed = 0;
	mcp_subscribers_announce(server, changed);
}

void
mcp_server_change_host(struct mcp_server *server, const struct mcp_host *host)
{
	struct str key = server->host.state_key;

	server->host = *host;
	server->host.state_key = key;
	if (!json_has_text(server->identity, "name", host->name)) {
		json_put_cstr(server->identity, "name", host->name);
		json_put_cstr(server->identity, "version", host->version);
	}
	server->host.name = json_get_str(server->identity, "name").ptr;
}

struct mcp_server *
mcp_server_new(struct reactor *reactor, const struct mcp_host *host)
{
	struct mcp_server *server = ARENA_NEW_OWNER(struct mcp_server);

	server->reactor = reactor;
	server->host.state_key = host->state_key.len > 0 ?
	    host->state_key :
	    base64_random(server->arena, MCP_RANDOM_BYTES);
	server->identity = json_new_object(server->arena);
	mcp_server_change_host(server, host);
	for (size_t i = 0; i < MCP_LISTS; i++)
		TAILQ_INIT(&server->lists[i]);
	server->announce = must(evtimer_new(reactor->base, on_announce, server));
	return server;
}

void
mcp_server_free(struct mcp_server *server)
{
	if (server == NULL)
		return;
	for (size_t i = 0; i < MCP_LISTS; i++) {
		for (struct mcp_entry *entry = TAILQ_FIRST(&server->lists[i]), *next; entry != NULL;
		     entry = next) {
			next = TAILQ_NEXT(entry, link);
			mcp_entry_release(entry);
		}
	}
	event_free(server->announce);
	arena_free(server->arena);
}

const struct mcp_host *
mcp_server_host(const struct mcp_server *server)
{
	return &server->host;
}

const struct json *
mcp_call_meta(const struct mcp_call *call, const char *key)
{
	return json_get(call->request->message.meta, key);
}

size_t
mcp_call_header(const struct mcp_call *call, const char *name, struct str *value)
{
	const struct http_request *request = call->request->batch->http;

	*value = STR_NONE;
	return request != NULL ? http_header(request, name, value) : 0;
}

bool
mcp_call_is_proxied(const struct mcp_call *call)
{
	const struct http_request *request = call->request->batch->http;

	return request != NULL && http_is_proxied(request);
}

void
mcp_call_lack_scope(struct mcp_call *call, const char *const *scopes)
{
	struct mcp_request *req = call->request;
	struct arena *lasting = req->batch->arena;
	const char **kept = NULL;
	size_t count = 0;

	call->is_denied = true;
	if (req->batch->http == NULL)
		return;

	/* Copy the scopes: the challenge is built while the call's arena is being freed. */
	for (size_t i = 0; scopes[i] != NULL; i++)
		*ARENA_PUSH(lasting, kept, count) = arena_strdup(lasting, scopes[i]);
	*ARENA_PUSH(lasting, kept, count) = NULL;
	req->lacked_scopes = kept;
	mcp_request_fail(req, 403, MCP_NOT_ADMITTED,
	    arena_printf(call->arena, "The token lacks the scope %s", scopes[0]));
}

void
mcp_call_fail(struct mcp_call *call, const char *text)
{
	mcp_request_fail(call->request, 200, MCP_INTERNAL_ERROR, text);
}
