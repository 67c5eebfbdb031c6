/* The main() of libfacetd-server.a: one module, linked in, as an MCP server of its own. */
#include <getopt.h>
#include <pwd.h>
#include <stdio.h>
#include <stdlib.h>
#include <unistd.h>

#include "base/config.h"
#include "base/log.h"
#include "extension/module_tables.h"
#include "extension/standalone_authorize.h"
#include "mcp/transport/transport.h"

#define PROGRAM program_invocation_short_name

struct standalone {
	struct arena *arena;
	struct mcp_http_options http;
	struct auth_options auth;
	int64_t timeout_s, max_bytes;
	bool wants_help;

	struct standalone_sign_in sign_in;
	struct reactor *reactor;
	struct mcp_server *server, *public_server;
};

static const char help[] =
    "Serves MCP on standard input and output, or else on HTTP.\n\n"
    "  --listen HOST:PORT          serve HTTP; without a key, only what is unprotected\n"
    "  --listen unix:PATH          the same on a Unix socket, of mode 0660\n"
    "  --jwt-secret-file FILE      verify HS256 tokens with this key\n"
    "  --jwt-public-key-file FILE  verify RS256 or ES256 tokens with this one\n"
    "  --jwt-audience TEXT         which tokens must name; needed with a key\n"
    "  --jwt-issuer URL            which tokens must come from, and clients are sent to\n"
    "  --tls-proxy URL             the https URL of /mcp at a proxy that provides TLS;\n"
    "                              needed to listen beyond loopback\n"
    "  --timeout SECONDS           of a call (30)\n"
    "  --max-bytes COUNT           of a tool's result (50000)\n";

static const struct option options[] = {
	{ "listen", required_argument, NULL, 'l' },
	{ "jwt-secret-file", required_argument, NULL, 's' },
	{ "jwt-public-key-file", required_argument, NULL, 'k' },
	{ "jwt-audience", required_argument, NULL, 'a' },
	{ "jwt-issuer", required_argument, NULL, 'i' },
	{ "tls-proxy", required_argument, NULL, 'p' },
	{ "timeout", required_argument, NULL, 't' },
	{ "max-bytes", required_argument, NULL, 'm' },
	{ "help", no_argument, NULL, 'h' },
	{ NULL, 0, NULL, 0 },
};

static const char *
read_count(struct arena *arena, const char *text, int64_t min, int64_t max, int64_t *count)
{
	if (str_to_int(str_from(text), count) && *count >= min && *count <= max)
		return NULL;
	return arena_printf(arena, "must be a whole number from %ld to %ld", (long)min, (long)max);
}

/* NULL, or the rest of a sentence about the option. */
static const char *
take_option(struct standalone *s, int option, const char *value)
{
	switch (option) {
	case 'l':
		s->http.listen = value;
		return NULL;
	case 's':
		return config_read_secret(s->arena, value, "", &s->auth.jwt_secret);
	case 'k':
		return config_read_secret(s->arena, value, "", &s->auth.jwt_public_key);
	case 'a':
		s->auth.jwt_audience = value;
		return NULL;
	case 'i':
		s->auth.jwt_issuer = s->http.issuer = value;
		return NULL;
	case 'p':
		s->http.public_url = value;
		return str_starts_nocase(str_from(value), "https://") ?
		    NULL :
		    "must be a URL such as https://HOST/mcp";
	case 't':
		return read_count(s->arena, value, 1, 3600, &s->timeout_s);
	case 'm':
		return read_count(s->arena, value, 256, 16777216, &s->max_bytes);
	default:
		s->wants_help = true;
		return NULL;
	}
}

static bool
has_key(const struct standalone *s)
{
	return s->auth.jwt_secret.ptr != NULL || s->auth.jwt_public_key.ptr != NULL;
}

/* This and the functions below return NULL, or why the program cannot go on. */
static const char *
read_options(struct standalone *s, int argc, char **argv)
{
	const char *error;
	int option, index;

	while ((option = getopt_long(argc, argv, "", options, &index)) != -1) {
		if (option == '?')
			return "see --help";
		if ((error = take_option(s, option, optarg)) != NULL)
			return arena_printf(s->arena, "--%s %s", options[index].name, error);
	}
	if (optind < argc)
		return "it takes options only; see --help";
	if (!has_key(s) && (s->auth.jwt_audience != NULL || s->auth.jwt_issuer != NULL))
		return "tokens need a key; give --jwt-secret-file or --jwt-public-key-file";
	if (has_key(s) && s->auth.jwt_audience == NULL)
		return "a key needs --jwt-audience";
	if (s->http.listen == NULL && (has_key(s) || s->http.public_url != NULL))
		return "tokens and proxies are for HTTP; give --listen";
	return NULL;
}

static const char *
set_up_sign_in(struct standalone *s, const struct extension *extension)
{
	const char *error = NULL;
	size_t public_count = 0;

	if (s->http.listen == NULL) {
		const struct passwd *account = getpwuid(getuid());

		s->sign_in.local_user = account != NULL ?
		    arena_strdup(s->arena, account->pw_name) :
		    arena_printf(s->arena, "%u", (unsigned)getuid());
		return NULL;
	}
	if (has_key(s))
		return (s->sign_in.auth = auth_new(s->arena, &s->auth, NULL, &error)) != NULL ?
		    NULL :
		    error;
	for (size_t i = 0; i < extension->count; i++)
		public_count += extension->items[i].is_public;
	if (public_count == 0)
		return "all that it offers is protected, and nobody could sign in; give"
		       " --jwt-secret-file or --jwt-public-key-file, and --jwt-audience";
	if (public_count < extension->count)
		log_warning("there is no key to verify tokens, so what is protected is not served");
	return NULL;
}

/* The address was bound, so its host is numeric. */
static bool
is_local(struct str address)
{
	return str_starts(address, "unix:") || str_starts(address, "127.") ||
	    str_starts(address, "[::1]:");
}

static const char *
serve_http(struct standalone *s)
{
	const char *error = NULL;
	struct mcp_http *http = mcp_http_new(s->server, &s->http, s->arena, &error);

	if (http == NULL)
		return error;
	if (s->http.public_url != NULL || is_local(str_from(mcp_http_address(http)))) {
		mcp_http_add_public(http, s->public_server);
		reactor_stop_on_signals(s->reactor);
		log_info("listening on %s", mcp_http_url(http));
		reactor_run(s->reactor);
		task_cancel_all(s->reactor);
	} else {
		error = "beyond loopback, tokens and results would travel unencrypted; listen on"
			" 127.0.0.1, or put a proxy with TLS in front and give --tls-proxy";
	}
	mcp_http_free(http);
	return error;
}

/* A server that lacked part of its one module would only seem to work. */
static const char *
serve_extension(struct standalone *s, struct extension *extension)
{
	struct extension_registry *registry =
	    extension_registry_new(&(struct extension_registry_options){ .server = s->server,
		.authorizer = &standalone_authorizer,
		.public_server = s->public_server,
		.lists_tools = true,
		.max_bytes = (size_t)s->max_bytes });
	const char *error = NULL;

	extension_registry_put(registry, extension);
	if (json_count(json_get(
		json_at(extension_registry_describe(registry, s->arena), 0), "refused")) > 0)
		error = "part of what it declares was refused";
	else if (s->http.listen != NULL)
		error = serve_http(s);
	else
		mcp_stdio_serve(s->server);
	extension_registry_free(registry);
	return error;
}

static const char *
serve(struct standalone *s)
{
	struct extension *extension = extension_new("module", str_from(PROGRAM));
	struct mcp_host host = { .call_timeout_ms = s->timeout_s * 1000 };
	const char *error;

	module_tables_read(extension, &facetd_module);
	if ((error = extension->error != NULL ? extension->error : set_up_sign_in(s, extension)) !=
	    NULL) {
		error = arena_strdup(s->arena, error);
		extension_release(extension);
		return error;
	}
	host.name = extension->prefix != NULL ? extension->prefix : PROGRAM;
	host.version = facetd_module.version != NULL ? facetd_module.version : "0";
	s->reactor = reactor_new(s->http.listen != NULL ? REACTOR_SOCKETS : REACTOR_ANY_FILE);
	if (s->http.listen != NULL)
		s->public_server = mcp_server_new(s->reactor, &host);
	host.context = &s->sign_in;
	host.admit = standalone_admit;
	s->server = mcp_server_new(s->reactor, &host);

	error = serve_extension(s, extension);
	mcp_server_free(s->public_server);
	mcp_server_free(s->server);
	reactor_free(s->reactor);
	return error;
}

int
main(int argc, char **argv)
{
	struct standalone s = { .arena = arena_new(), .timeout_s = 30, .max_bytes = 50000 };
	const char *error = read_options(&s, argc, argv);
	int status = EXIT_SUCCESS;

	if (error != NULL)
		status = EXIT_USAGE;
	else if (s.wants_help)
		printf("usage: %s [OPTION...]\n%s", PROGRAM, help);
	else if ((error = serve(&s)) != NULL)
		status = EXIT_FAILURE;
	if (error != NULL)
		fprintf(stderr, "%s: %s\n", PROGRAM, error);
	arena_free(s.arena);
	return status;
}
