#include <stdlib.h>

#include "base/log_output.h"
#include "cli/command.h"
#include "cli/reload.h"

static int
run(struct runtime *rt, const struct invocation *in)
{
	struct reload reload = { .runtime = rt };

	if (!runtime_preflight(rt, in->user))
		return EXIT_FAILURE;
	rt->service->fixed_user = in->user;
	runtime_open_server(rt, RUNTIME_START_MS);
	log_output_attach(rt->reactor->base);
	reload_on_signal(&reload);
	mcp_stdio_serve(rt->host.server);
	reload_ignore_signal(&reload);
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
