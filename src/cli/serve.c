#include <stdlib.h>
#include <sys/resource.h>

#include "cli/command.h"
#include "core/log.h"

/* The usual soft limit would admit only about a thousand clients. */
static void
raise_descriptor_limit(void)
{
	struct rlimit limit;

	if (getrlimit(RLIMIT_NOFILE, &limit) != 0)
		return;
	limit.rlim_cur = limit.rlim_max;
	setrlimit(RLIMIT_NOFILE, &limit);
}

static int
run(struct runtime *rt, const struct invocation *in)
{
	const struct auth_options *auth = &rt->settings->auth;
	struct mcp_http *http;
	const char *cause;

	if (!auth_admits_users(auth) && auth->guest_secret.len == 0)
		return complain("%s: nobody could sign in; set jwt_issuer, jwt_secret_file or"
				" jwt_public_key_file in [auth]",
		    in->config_path);
	if (!runtime_preflight(rt, auth->dev_user))
		return EXIT_FAILURE;
	raise_descriptor_limit();

	runtime_open_server(rt, RUNTIME_START_MS);
	if ((http = mcp_http_new(rt->server, &rt->settings->http, rt->arena, &cause)) == NULL)
		return complain("%s", cause);
	if (rt->extensions != NULL)
		mcp_http_add_public(http, extensions_public_server(rt->extensions));
	if (auth->dev_user != NULL)
		log_warning("every request without a token runs as \"%s\"", auth->dev_user);
	reactor_stop_on_signals(rt->reactor);
	runtime_reload_on_signal(rt);
	log_info("listening on http://%s/mcp", mcp_http_address(http));
	reactor_run(rt->reactor);

	task_cancel_all(rt->reactor);
	mcp_http_free(http);
	return EXIT_SUCCESS;
}

const struct command command_serve = {
	.name = "serve",
	.synopsis = "",
	.summary = "Serve MCP over HTTP.",
	.run = run,
};
