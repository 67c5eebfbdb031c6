#include <arpa/inet.h>
#include <stdlib.h>
#include <string.h>
#include <strings.h>

#include "cli/settings_server.h"
#include "http/socket.h"
#include "http/tls.h"

#define HOST_BYTES "ABCDEFGHIJKLMNOPQRSTUVWXYZabcdefghijklmnopqrstuvwxyz0123456789._-:%"

struct address {
	const char *host; /* without brackets */
	int64_t port; /* 0 if it is not known, or there is none */
	const char *authority; /* as in a URL */
};

static bool
parse_address(struct arena *arena, const char *text, struct address *address)
{
	bool bracketed = text[0] == '[';
	struct str host, port;

	if (str_starts(str_from(text), HTTP_UNIX_PREFIX)) {
		*address = (struct address){ .host = "localhost", .authority = "localhost" };
		return text[strlen(HTTP_UNIX_PREFIX)] == '/';
	}
	if (!str_cut(str_from(text + bracketed), bracketed ? "]:" : ":", &host, &port))
		return false;
	address->host = arena_cstr(arena, host);
	address->authority = text;
	return host.len > 0 && strspn(address->host, HOST_BYTES) == host.len &&
	    str_to_int(port, &address->port) && address->port >= 0 && address->port <= UINT16_MAX;
}

static bool
is_loopback(const char *host)
{
	struct in6_addr v6;
	struct in_addr v4;

	if (inet_pton(AF_INET, host, &v4) == 1)
		return ntohl(v4.s_addr) >> IN_CLASSA_NSHIFT == IN_LOOPBACKNET;
	if (inet_pton(AF_INET6, host, &v6) == 1)
		return IN6_IS_ADDR_LOOPBACK(&v6);
	return strcasecmp(host, "localhost") == 0;
}

static void
settle_mode(struct config *config, struct settings *s)
{
	const char *text = s->socket.mode;
	unsigned long mode = strtoul(text, NULL, 8);

	if (strspn(text, "01234567") != strlen(text) || mode > 0777 || (mode & 0222) == 0)
		config_refuse(config, &s->socket.mode,
		    "must be octal, as in 0660, and let someone write, which connecting needs");
	else
		s->http.socket_mode = (unsigned)mode;
}

static void
check_tls(struct config *config, const struct mcp_http_options *http)
{
	const char *cause = NULL;

	if (http->tls_chain.ptr != NULL && http->tls_key.ptr != NULL)
		http_tls_free(http_tls_new(http->tls_chain, http->tls_key, &cause));
	if (cause != NULL)
		config_refuse(config, &http->tls_chain, "and tls_key_file will not do: %s", cause);
	else if (http->tls_chain.ptr != NULL && http->tls_key.ptr == NULL)
		config_refuse(config, &http->tls_chain, "needs a tls_key_file that can be read");
	else if (http->tls_key.ptr != NULL && http->tls_chain.ptr == NULL)
		config_refuse(
		    config, &http->tls_key, "needs a tls_certificate_file that can be read");
}

static void
check_reach(struct config *config, struct settings *s, const char *host)
{
	bool is_private = s->http.tls_chain.ptr != NULL || s->socket.tls_proxy;

	s->http.needs_loopback = s->auth.dev_user != NULL || !is_private;
	if (is_loopback(host))
		return;
	if (s->auth.dev_user != NULL)
		config_refuse(config, &s->auth.dev_user,
		    "lets anyone in who can connect, and listen is not a loopback address; "
		    "remove it, or listen on 127.0.0.1");
	else if (!is_private)
		config_refuse(config, &s->http.listen,
		    "is beyond loopback, where tokens and results would travel unencrypted; set "
		    "tls_certificate_file and tls_key_file, or tls_proxy = yes if a proxy provides TLS");
}

void
settings_settle_socket(struct arena *arena, struct config *config, struct settings *s)
{
	struct address address;
	const char *own_url;

	settle_mode(config, s);
	check_tls(config, &s->http);
	s->http.limits.request_timeout_ms = s->socket.request_timeout * 1000;
	s->http.limits.reply_timeout_ms = s->socket.reply_timeout * 1000;
	s->http.limits.buffered_bytes = s->socket.request_memory * 1024 * 1024;
	if (!parse_address(arena, s->http.listen, &address)) {
		config_refuse(config, &s->http.listen,
		    "must be HOST:PORT, such as 127.0.0.1:5008 or [::1]:5008, with a port up to 65535; "
		    "or unix:/PATH");
		return;
	}
	check_reach(config, s, address.host);
	own_url = arena_printf(arena, "%s://%s/mcp",
	    s->http.tls_chain.ptr != NULL ? "https" : "http", address.authority);
	if (s->auth.jwt_audience == NULL)
		s->auth.jwt_audience = s->http.public_url != NULL ? s->http.public_url : own_url;
	if (s->http.public_url == NULL && address.port != 0)
		s->http.public_url = own_url;
}
