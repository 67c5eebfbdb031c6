#include <stdlib.h>

#include "cli/command.h"

static int
run(struct runtime *rt, const struct invocation *in)
{
	struct mcp_stdio *stdio;

	if (!runtime_preflight(rt, in->user))
		return EXIT_FAILURE;
	rt->service.fixed_user = in->user;
	runtime_open_server(rt, RUNTIME_START_MS);
	runtime_reload_on_signal(rt);
	stdio = mcp_stdio_new(rt->server);
	reactor_run(rt->reactor);

	task_cancel_all(rt->reactor);
	mcp_stdio_free(stdio);
	return EXIT_SUCCESS;
}

const struct command command_stdio = {
	.name = "stdio",
	.synopsis = " --user NAME",
	.summary = "Serve MCP on standard input and output, as that Superset user.",
	.options = OPTION_USER,
	.reactor = REACTOR_ANY_FILE,
	.run = run,
};
