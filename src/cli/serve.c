#include <stdlib.h>
#include <sys/param.h>

#include "base/log.h"
#include "cli/command.h"
#include "cli/monitor.h"
#include "cli/reload.h"
#include "cli/search_preparer.h"
#include "http/socket.h"
#include "service/oauth/documents.h"
#include "service/oauth/routes.h"

#define INSTANCE_MAX 999

struct serve_state {
	struct runtime *runtime;
	struct mcp_http *http;
	struct monitor monitor;
	struct oauth_routes sign_in;
	struct reload reload;
	struct search_preparer preparer;
	bool serves_public, shares_port;
	int64_t longest_call_timeout; /* a call keeps the settings that it began with */
};

static const char *
settings_error(const struct serve_state *s, const struct settings *settings)
{
	const struct auth_options *auth = &settings->auth;

	if (s->shares_port && str_starts(str_from(settings->http.listen), HTTP_UNIX_PREFIX))
		return "instances share a port, and cannot share a Unix socket";
	if (s->shares_port && settings->extensions.servers != NULL)
		return "a child server could join a shared port and read callers' tokens; remove"
		       " servers, or give each process a port of its own instead of --instance";
	if (!auth_admits_users(auth) && auth->guest_secret.len == 0)
		return "nobody could sign in; set sign_in, jwt_issuer, jwt_secret_file or"
		       " jwt_public_key_file in [auth]";
	return NULL;
}

static bool
differ(const char *a, const char *b)
{
	return !str_eq(str_from(a), str_from(b));
}

/* The new settings were validated against their own `listen', so that must not change. */
static const char *
prepare_reload(void *arg, const struct settings *next, struct arena *arena)
{
	const struct serve_state *s = arg;
	const struct settings *now = s->runtime->settings;
	const char *error = settings_error(s, next);

	if (error != NULL)
		return error;
	if (differ(next->http.listen, now->http.listen) ||
	    differ(next->metrics_listen, now->metrics_listen) ||
	    (s->runtime->extensions != NULL &&
		differ(next->extensions.modules, now->extensions.modules)))
		return "a change of listen, metrics_listen or modules needs a restart";
	return mcp_http_reconfigure(s->http, &next->http, arena);
}

static void
follow_settings(void *arg)
{
	struct serve_state *s = arg;
	const struct runtime *rt = s->runtime;

	if (rt->extensions != NULL && !s->serves_public)
		mcp_http_add_public(s->http, extensions_public_server(rt->extensions));
	s->serves_public = rt->extensions != NULL;
	s->longest_call_timeout = MAX(s->longest_call_timeout, rt->service->options->call_timeout);
	search_preparer_follow(&s->preparer);
	if (rt->settings->auth.dev_user != NULL)
		log_warning(
		    "every request without a token runs as \"%s\"", rt->settings->auth.dev_user);
}

static bool
serve_page(struct http_request *request, void *arg)
{
	struct serve_state *s = arg;

	return monitor_serve_public(request, &s->monitor) ||
	    oauth_routes_serve(&s->sign_in, s->runtime->service, mcp_http_oauth(s->http), request);
}

static void
serve(struct serve_state *s)
{
	mcp_http_add_pages(s->http, serve_page, s);
	follow_settings(s);
	reload_on_signal(&s->reload);
	mcp_http_serve(s->http);

	reload_ignore_signal(&s->reload);
	search_preparer_stop(&s->preparer);
	s->monitor.is_draining = true;
	mcp_http_finish(s->http, s->longest_call_timeout * 1000);
	task_cancel_all(s->runtime->reactor);
}

static int
run(struct runtime *rt, const struct invocation *in)
{
	struct serve_state s = { .runtime = rt,
		.monitor.runtime = rt,
		.sign_in = { rt->reactor, rt->http, oauth_documents_new(rt->arena, rt->http) },
		.reload = { rt, prepare_reload, follow_settings, &s },
		.preparer.runtime = rt,
		.shares_port = in->instance != NULL };
	const char *error = settings_error(&s, rt->settings);
	struct mcp_http_options options = rt->settings->http;
	int64_t instance = 0;

	if (in->instance != NULL &&
	    (!str_to_int(str_from(in->instance), &instance) || instance < 0 ||
		instance > INSTANCE_MAX))
		return complain("--instance takes a number from 0 to %d", INSTANCE_MAX);
	if (error != NULL)
		return complain("%s: %s", in->config_path, error);
	if (!runtime_preflight(rt, rt->settings->auth.dev_user))
		return EXIT_FAILURE;
	raise_descriptor_limit();

	runtime_open_server(rt, RUNTIME_START_MS);
	options.shares_port = s.shares_port;
	if ((s.http = mcp_http_new(rt->host.server, &options, rt->arena, &error)) != NULL &&
	    (error = monitor_listen(&s.monitor, instance)) == NULL)
		serve(&s);
	monitor_fini(&s.monitor);
	mcp_http_free(s.http);
	return error == NULL ? EXIT_SUCCESS : complain("%s", error);
}

const struct command command_serve = {
	.name = "serve",
	.synopsis = " [--instance N]",
	.summary = "Serve MCP over HTTP.",
	.options = OPTION_INSTANCE,
	.run = run,
};
