/* The two commands that serve MCP. */
#include <err.h>
#include <stdlib.h>

#include "base/log.h"
#include "base/log_output.h"
#include "workspaces/command.h"
#include "workspaces/event_streams.h"
#include "workspaces/relay.h"

#define RELAYS_CHECK_MS 10
#define KEY_VARIABLE "FACET_WORKSPACES_KEY"

static void
await_relays(struct task *task, void *arg)
{
	const struct ws_service *service = arg;

	task_set_deadline(task, clock_ms() + CALL_TIMEOUT_MS);
	while (service->relays > 0 && !service->has_closed_streams &&
	    task_sleep(task, RELAYS_CHECK_MS))
		continue;
	if (!service->has_closed_streams)
		reactor_stop(service->reactor);
}

/* Results come in through the listener, so that stays open until they have, or a signal comes. */
static void
finish_relays(struct ws_service *service)
{
	service->is_stopping = true;
	if (service->relays == 0)
		return;
	log_info("stopping, once devices have answered");
	task_spawn(service->reactor, await_relays, service);
	reactor_run(service->reactor);
}

static void
serve(struct ws_service *service, struct mcp_http *http)
{
	mcp_http_add_pages(http, event_streams_serve, service);
	dispatcher_start(&service->dispatcher, service->reactor, service->settings->login);
	relay_start_purging(service);
	mcp_http_serve(http);

	finish_relays(service);
	event_streams_close(service);
	mcp_http_finish(http, CALL_TIMEOUT_MS);
	task_cancel_all(service->reactor);
}

static int
run_http(const struct ws_invocation *in)
{
	struct ws_service *service = service_open(in->arena, in->config_path, REACTOR_SOCKETS);
	struct mcp_server *server;
	struct mcp_http *http;
	const char *error;

	if (service == NULL)
		return EXIT_FAILURE;
	raise_descriptor_limit();
	server = tool_server_new(service);
	if ((http = mcp_http_new(server, &service->settings->http, in->arena, &error)) != NULL)
		serve(service, http);
	else
		warnx("%s", error);
	mcp_http_free(http);
	mcp_server_free(server);
	service_close(service);
	return error == NULL ? EXIT_SUCCESS : EXIT_FAILURE;
}

static int
run_stdio(const struct ws_invocation *in)
{
	struct str key = str_trim(str_from(getenv(KEY_VARIABLE)), STR_BLANKS);
	struct mcp_server *server;
	struct ws_service *service;

	if (key.len == 0) {
		warnx("set " KEY_VARIABLE " to the API key or the JWT as which calls are to run");
		return EXIT_FAILURE;
	}
	if ((service = service_open(in->arena, in->config_path, REACTOR_ANY_FILE)) == NULL)
		return EXIT_FAILURE;
	service->fixed_token = key;
	dispatcher_start(&service->dispatcher, service->reactor, service->settings->login);
	log_output_attach(service->reactor->base);
	server = tool_server_new(service);
	mcp_stdio_serve(server);
	mcp_server_free(server);
	service_close(service);
	return EXIT_SUCCESS;
}

const struct ws_command server_commands[] = {
	{ "serve", .summary = "Serve MCP and devices over HTTP.", .run = run_http },
	{ "stdio",
	    .summary = "Serve MCP on standard input and output, as the key in " KEY_VARIABLE ".",
	    .run = run_stdio },
	{ 0 },
};
