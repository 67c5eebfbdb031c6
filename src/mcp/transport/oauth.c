#include <string.h>

#include "base/url.h"
#include "mcp/transport/oauth.h"

#define WELL_KNOWN "/.well-known/oauth-protected-resource"

/* Whether it can stand between the quotes of a header, as one word. */
static bool
is_quotable(const char *text)
{
	for (; *text != '\0'; text++)
		if (*text <= ' ' || *text > '~' || *text == '"' || *text == '\\')
			return false;
	return true;
}

static void
add_parameter(struct buf *challenge, const char *name, struct str value)
{
	if (value.len > 0)
		buf_printf(challenge, "%s %s=\"%.*s\"",
		    challenge->len > strlen("Bearer") ? "," : "", name, STR_ARG(value));
}

static struct str
format_metadata(struct arena *arena, const struct mcp_oauth *oauth, const char *provider,
    const struct json *scopes)
{
	struct json *metadata = json_new_object(arena), *issuers;

	json_put_cstr(metadata, "resource", oauth->resource);
	issuers = json_put_array(metadata, "authorization_servers");
	if (oauth->issuer != NULL)
		json_push_cstr(issuers, oauth->issuer);
	if (provider != NULL)
		json_push_cstr(issuers, provider);
	if (json_count(scopes) > 0)
		json_put(metadata, "scopes_supported", scopes);
	json_put(metadata, "bearer_methods_supported", json_literal(arena, "[\"header\"]"));
	return json_text(arena, metadata);
}

const char *
mcp_oauth_own_issuer(struct arena *arena, const char *url)
{
	struct url parts = url_split(str_from(url));

	if (!str_ends(parts.path, "/mcp"))
		return arena_cstr(arena, parts.origin);
	return arena_printf(arena, "%.*s/%.*s", STR_ARG(parts.origin),
	    (int)(parts.path.len - strlen("/mcp")), parts.path.ptr);
}

const char *
mcp_oauth_init(struct mcp_oauth *oauth, struct arena *arena, const struct mcp_http_options *options,
    const char *url)
{
	struct json *list = json_new_array(arena);
	struct buf words = { .arena = arena };
	struct url parts = url_split(arena_str(arena, str_from(url)));

	if (!url_is_http(parts) || !is_quotable(url) || strpbrk(url, "?#") != NULL)
		return "the public URL must look like https://HOST/PATH, with no query or fragment";
	oauth->origin = arena_cstr(arena, parts.origin);
	oauth->resource = arena_strdup(arena, url);
	oauth->issuer = options->is_issuer ? mcp_oauth_own_issuer(arena, url) : NULL;
	oauth->path = parts.path;
	for (const char *const *scope = options->scopes; scope != NULL && *scope != NULL; scope++) {
		if (!is_quotable(*scope))
			return "a scope must be ASCII, with no blank, quote or backslash";

		/* This scope concerns only the client and its issuer. */
		if (strcmp(*scope, "offline_access") == 0)
			continue;
		json_push_cstr(list, *scope);
		buf_join(&words, " ", "%s", *scope);
	}
	if (options->issuer != NULL || options->is_issuer) {
		oauth->metadata = format_metadata(arena, oauth, options->issuer, list);
		oauth->metadata_url = str_printf(arena, "%s" WELL_KNOWN "%s%.*s", oauth->origin,
		    oauth->path.len > 0 ? "/" : "", STR_ARG(oauth->path));
	}
	oauth->scopes = buf_str(&words);
	return NULL;
}

/* Some providers are asked for a scope by a URI that ends in its name. */
static bool
lists_any(struct arena *arena, struct str scopes, const char *const *wanted)
{
	struct str word;

	while (str_next_word(&scopes, " ", &word))
		for (size_t i = 0; wanted[i] != NULL; i++)
			if (str_is(word, wanted[i]) ||
			    str_ends(word, arena_printf(arena, "/%s", wanted[i])))
				return true;
	return false;
}

const char *
mcp_oauth_challenge(const struct mcp_oauth *oauth, struct arena *arena, const char *error,
    const char *const *wanted)
{
	struct buf challenge = { .arena = arena }, scopes = { .arena = arena };

	buf_add(&scopes, oauth->scopes);
	if (wanted != NULL && wanted[0] != NULL && is_quotable(wanted[0]) &&
	    !lists_any(arena, oauth->scopes, wanted))
		buf_join(&scopes, " ", "%s", wanted[0]);
	buf_puts(&challenge, "Bearer");
	add_parameter(&challenge, "resource_metadata", oauth->metadata_url);
	add_parameter(&challenge, "scope", buf_str(&scopes));
	add_parameter(&challenge, "error", str_from(error));
	return challenge.data;
}

bool
mcp_oauth_serves(const struct mcp_oauth *oauth, struct str path)
{
	if (oauth->metadata.len == 0 || !str_starts(path, WELL_KNOWN))
		return false;
	path = str_slice(path, strlen(WELL_KNOWN), path.len);
	if (path.len > 0 && !str_starts(path, "/"))
		return false;
	path = str_trim(path, "/");
	return path.len == 0 || str_is(path, "mcp") || str_eq(path, oauth->path);
}
