#include "auth/provider.h"
#include "base/url.h"

#define OAUTH_METADATA "/.well-known/oauth-authorization-server"
#define OPENID_METADATA "/.well-known/openid-configuration"

/* One reading of the provider, which may take several requests. */
struct provider_fetch {
	const struct provider *provider;
	struct task *task;
	struct arena *arena;
	int64_t until;
	bool is_down;
};

bool
provider_url_is_safe(struct str url)
{
	struct url parts = url_split(url);

	for (size_t i = 0; i < url.len; i++)
		if (url.ptr[i] <= ' ' || url.ptr[i] > '~' || url.ptr[i] == '\\')
			return false;
	return url_is_http(parts) && !str_contains(parts.authority, "@") &&
	    (str_is_nocase(parts.scheme, "https") || url_is_loopback(parts.authority));
}

static const char *
fetch_object(struct provider_fetch *fetch, const char *url, const struct json **object)
{
	const struct provider *provider = fetch->provider;
	struct http_response response;

	if (!provider_url_is_safe(str_from(url)))
		return arena_printf(fetch->arena, "%s: it is not an https URL", url);
	response = provider->client.fetch(provider->client.http, fetch->task, fetch->arena,
	    &(struct http_fetch){ .method = "GET",
		.url = url,
		.max_bytes = PROVIDER_MAX_BYTES,
		.until = fetch->until,
		.ca_pem = provider->ca_pem });
	fetch->is_down = response.outcome != HTTP_ANSWERED;
	if (fetch->is_down)
		return arena_printf(fetch->arena, "%s: %s", url, response.cause);
	if (response.status != 200)
		return arena_printf(fetch->arena, "%s: HTTP status %d", url, response.status);
	*object = json_read(fetch->arena, response.body, NULL);
	return json_is(*object, JSON_OBJECT) ?
	    NULL :
	    arena_printf(fetch->arena, "%s: it is not a JSON object", url);
}

static const char *
fetch_metadata(struct provider_fetch *fetch, const char *url, const struct json **metadata)
{
	const char *error = fetch_object(fetch, url, metadata);
	const struct json *issuer;

	if (error != NULL)
		return error;
	issuer = json_get(*metadata, "issuer");
	if (json_is_text(issuer, fetch->provider->issuer))
		return NULL;
	return arena_printf(fetch->arena, "%s: its issuer is \"%.*s\", which is not jwt_issuer",
	    url, STR_ARG(provider_url_is_safe(json_str(issuer)) ? json_str(issuer) : STR("?")));
}

/* Tries the places that MCP clients try, in their order, until one has the member `needed'. */
static const char *
discover(struct provider_fetch *fetch, const char *needed, const struct json **metadata)
{
	struct arena *arena = fetch->arena;
	struct buf errors = { .arena = arena };
	struct url issuer = url_split(str_from(fetch->provider->issuer));
	const char *origin = arena_cstr(arena, issuer.origin), *urls[3];
	const char *tail =
	    issuer.path.len > 0 ? arena_printf(arena, "/%.*s", STR_ARG(issuer.path)) : "";

	urls[0] = arena_printf(arena, "%s" OAUTH_METADATA "%s", origin, tail);
	urls[1] = arena_printf(arena, "%s" OPENID_METADATA "%s", origin, tail);
	urls[2] = arena_printf(arena, "%s%s" OPENID_METADATA, origin, tail);
	for (size_t i = 0; i < (issuer.path.len > 0 ? 3U : 2U) && !fetch->is_down; i++) {
		const char *error = fetch_metadata(fetch, urls[i], metadata);

		if (error == NULL && json_is(json_get(*metadata, needed), JSON_STRING))
			return NULL;
		if (error == NULL)
			error = arena_printf(arena, "%s: it has no %s", urls[i], needed);
		buf_printf(&errors, "%s%s", i > 0 ? "; " : "", error);
	}
	return errors.data;
}

const char *
provider_read_metadata(const struct provider *provider, struct task *task, struct arena *arena,
    const struct json **metadata)
{
	struct provider_fetch fetch = { provider, task, arena, clock_ms() + PROVIDER_TIMEOUT_MS,
		false };

	return discover(&fetch, "authorization_endpoint", metadata);
}

static const char *
discover_keys(struct provider_fetch *fetch, const char **url)
{
	const struct json *metadata = NULL;
	const char *error = discover(fetch, "jwks_uri", &metadata);
	struct str named;

	if (error != NULL)
		return error;
	named = json_get_str(metadata, "jwks_uri");
	*url = arena_cstr(fetch->arena, named);

	/* A remote provider must not point us at this machine's own ports. */
	if (!provider_url_is_safe(named) ||
	    (str_starts_nocase(named, "http:") &&
		!str_starts_nocase(str_from(fetch->provider->issuer), "http:")))
		return "the jwks_uri in the provider's metadata is not an https URL";
	return NULL;
}

const char *
provider_read_keys(
    const struct provider *provider, struct task *task, struct arena *arena, struct jwks *keys)
{
	struct provider_fetch fetch = { provider, task, arena, clock_ms() + PROVIDER_TIMEOUT_MS,
		false };
	const char *url = provider->jwks_url, *error;
	const struct json *document = NULL;

	if (url == NULL && (error = discover_keys(&fetch, &url)) != NULL)
		return error;
	if ((error = fetch_object(&fetch, url, &document)) != NULL)
		return error;
	error = jwks_read(arena, document, keys);
	return error != NULL ? arena_printf(arena, "%s: %s", url, error) : NULL;
}
