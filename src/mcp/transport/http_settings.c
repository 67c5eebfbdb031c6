#include <stdlib.h>
#include <string.h>

#include "base/url.h"
#include "http/socket.h"
#include "http/tls.h"
#include "mcp/transport/http_settings.h"

#define HOST_BYTES STR_LETTERS STR_DIGITS "._-:%"

static void
resolve_mode(
    struct config *config, struct mcp_http_options *http, const struct mcp_socket_settings *socket)
{
	const char *text = socket->mode;
	unsigned long mode = strtoul(text, NULL, 8);

	if (strspn(text, "01234567") != strlen(text) || mode > 0777 || (mode & 0222) == 0)
		config_refuse(config, &socket->mode,
		    "must be octal, as in 0660, and let someone write, which connecting needs");
	else
		http->socket_mode = (unsigned)mode;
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

static bool
is_host(const char *word)
{
	return str_is_made_of(word, STR_LETTERS STR_DIGITS "._-:[]");
}

static bool
is_origin(const char *word)
{
	struct str scheme, host;

	return str_cut(str_from(word), "://", &scheme, &host) && scheme.len > 0 &&
	    strchr(STR_LETTERS, word[0]) != NULL && is_host(host.ptr);
}

static void
check_site(struct config *config, const struct mcp_http_options *http)
{
	config_check_url(config, &http->public_url);
	config_check_words(config, &http->allowed_origins, is_origin,
	    "origins such as https://app.example:8443, with no path, final slash or wildcard");
	config_check_words(config, &http->allowed_hosts, is_host,
	    "host names such as mcp.example, with no scheme, path or wildcard");
}

/* The setting by which the operator says that others reach the socket through a proxy; or NULL. */
static const char *
sign_of_proxy(const struct mcp_http_options *http, bool has_proxy)
{
	if (http->public_url != NULL &&
	    !url_is_loopback(url_split(str_from(http->public_url)).authority))
		return "public_url";
	for (const char *const *host = http->allowed_hosts; host != NULL && *host != NULL; host++)
		if (!url_is_loopback(str_from(*host)))
			return "allowed_hosts";
	return has_proxy ? "tls_proxy" : NULL;
}

static void
check_reach(struct config *config, struct mcp_http_options *http, bool has_proxy,
    const char *const *anonymous_setting, const char *authority)
{
	bool is_private = http->tls_chain.ptr != NULL || has_proxy;
	bool is_open = anonymous_setting != NULL && *anonymous_setting != NULL;

	http->needs_loopback = is_open || !is_private;
	if (url_is_loopback(str_from(authority))) {
		const char *sign = is_open ? sign_of_proxy(http, has_proxy) : NULL;

		if (sign != NULL)
			config_refuse(config, anonymous_setting,
			    "lets anyone in who can connect, and %s says that other machines do, "
			    "through a proxy; keep one of the two",
			    sign);
		return;
	}
	if (is_open)
		config_refuse(config, anonymous_setting,
		    "lets anyone in who can connect, and listen is not a loopback address; "
		    "remove it, or listen on 127.0.0.1");
	else if (!is_private)
		config_refuse(config, &http->listen,
		    "is beyond loopback, where tokens and results would travel unencrypted; set "
		    "tls_certificate_file and tls_key_file, or tls_proxy = yes if a proxy provides TLS");
}

void
mcp_http_settle(struct arena *arena, struct config *config, struct mcp_http_options *http,
    struct mcp_socket_settings *socket, const char *const *anonymous_setting)
{
	bool is_unix = str_starts(str_from(http->listen), HTTP_UNIX_PREFIX);
	const char *authority = is_unix ? "localhost" : http->listen;
	int port;
	struct str host = url_host(str_from(authority), &port);

	check_site(config, http);
	resolve_mode(config, http, socket);
	check_tls(config, http);
	http->limits.request_timeout_ms = socket->request_timeout * 1000;
	http->limits.reply_timeout_ms = socket->reply_timeout * 1000;
	http->limits.buffered_bytes = socket->request_memory * 1024 * 1024;
	if (is_unix ? http->listen[strlen(HTTP_UNIX_PREFIX)] != '/' :
		      port < 0 || !str_is_made_of(arena_cstr(arena, host), HOST_BYTES)) {
		config_refuse(config, &http->listen,
		    "must be HOST:PORT, such as 127.0.0.1:5008 or [::1]:5008, with a port up to 65535; "
		    "or unix:/PATH");
		return;
	}
	check_reach(config, http, socket->tls_proxy, anonymous_setting, authority);
	socket->endpoint_url = http->public_url != NULL ?
	    http->public_url :
	    arena_printf(
		arena, "%s://%s/mcp", http->tls_chain.ptr != NULL ? "https" : "http", authority);
	if (port > 0)
		http->public_url = socket->endpoint_url;
}
