#include <arpa/inet.h>
#include <stdio.h>

#include <stdlib.h>

#include <event2/http.h>

#include "base/url.h"

struct url
url_split(struct str text)
{
	struct url url = { 0 };
	struct str rest;

	if (str_cut(text, "://", &url.scheme, &rest)) {
		str_cut(rest, "/", &url.authority, &rest);
		url.origin = str_slice(text, 0, url.scheme.len + strlen("://") + url.authority.len);
		url.path = str_trim(rest, "/");
	}
	return url;
}

bool
url_is_http(struct url url)
{
	return (str_is_nocase(url.scheme, "http") || str_is_nocase(url.scheme, "https")) &&
	    url.authority.len > 0;
}

struct str
url_host(struct str authority, int *port)
{
	bool is_bracketed = str_starts(authority, "[");
	struct str host, digits;
	int64_t number;

	if (!str_cut(authority, is_bracketed ? "]:" : ":", &host, &digits) && is_bracketed)
		host = str_ends(host, "]") ? str_slice(host, 0, host.len - 1) : STR("[");
	*port =
	    str_to_int(digits, &number) && number >= 0 && number <= UINT16_MAX ? (int)number : -1;
	return str_slice(host, is_bracketed, host.len);
}

int
url_default_port(struct str scheme)
{
	if (str_is_nocase(scheme, "https"))
		return 443;
	return str_is_nocase(scheme, "http") ? 80 : -1;
}

struct str
url_without_default_port(struct str origin)
{
	int port = url_default_port(url_split(origin).scheme);
	char suffix[sizeof(":-2147483648")];

	snprintf(suffix, sizeof(suffix), ":%d", port);
	if (port >= 0 && str_ends(origin, suffix))
		origin.len -= strlen(suffix);
	return origin;
}

bool
url_is_loopback(struct str authority)
{
	struct str host = url_host(authority, &(int){ 0 });
	char text[INET6_ADDRSTRLEN];
	struct in6_addr v6;
	struct in_addr v4;

	if (snprintf(text, sizeof(text), "%.*s", STR_ARG(host)) != (int)host.len ||
	    host.len >= sizeof(text))
		return false;
	if (inet_pton(AF_INET, text, &v4) == 1)
		return ntohl(v4.s_addr) >> IN_CLASSA_NSHIFT == IN_LOOPBACKNET;
	if (inet_pton(AF_INET6, text, &v6) == 1)
		return IN6_IS_ADDR_LOOPBACK(&v6);
	return str_is_nocase(host, "localhost");
}

struct str
url_decode(struct arena *arena, struct str text, bool plus_is_space)
{
	size_t len;
	char *plain = must(evhttp_uridecode(arena_cstr(arena, text), plus_is_space, &len));

	arena_defer(arena, free, plain);
	return (struct str){ plain, len };
}

const char *
url_encode(struct arena *arena, struct str text)
{
	char *encoded =
	    must(evhttp_uriencode(text.len > 0 ? text.ptr : "", (ev_ssize_t)text.len, false));

	arena_defer(arena, free, encoded);
	return encoded;
}
