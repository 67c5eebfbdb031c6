#include "desktop/allowlist.h"
#include "base/fold.h"
#include "base/url.h"

#define FILES "file://"

static struct str
up_to(struct str text, const char *stops)
{
	size_t length = 0;

	while (length < text.len && strchr(stops, text.ptr[length]) == NULL)
		length++;
	return str_slice(text, 0, length);
}

const char *
url_site(struct arena *arena, struct str url)
{
	struct str scheme, rest, origin, host;

	for (size_t i = 0; i < url.len; i++)
		if ((unsigned char)url.ptr[i] < ' ')
			return NULL;
	if (!str_cut(url, "://", &scheme, &rest) ||
	    !str_is_made_of(arena_cstr(arena, scheme), STR_LETTERS STR_DIGITS "+.-"))
		return NULL;
	if (str_is_nocase(scheme, "file"))
		return arena_printf(arena, FILES "%.*s", STR_ARG(up_to(rest, "?#")));
	origin = str_slice(url, 0, url.len - rest.len + up_to(rest, "/?#").len);
	host = url_split(url_without_default_port(origin)).authority;
	if (!str_is_made_of(arena_cstr(arena, host), STR_LETTERS STR_DIGITS "._-:[]"))
		return NULL;
	return arena_printf(arena, "%.*s://%.*s/", STR_ARG(fold_ascii(arena, scheme)),
	    STR_ARG(fold_ascii(arena, host)));
}

bool
allowlist_allows(const struct allowlist *allowlist, struct str url)
{
	struct arena *scratch = arena_new();
	struct str site = str_from(url_site(scratch, url));
	bool allows = false;

	for (size_t i = 0; i < allowlist->count; i++)
		allows |= str_is(site, allowlist->sites[i]) ||
		    (strcmp(allowlist->sites[i], FILES) == 0 && str_starts(site, FILES));
	arena_free(scratch);
	return allows;
}

bool
allowlist_add(struct allowlist *allowlist, struct str url)
{
	const char *site;

	if (allowlist_allows(allowlist, url))
		return true;
	if ((site = url_site(allowlist->arena, url)) != NULL)
		*ARENA_PUSH(allowlist->arena, allowlist->sites, allowlist->count) = site;
	return site != NULL;
}

bool
url_is_local(struct str url)
{
	static const char *const hosts[] = { "localhost", "127.0.0.1", "[::1]" };
	struct str scheme, rest;

	str_cut(url, "://", &scheme, &rest);
	rest = up_to(rest, "/?#");
	for (size_t i = 0; i < nitems(hosts); i++)
		if ((str_is(scheme, "http") || str_is(scheme, "https")) &&
		    str_starts(rest, hosts[i]) && !str_contains(rest, "@") &&
		    (rest.len == strlen(hosts[i]) || rest.ptr[strlen(hosts[i])] == ':'))
			return true;
	return str_is(scheme, "file");
}
