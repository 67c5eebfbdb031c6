#include <stdlib.h>
#include <string.h>
#include <strings.h>

#include "base/url.h"
#include "http/site.h"

static bool
same_name(struct str a, struct str b)
{
	return a.len > 0 && a.len == b.len && strncasecmp(a.ptr, b.ptr, a.len) == 0;
}

static struct str
without_port(struct str authority)
{
	size_t end = authority.len;

	while (end > 0 && authority.ptr[end - 1] >= '0' && authority.ptr[end - 1] <= '9')
		end--;
	return end > 0 && authority.ptr[end - 1] == ':' ? str_slice(authority, 0, end - 1) :
							  authority;
}

static bool
lists_host(const char *const *hosts, struct str host)
{
	for (; hosts != NULL && *hosts != NULL; hosts++)
		if (same_name(host, without_port(str_from(*hosts))))
			return true;
	return false;
}

bool
http_site_knows_host(const struct http_site *site, const struct http_request *request)
{
	static const char *const loopback[] = { "127.0.0.1", "localhost", "[::1]", NULL };
	struct str host, own = url_split(str_from(site->own_origin)).authority;

	http_header(request, "Host", &host);
	host = without_port(host);
	return lists_host(loopback, host) || lists_host(site->hosts, host) ||
	    same_name(host, without_port(str_from(site->address))) ||
	    same_name(host, without_port(own));
}

static bool
lists_origin(const struct http_site *site, struct str origin)
{
	for (const char *const *listed = site->origins; listed != NULL && *listed != NULL; listed++)
		if (same_name(origin, url_without_default_port(str_trim(str_from(*listed), "/"))))
			return true;
	return same_name(origin, url_without_default_port(str_from(site->own_origin)));
}

static void
echo_header(struct http_request *request, const char *name, struct str value)
{
	char *copy = must(strndup(value.ptr, value.len));

	http_set_header(request, name, copy);
	free(copy);
}

bool
http_site_admit_origin(const struct http_site *site, struct http_request *request)
{
	struct str origin;
	size_t count = http_header(request, "Origin", &origin);

	if (count == 0)
		return true;
	if (count > 1 || !lists_origin(site, origin))
		return false;
	echo_header(request, "Access-Control-Allow-Origin", origin);
	http_set_header(request, "Access-Control-Expose-Headers", site->exposed_headers);
	http_set_header(request, "Vary", "Origin");
	return true;
}

void
http_site_hide_reply(struct http_request *request)
{
	http_unset_header(request, "Access-Control-Allow-Origin");
}

bool
http_site_answer_preflight(struct http_request *request, const char *methods)
{
	struct str asked;

	if (http_method(request) != HTTP_OPTIONS ||
	    http_header(request, "Access-Control-Request-Method", &asked) == 0)
		return false;
	if (http_header(request, "Access-Control-Request-Headers", &asked) > 0)
		echo_header(request, "Access-Control-Allow-Headers", asked);
	http_set_header(request, "Access-Control-Allow-Methods", methods);
	http_set_header(request, "Access-Control-Max-Age", "600");
	http_reply(request, 204, NULL, STR_NONE);
	return true;
}
