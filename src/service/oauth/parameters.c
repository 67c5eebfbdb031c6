#include "service/oauth/parameters.h"
#include "base/base64.h"
#include "service/oauth/scopes.h"
#include "service/oauth/uri.h"

#define STATE_MAX_BYTES 2048
#define SHA256_BYTES 32

static struct oauth_parameters
refused(struct oauth_parameters p, const char *error, const char *description)
{
	p.error = error;
	p.description = description;
	return p;
}

struct oauth_parameters
oauth_parameters_read(struct arena *arena, const struct json *query, const char *resource)
{
	struct oauth_parameters p = { .challenge = json_get_cstr(query, "code_challenge") };
	struct str target = json_get_str(query, "resource"), hash;

	if (json_get_str(query, "state").len > STATE_MAX_BYTES)
		return refused(p, "invalid_request", "state is longer than 2048 bytes");
	p.state = json_get_cstr(query, "state");
	if (!json_has_text(query, "response_type", "code"))
		return refused(p,
		    json_get(query, "response_type") == NULL ? "invalid_request" :
							       "unsupported_response_type",
		    "response_type must be code");
	if (json_get(query, "response_mode") != NULL &&
	    !json_has_text(query, "response_mode", "query"))
		return refused(p, "invalid_request", "response_mode must be query");
	if (p.challenge == NULL || !json_has_text(query, "code_challenge_method", "S256"))
		return refused(p, "invalid_request",
		    "a code_challenge is needed, with code_challenge_method S256");
	if (!base64_decode(arena, str_from(p.challenge), BASE64_URL, &hash) ||
	    hash.len != SHA256_BYTES)
		return refused(
		    p, "invalid_request", "code_challenge is not a SHA-256 in unpadded base64url");
	if (target.len > 0 && !oauth_is_same_resource(target, resource))
		return refused(p, "invalid_target",
		    arena_printf(arena, "the only resource here is %s", resource));
	if (!oauth_scopes_read(arena, json_get_str(query, "scope"), &p.scopes))
		return refused(p, "invalid_scope", "a scope is not known");
	return p;
}
