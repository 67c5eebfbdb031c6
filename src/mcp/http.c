/* The HTTP server around the endpoint: who may reach it, and its other paths. */
#include "http/listener.h"
#include "http/site.h"
#include "mcp/streamable.h"

struct mcp_http {
	struct arena *arena; /* holds this struct */
	struct http_listener *listener;
	struct http_site site;
	struct mcp_oauth oauth;
	struct mcp_streamable streamable, public;
	bool (*serve_page)(struct http_request *, void *);
	void *page_arg;
};

/* Beyond loopback, names are checked only if some are listed, and probes come by address. */
static bool
checks_host(const struct mcp_http *http, struct str path)
{
	return http_listener_is_loopback(http->listener) ||
	    (http->site.hosts != NULL && http->site.hosts[0] != NULL && !str_is(path, "/health") &&
		!str_is(path, "/ready"));
}

static void
serve_document(struct http_request *request, struct str json)
{
	if (http_site_answer_preflight(request, "GET"))
		return;
	if (http_method(request) == HTTP_GET || http_method(request) == HTTP_HEAD) {
		http_reply(request, 200, "application/json", json);
		return;
	}
	http_set_header(request, "Allow", "GET, HEAD");
	http_reply_text(request, 405, "Only GET is served here.");
}

static void
route(struct http_request *request, void *arg)
{
	struct mcp_http *http = arg;
	struct str path = http_path(request);

	if (!http_site_admit_origin(&http->site, request))
		http_reply_text(request, 403, "The Origin is not among the allowed origins.");
	else if (checks_host(http, path) && !http_site_knows_host(&http->site, request))
		http_reply_text(request, 403, "The Host is not among the allowed hosts.");
	else if (str_is(path, "/mcp") || str_is(path, "/mcp/"))
		mcp_streamable_handle(&http->streamable, request);
	else if (http->public.endpoint.server != NULL &&
	    (str_is(path, "/public/mcp") || str_is(path, "/public/mcp/")))
		mcp_streamable_handle(&http->public, request);
	else if (str_is(path, "/health"))
		serve_document(request, STR("{\"status\":\"ok\"}"));
	else if (mcp_oauth_serves(&http->oauth, path))
		serve_document(request, http->oauth.metadata);
	else if (http->serve_page == NULL || !http->serve_page(request, http->page_arg))
		http_reply_text(request, 404, "Not found. The MCP endpoint is /mcp.");
}

static bool
start(struct mcp_http *http, const struct mcp_http_options *options, struct arena *arena,
    const char **cause)
{
	const struct http_options listening = { .listen = options->listen,
		.idle_timeout_ms = options->idle_timeout_ms,
		.handle = route,
		.arg = http };
	struct reactor *reactor = http->streamable.endpoint.server->reactor;
	const char *url = options->public_url, *flaw;

	if ((http->listener = http_listener_new(reactor, &listening, arena, cause)) == NULL)
		return false;
	if (url == NULL)
		url = arena_printf(http->arena, "http://%s/mcp", mcp_http_address(http));
	if ((flaw = mcp_oauth_init(&http->oauth, http->arena, options, url)) != NULL) {
		*cause = flaw;
		return false;
	}
	http->site = (struct http_site){ .own_origin = http->oauth.origin,
		.origins = options->allowed_origins,
		.hosts = options->allowed_hosts,
		.exposed_headers = "Mcp-Session-Id, WWW-Authenticate, Retry-After" };
	return true;
}

struct mcp_http *
mcp_http_new(struct mcp_server *server, const struct mcp_http_options *options, struct arena *arena,
    const char **cause)
{
	struct arena *own = arena_new();
	struct mcp_http *http = ARENA_NEW(own, struct mcp_http);

	http->arena = own;
	mcp_streamable_init(&http->streamable, server, &http->oauth);
	if (start(http, options, arena, cause))
		return http;
	mcp_http_free(http);
	return NULL;
}

void
mcp_http_free(struct mcp_http *http)
{
	if (http == NULL)
		return;
	http_listener_free(http->listener);
	mcp_streamable_fini(&http->streamable);
	mcp_streamable_fini(&http->public);
	arena_free(http->arena);
}

void
mcp_http_add_pages(struct mcp_http *http, bool (*serve)(struct http_request *, void *), void *arg)
{
	http->serve_page = serve;
	http->page_arg = arg;
}

void
mcp_http_add_public(struct mcp_http *http, struct mcp_server *server)
{
	mcp_streamable_init(&http->public, server, &http->oauth);
}

const char *
mcp_http_address(const struct mcp_http *http)
{
	return http_listener_address(http->listener);
}
