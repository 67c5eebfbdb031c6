/*
 * fixture-server [OPTION]...
 *
 * Logs its address, unless it serves stdio.  It has no authentication worth
 * the name, so it is never installed.  The options are those of `long_options'.
 */
#include <getopt.h>
#include <stdlib.h>

#include "base/base64.h"
#include "base/config.h"
#include "base/log.h"
#include "fixture.h"
#include "mcp/transport/transport.h"

#define SLOW_ADMISSION_MS 300

static const struct option long_options[] = {
	{ "stdio", no_argument, NULL, 's' },
	{ "tools-only", no_argument, NULL, 't' }, /* and no sessions, like facetd */
	{ "tokens", no_argument, NULL, 'a' }, /* see admit_by_token() */
	{ "slow-admission", no_argument, NULL, 'w' },
	{ "listen", required_argument, NULL, 'l' },
	{ "public-url", required_argument, NULL, 'u' },
	{ "issuer", required_argument, NULL, 'i' },
	{ "scope", required_argument, NULL, 'c' },
	{ "origin", required_argument, NULL, 'o' },
	{ "host", required_argument, NULL, 'h' },
	{ "call-timeout-ms", required_argument, NULL, 'T' },
	{ "idle-timeout-ms", required_argument, NULL, 'I' },
	{ "request-timeout-ms", required_argument, NULL, 'R' },
	{ "reply-timeout-ms", required_argument, NULL, 'W' },
	{ "connections", required_argument, NULL, 'C' },
	{ "buffered-bytes", required_argument, NULL, 'B' },
	{ "tls-pair", required_argument, NULL, 'P' },
	{ "session-idle-ms", required_argument, NULL, 'S' },
	{ "state-key", required_argument, NULL, 'k' },
	{ "fillers", required_argument, NULL, 'f' },
	{ 0 },
};

struct settings {
	struct mcp_host host;
	struct mcp_http_options http;
	bool stdio, tools_only;
	int64_t fillers;
};

struct str
fixture_image(struct arena *arena)
{
	struct str bytes = STR_NONE;

	base64_decode(arena,
	    STR("iVBORw0KGgoAAAANSUhEUgAAAAEAAAABCAAAAAA6fptVAAAACklEQVR4nGNgAAAAAgABSK+kcQAAAA"
		"BJRU5ErkJggg=="),
	    BASE64_PADDED, &bytes);
	return bytes;
}

void
fixture_add_tools(struct mcp_server *server, const struct mcp_tool *tools, size_t count)
{
	for (size_t i = 0; i < count; i++)
		if (!mcp_server_add_tool(server, &tools[i]))
			log_fatal("a tool was refused");
}

struct json *
fixture_say(struct mcp_call *call, const char *format, ...)
{
	va_list args;
	const char *text;

	va_start(args, format);
	text = arena_vprintf(call->arena, format, args);
	va_end(args);
	return mcp_result_text(call, str_from(text), false);
}

static enum mcp_admission
admit_slowly(struct mcp_call *call)
{
	if (!str_starts(call->method, "notifications/"))
		task_sleep(call->task, SLOW_ADMISSION_MS);
	return MCP_ADMITTED;
}

/* "user:NAME[:ANYTHING]" is that user, "slow:NAME" too after a wait; "narrow" lacks a scope. */
static enum mcp_admission
admit_by_token(struct mcp_call *call)
{
	struct str kind, rest;

	log_info("admitting [%.*s]", STR_ARG(call->method));
	if (call->token.ptr == NULL)
		return MCP_NO_TOKEN;
	str_cut(call->token, ":", &kind, &rest);
	if (str_is(kind, "narrow"))
		return MCP_INSUFFICIENT_SCOPE;
	if (str_is(kind, "slow"))
		admit_slowly(call);
	else if (!str_is(kind, "user"))
		return MCP_BAD_TOKEN;
	str_cut(rest, ":", &call->principal, &rest);
	return MCP_ADMITTED;
}

static int64_t
number(const char *text)
{
	int64_t value;

	if (!str_to_int(str_from(text), &value))
		log_fatal("an option needs a number");
	return value;
}

static const char *const *
words(struct arena *arena, const char *text)
{
	struct str rest = str_from(text), word;
	const char **list = NULL;
	size_t count = 0;

	while (str_next_word(&rest, " ", &word))
		*ARENA_PUSH(arena, list, count) = arena_cstr(arena, word);
	*ARENA_PUSH(arena, list, count) = NULL;
	return list;
}

static void
apply_to_socket(struct mcp_http_options *http, struct arena *arena, int option, const char *value)
{
	switch (option) {
	case 'I':
		http->limits.idle_timeout_ms = number(value);
		break;
	case 'R':
		http->limits.request_timeout_ms = number(value);
		break;
	case 'W':
		http->limits.reply_timeout_ms = number(value);
		break;
	case 'C':
		http->limits.connections = number(value);
		break;
	case 'B':
		http->limits.buffered_bytes = number(value);
		break;
	case 'P':
		if (config_read_secret(arena, value, "", &http->tls_chain) != NULL)
			exit(2);
		http->tls_key = http->tls_chain;
		break;
	default:
		exit(2);
	}
}

static void
set_option(struct settings *settings, struct arena *arena, int option, const char *value)
{
	switch (option) {
	case 's':
		settings->stdio = true;
		break;
	case 't':
		settings->tools_only = true;
		break;
	case 'a':
		settings->host.admit = admit_by_token;
		break;
	case 'w':
		settings->host.admit = admit_slowly;
		break;
	case 'l':
		settings->http.listen = value;
		break;
	case 'u':
		settings->http.public_url = value;
		break;
	case 'i':
		settings->http.issuer = value;
		break;
	case 'c':
		settings->http.scopes = words(arena, value);
		break;
	case 'o':
		settings->http.allowed_origins = words(arena, value);
		break;
	case 'h':
		settings->http.allowed_hosts = words(arena, value);
		break;
	case 'T':
		settings->host.call_timeout_ms = number(value);
		break;
	case 'S':
		settings->host.session_idle_ms = number(value);
		break;
	case 'k':
		settings->host.state_key = str_from(value);
		break;
	case 'f':
		settings->fillers = number(value);
		break;
	default:
		apply_to_socket(&settings->http, arena, option, value);
	}
}

static void
build_server(struct fixture *fixture, struct reactor *reactor, struct settings *settings)
{
	struct mcp_host *host = &settings->host;

	host->context = fixture;
	host->logs = host->changes_lists = host->updates_resources = !settings->tools_only;
	if (settings->tools_only)
		host->session_idle_ms = 0;
	fixture->server = mcp_server_new(reactor, host);
	fixture_add_conformance_tools(fixture->server);
	if (!settings->tools_only) {
		fixture_add_documents(fixture->server);
		fixture_add_questions(fixture->server);
	}
	fixture_add_probes(fixture, settings->fillers);
}

static bool
serve(struct fixture *fixture, struct reactor *reactor, const struct settings *settings)
{
	struct mcp_http *http;
	const char *cause;

	reactor_stop_on_signals(reactor);
	if (settings->stdio) {
		mcp_stdio_serve(fixture->server);
		return true;
	}
	if ((http = mcp_http_new(fixture->server, &settings->http, fixture->arena, &cause)) ==
	    NULL) {
		log_error("%s", cause);
		return false;
	}
	log_info("listening on %s", mcp_http_address(http));
	reactor_run(reactor);
	task_cancel_all(reactor);
	mcp_http_free(http);
	return true;
}

int
main(int argc, char **argv)
{
	struct fixture fixture = { .arena = arena_new() };
	struct settings settings = { .http.listen = "127.0.0.1:0",
		.host = { .name = "fixture-server",
		    .version = PACKAGE_VERSION,
		    .instructions = "For tests only.",
		    .call_timeout_ms = 30000,
		    .session_idle_ms = 600000 } };
	struct reactor *reactor;
	bool served;

	for (int option; (option = getopt_long(argc, argv, "", long_options, NULL)) != -1;)
		set_option(&settings, fixture.arena, option, optarg);
	reactor = reactor_new(settings.stdio ? REACTOR_ANY_FILE : REACTOR_SOCKETS);
	build_server(&fixture, reactor, &settings);
	served = serve(&fixture, reactor, &settings);
	mcp_server_free(fixture.server);
	reactor_free(reactor);
	arena_free(fixture.arena);
	return served ? EXIT_SUCCESS : EXIT_FAILURE;
}
