/* The HTTP server around the endpoint: who may reach it, and its other paths. */
#include <string.h>

#include "base/log.h"
#include "base/log_output.h"
#include "http/listener.h"
#include "http/site.h"
#include "loop/systemd.h"
#include "mcp/server/audit.h"
#include "mcp/transport/streamable.h"

#define DEFAULT_CONNECTIONS 16384
#define DRAIN_CHECK_MS 10

/* For the last replies to be written, once their calls have ended. */
#define DRAIN_MARGIN_MS 2000

/* All that is made from the options, and replaced as one. */
struct setup {
	struct arena *arena;
	struct http_tls *tls;
	struct http_site site;
	struct mcp_oauth oauth;
};

struct mcp_http {
	struct arena *arena; /* holds this struct */
	struct http_listener *listener;
	const char *listen, *url;
	unsigned socket_mode;
	struct setup setup;
	struct mcp_streamable streamable, public;
	bool (*serve_page)(struct http_request *, void *);
	void *page_arg;
	struct event *watchdog; /* NULL unless systemd wants one */
};

/*
 * On loopback without TLS, only the Host header reveals DNS rebinding.  Elsewhere Host is
 * checked only if some are listed, and not for health probes, which come by address.
 */
static bool
checks_host(const struct mcp_http *http, struct str path)
{
	const char *const *hosts = http->setup.site.hosts;

	if (http_listener_is_loopback(http->listener) && http->setup.tls == NULL)
		return true;
	return hosts != NULL && hosts[0] != NULL && !str_is(path, "/health") &&
	    !str_is(path, "/ready");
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
forbid(struct http_request *request, const char *cause)
{
	mcp_audit_refusal(403, STR_NONE, cause);
	http_reply_text(request, 403, cause);
}

static void
route(struct http_request *request, void *arg)
{
	struct mcp_http *http = arg;
	struct str path = http_path(request);

	if (!http_site_admit_origin(&http->setup.site, request))
		forbid(request, "The Origin is not among the allowed origins.");
	else if (checks_host(http, path) && !http_site_knows_host(&http->setup.site, request))
		forbid(request, "The Host is not among the allowed hosts.");
	else if (str_is(path, "/mcp") || str_is(path, "/mcp/"))
		mcp_streamable_handle(&http->streamable, request);
	else if (http->public.endpoint.server != NULL &&
	    (str_is(path, "/public/mcp") || str_is(path, "/public/mcp/")))
		mcp_streamable_handle(&http->public, request);
	else if (str_is(path, "/health"))
		serve_document(request, STR("{\"status\":\"ok\"}"));
	else if (mcp_oauth_serves(&http->setup.oauth, path))
		serve_document(request, http->setup.oauth.metadata);
	else if (http->serve_page == NULL || !http->serve_page(request, http->page_arg))
		http_reply_text(request, 404, "Not found. The MCP endpoint is /mcp.");
}

static void
setup_fini(struct setup *setup)
{
	http_tls_free(setup->tls);
	arena_free(setup->arena);
}

static const char *
setup_init(struct setup *setup, const struct mcp_http_options *options, struct arena *arena)
{
	const char *cause;

	*setup = (struct setup){ .arena = arena_new() };
	if (options->tls_chain.ptr != NULL &&
	    (setup->tls = http_tls_new(options->tls_chain, options->tls_key, &cause)) == NULL)
		return arena_printf(arena, "cannot serve TLS: %s", cause);
	return NULL;
}

static bool
is_unix(const struct mcp_http *http)
{
	return str_starts(str_from(http->listen), HTTP_UNIX_PREFIX);
}

static const char *
url_at(struct arena *arena, const struct setup *setup, const char *authority)
{
	return arena_printf(arena, "%s://%s/mcp", setup->tls != NULL ? "https" : "http", authority);
}

/* The part of a setup that depends on the socket. */
static const char *
setup_site(struct setup *setup, const struct mcp_http *http, const struct mcp_http_options *options,
    struct arena *arena)
{
	const char *url = options->public_url, *error;
	bool has_origin = url != NULL || !is_unix(http);

	if (options->needs_loopback && !http_listener_is_loopback(http->listener))
		return arena_printf(arena,
		    "these settings are safe only on loopback, and the socket is bound to %s",
		    mcp_http_address(http));
	if (url == NULL)
		url =
		    url_at(setup->arena, setup, has_origin ? mcp_http_address(http) : "localhost");
	if ((error = mcp_oauth_init(&setup->oauth, setup->arena, options, url)) != NULL)
		return error;
	setup->site = (struct http_site){ .own_origin = has_origin ? setup->oauth.origin : NULL,
		.address = is_unix(http) ? NULL : mcp_http_address(http),
		.origins = options->allowed_origins,
		.hosts = options->allowed_hosts,
		.exposed_headers = "Mcp-Session-Id, WWW-Authenticate, Retry-After" };
	return NULL;
}

static struct http_limits
limits_of(const struct mcp_http_options *options)
{
	struct http_limits limits = options->limits;

	if (limits.connections == 0)
		limits.connections = DEFAULT_CONNECTIONS;
	return limits;
}

static const char *
start(struct mcp_http *http, const struct mcp_http_options *options, struct arena *arena)
{
	const char *cause = setup_init(&http->setup, options, arena);
	const struct http_options listening = { .listen = options->listen,
		.socket_mode = options->socket_mode,
		.shares_port = options->shares_port,
		.tls = http->setup.tls,
		.limits = limits_of(options),
		.handle = route,
		.arg = http };
	struct reactor *reactor = http->streamable.endpoint.server->reactor;

	if (cause != NULL ||
	    (http->listener = http_listener_new(reactor, &listening, arena, &cause)) == NULL)
		return cause;
	http->listen = arena_strdup(http->arena, options->listen);
	http->socket_mode = options->socket_mode;
	http->url = is_unix(http) ? http->listen :
				    url_at(http->arena, &http->setup, mcp_http_address(http));
	return setup_site(&http->setup, http, options, arena);
}

struct mcp_http *
mcp_http_new(struct mcp_server *server, const struct mcp_http_options *options, struct arena *arena,
    const char **cause)
{
	struct arena *own = arena_new();
	struct mcp_http *http = ARENA_NEW(own, struct mcp_http);

	http->arena = own;
	mcp_streamable_init(&http->streamable, server, &http->setup.oauth);
	if ((*cause = start(http, options, arena)) == NULL)
		return http;
	mcp_http_free(http);
	return NULL;
}

void
mcp_http_free(struct mcp_http *http)
{
	if (http == NULL)
		return;
	if (http->watchdog != NULL)
		event_free(http->watchdog);
	http_listener_free(http->listener);
	mcp_streamable_fini(&http->streamable);
	mcp_streamable_fini(&http->public);
	setup_fini(&http->setup);
	arena_free(http->arena);
}

const char *
mcp_http_reconfigure(
    struct mcp_http *http, const struct mcp_http_options *options, struct arena *arena)
{
	struct setup next;
	const char *cause = setup_init(&next, options, arena);

	if (cause == NULL && (next.tls == NULL) != (http->setup.tls == NULL))
		cause = "turning TLS on or off needs a restart";
	if (cause == NULL)
		cause = setup_site(&next, http, options, arena);
	if (cause != NULL) {
		setup_fini(&next);
		return cause;
	}
	if (strcmp(options->listen, http->listen) != 0 || options->socket_mode != http->socket_mode)
		log_warning(
		    "a change of listen or socket_mode needs a restart; still at %s", http->url);
	http_listener_reconfigure(http->listener, limits_of(options), next.tls);
	setup_fini(&http->setup);
	http->setup = next;
	return NULL;
}

void
mcp_http_serve(struct mcp_http *http)
{
	struct reactor *reactor = http->streamable.endpoint.server->reactor;

	http->watchdog = systemd_feed_watchdog(reactor);
	reactor_stop_on_signals(reactor);
	log_info("listening on %s", mcp_http_url(http));
	log_output_attach(reactor->base);
	systemd_notify("READY=1");
	reactor_run(reactor);
}

static void
await_last_reply(struct task *task, void *arg)
{
	const struct mcp_http *http = arg;

	while (!http_listener_is_drained(http->listener) && task_sleep(task, DRAIN_CHECK_MS))
		continue;
	if (!task_is_cancelled(task))
		reactor_stop(task_reactor(task));
}

void
mcp_http_finish(struct mcp_http *http, int64_t call_timeout_ms)
{
	struct reactor *reactor = http->streamable.endpoint.server->reactor;

	log_info("stopping, once the calls in flight have ended");
	systemd_notify("STOPPING=1");
	http_listener_drain(http->listener);
	mcp_endpoint_hang_up(&http->streamable.endpoint);
	mcp_endpoint_hang_up(&http->public.endpoint);
	task_set_deadline(task_spawn(reactor, await_last_reply, http),
	    clock_ms() + call_timeout_ms + DRAIN_MARGIN_MS);
	reactor_run(reactor);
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
	mcp_streamable_init(&http->public, server, &http->setup.oauth);
}

const struct mcp_oauth *
mcp_http_oauth(const struct mcp_http *http)
{
	return &http->setup.oauth;
}

const char *
mcp_http_address(const struct mcp_http *http)
{
	return http_listener_address(http->listener);
}

const char *
mcp_http_url(const struct mcp_http *http)
{
	return http->url;
}
