/* Only strict RFC 3986 is read, with plain hosts, so that no browser or library sees another URI.
 */
#include <strings.h>

#include <event2/http.h>

#include "base/url.h"
#include "service/oauth/uri.h"

/* Others must look like a reversed domain name (RFC 8252), which no browser's own scheme does. */
static const char *const app_schemes[] = { "cursor", "vscode", "vscode-insiders", NULL };

static void
free_uri(void *uri)
{
	evhttp_uri_free(uri);
}

/* NULL unless it is absolute, and has neither a user nor a fragment. */
static const struct evhttp_uri *
parse(struct arena *arena, struct str text)
{
	struct evhttp_uri *uri;

	if (text.len > OAUTH_URI_MAX_BYTES || str_has_nul(text) || !str_is_ascii(text) ||
	    (uri = evhttp_uri_parse(arena_cstr(arena, text))) == NULL)
		return NULL;
	arena_defer(arena, free_uri, uri);
	if (evhttp_uri_get_scheme(uri) == NULL || evhttp_uri_get_userinfo(uri) != NULL ||
	    evhttp_uri_get_fragment(uri) != NULL)
		return NULL;
	return uri;
}

static bool
has_plain_host(const struct evhttp_uri *uri)
{
	const char *host = evhttp_uri_get_host(uri);

	return host != NULL &&
	    str_is_made_of(host,
		host[0] == '[' ? "[]:.abcdefABCDEF" STR_DIGITS : STR_LETTERS STR_DIGITS ".-_");
}

static enum oauth_redirect_kind
kind_of(const struct evhttp_uri *uri)
{
	struct str scheme;

	if (uri == NULL)
		return OAUTH_REDIRECT_REFUSED;
	scheme = str_from(evhttp_uri_get_scheme(uri));
	if (str_index(scheme, app_schemes) >= 0 || str_contains(scheme, "."))
		return OAUTH_REDIRECT_APP;
	if (!has_plain_host(uri) || !(str_is(scheme, "http") || str_is(scheme, "https")))
		return OAUTH_REDIRECT_REFUSED;
	if (url_is_loopback(str_from(evhttp_uri_get_host(uri))))
		return OAUTH_REDIRECT_LOOPBACK;
	return str_is(scheme, "https") ? OAUTH_REDIRECT_WEB : OAUTH_REDIRECT_REFUSED;
}

enum oauth_redirect_kind
oauth_redirect_kind(struct arena *arena, struct str uri)
{
	return kind_of(parse(arena, uri));
}

static const char *
path_or_root(const struct evhttp_uri *uri)
{
	const char *path = evhttp_uri_get_path(uri);

	return path != NULL && path[0] != '\0' ? path : "/";
}

static bool
differ_only_in_port(const struct evhttp_uri *a, const struct evhttp_uri *b)
{
	const char *(*const parts[])(const struct evhttp_uri *) = { evhttp_uri_get_scheme,
		evhttp_uri_get_host, path_or_root, evhttp_uri_get_query };

	for (size_t i = 0; i < nitems(parts); i++)
		if (!str_eq(str_from(parts[i](a)), str_from(parts[i](b))))
			return false;
	return true;
}

bool
oauth_redirect_is_listed(struct arena *arena, const struct json *registered, struct str text)
{
	const struct evhttp_uri *uri = parse(arena, text), *listed;
	enum oauth_redirect_kind kind = kind_of(uri);

	if (kind != OAUTH_REDIRECT_LOOPBACK)
		return kind != OAUTH_REDIRECT_REFUSED && json_lists(registered, text);
	JSON_FOREACH (item, registered)
		if ((listed = parse(arena, json_str(item->value))) != NULL &&
		    differ_only_in_port(uri, listed))
			return true;
	return false;
}

const char *
oauth_redirect_destination(struct arena *arena, struct str text)
{
	const struct evhttp_uri *uri = parse(arena, text);

	if (kind_of(uri) == OAUTH_REDIRECT_APP)
		return arena_printf(arena, "%s:", evhttp_uri_get_scheme(uri));
	if (evhttp_uri_get_port(uri) < 0)
		return evhttp_uri_get_host(uri);
	return arena_printf(arena, "%s:%d", evhttp_uri_get_host(uri), evhttp_uri_get_port(uri));
}

bool
oauth_names_document(struct str client_id)
{
	return str_contains(client_id, "://");
}

bool
oauth_is_document_url(struct arena *arena, struct str client_id)
{
	const struct evhttp_uri *uri = parse(arena, client_id);
	struct str path;

	if (uri == NULL || !str_starts(client_id, "https://") || !has_plain_host(uri))
		return false;
	path = url_decode(arena, str_from(evhttp_uri_get_path(uri)), false);
	return path.len > 1 && !str_has_word(path, "/", STR(".")) &&
	    !str_has_word(path, "/", STR(".."));
}

bool
oauth_is_same_resource(struct str asked, const char *resource)
{
	struct url a = url_split(asked), b = url_split(str_from(resource));
	struct str ours = url_without_default_port(b.origin);
	struct str theirs = url_without_default_port(a.origin);

	return theirs.len == ours.len && strncasecmp(theirs.ptr, ours.ptr, ours.len) == 0 &&
	    str_eq(a.path, b.path);
}
