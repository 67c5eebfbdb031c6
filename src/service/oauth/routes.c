/*
 * A task runs to its end even if its client leaves, so leaving can neither undo a counted attempt
 * nor free a place.  Each path has its own places: a flood of one does not close the others.
 */
#include <assert.h>

#include "base/url.h"
#include "http/site.h"
#include "service/oauth/exchange.h"
#include "service/oauth/page.h"
#include "service/oauth/pages.h"
#include "service/oauth/registration.h"
#include "service/oauth/routes.h"
#include "service/oauth/server_metadata.h"
#include "service/oauth/tokens.h"

#define PLACES_PER_ROUTE 64

struct oauth_route {
	const char *path, *methods;
	bool serves_scripts; /* of allowed origins; the others are pages for people */
	void (*handle)(struct oauth_exchange *);
};

struct routed {
	struct oauth_exchange exchange;
	const struct oauth_route *route;
	size_t *in_flight;
};

static const struct oauth_route table[] = {
	{ OAUTH_METADATA_PATH, "GET, HEAD", true, oauth_serve_metadata },
	{ "/oauth/authorize", "GET, POST", false, oauth_serve_consent },
	{ OAUTH_CLIENTS_PATH, "GET, POST", false, oauth_serve_clients },
	{ "/oauth/register", "POST", true, oauth_serve_registration },
	{ "/oauth/token", "POST", true, oauth_serve_token },
	{ "/oauth/revoke", "POST", true, oauth_serve_revocation },
};

static_assert(nitems(table) <= OAUTH_MAX_ROUTES, "each route needs a count");

static const struct oauth_route *
route_of(const struct mcp_oauth *site, struct str path)
{
	if (oauth_is_metadata_path(site->issuer, path))
		path = STR(OAUTH_METADATA_PATH);
	for (size_t i = 0; i < nitems(table); i++)
		if (str_is(path, table[i].path))
			return &table[i];
	return NULL;
}

static bool
takes_method(const struct oauth_route *route, enum http_method method)
{
	struct str methods = str_from(route->methods);

	return (method == HTTP_GET && str_contains(methods, "GET")) ||
	    (method == HTTP_HEAD && str_contains(methods, "HEAD")) ||
	    (method == HTTP_POST && str_contains(methods, "POST"));
}

/* The ports must match, or a proxy that puts its upstream's address in Host would cause a loop. */
static bool
is_issuers_alias(const struct oauth_exchange *x)
{
	struct str asked, own = url_split(str_from(x->issuer)).authority, asked_host, own_host;
	int asked_port, own_port;

	http_header(x->request, "Host", &asked);
	asked_host = url_host(asked, &asked_port);
	own_host = url_host(own, &own_port);
	return url_is_loopback(asked) && url_is_loopback(own) && asked_port == own_port &&
	    !str_is_nocase(asked_host, arena_cstr(x->arena, own_host));
}

/* A form is taken only from the issuer's origin, so a page is of no use under another name. */
static void
send_to_issuer(const struct oauth_exchange *x)
{
	struct page *page = page_new(x);
	struct str origin = url_split(str_from(x->issuer)).origin;

	page_redirect(page, arena_printf(x->arena, "%.*s%s", STR_ARG(origin), page->address));
}

static void
run(struct task *task UNUSED, void *arg)
{
	struct routed *routed = arg;
	struct oauth_exchange *x = &routed->exchange;

	if (!routed->route->serves_scripts && http_method(x->request) == HTTP_GET &&
	    is_issuers_alias(x))
		send_to_issuer(x);
	else
		routed->route->handle(x);
	--*routed->in_flight;
}

static void
start(struct oauth_routes *routes, const struct oauth_route *route, struct service *service,
    const struct mcp_oauth *site, struct http_request *request)
{
	struct arena *arena = arena_new();
	struct routed *routed = ARENA_NEW(arena, struct routed);
	struct task *task = task_spawn(routes->reactor, run, routed);

	service_hold(service, task_arena(task));
	arena_adopt(task_arena(task), arena);
	task_set_deadline(task, clock_ms() + service->options->call_timeout * 1000);
	routed->exchange = (struct oauth_exchange){ .service = service,
		.task = task,
		.arena = task_arena(task),
		.request = request,
		.http = routes->http,
		.documents = routes->documents,
		.issuer = arena_strdup(arena, site->issuer),
		.resource = arena_strdup(arena, site->resource) };
	routed->route = route;
	routed->in_flight = &routes->in_flight[route - table];
	++*routed->in_flight;
}

static void
refuse_busy(const struct oauth_route *route, struct http_request *request)
{
	http_set_header(request, "Retry-After", "1");
	if (route->serves_scripts)
		http_reply(request, 503, "application/json",
		    STR("{\"error\":\"temporarily_unavailable\","
			"\"error_description\":\"too many requests are in progress\"}"));
	else
		http_reply_text(request, 503, "Too many people are signing in. Try again shortly.");
}

bool
oauth_routes_serve(struct oauth_routes *routes, struct service *service,
    const struct mcp_oauth *site, struct http_request *request)
{
	const struct oauth_route *route;

	if (site->issuer == NULL || (route = route_of(site, http_path(request))) == NULL)
		return false;
	if (!route->serves_scripts)
		http_site_hide_reply(request);
	else if (http_site_answer_preflight(request, route->methods))
		return true;
	if (!takes_method(route, http_method(request))) {
		http_set_header(request, "Allow", route->methods);
		http_reply_text(request, 405, "That method is not served here.");
	} else if (routes->in_flight[route - table] >= PLACES_PER_ROUTE) {
		refuse_busy(route, request);
	} else {
		start(routes, route, service, site, request);
	}
	return true;
}
