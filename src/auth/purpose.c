#include "auth/purpose.h"

static bool
has_any(const struct json *claims, const char *const *names)
{
	for (; *names != NULL; names++)
		if (json_get(claims, *names) != NULL)
			return true;
	return false;
}

/* Each kind has a media type that ends in +jwt.  That of access tokens is in RFC 9068. */
static bool
header_names_other_kind(struct str type)
{
	struct str head, name = type;

	while (str_cut(name, "/", &head, &type) || str_cut(name, "-", &head, &type))
		name = type;
	return str_cut(name, "+", &head, &type) && !str_is_nocase(head, "at");
}

/* Keycloak names the kind in `typ', Cognito in `token_use', and Python libraries in the rest. */
static bool
claims_name_other_kind(const struct json *claims)
{
	static const char *const keys[] = { "typ", "token_use", "type", "token_type" };
	static const char *const kinds[] = { "id", "logout", "refresh", "offline", "dpop", NULL };

	for (size_t i = 0; i < nitems(keys); i++)
		if (str_index_nocase(json_get_str(claims, keys[i]), kinds) >= 0)
			return true;
	return false;
}

const char *
purpose_error(struct str header_type, const struct json *claims, bool has_scope_claim)
{
	static const char *const hashes[] = { "at_hash", "c_hash", "s_hash", NULL };

	if (json_get(claims, "cnf") != NULL)
		return "it is bound to a key or a certificate, and so is no bearer token";
	if (json_get(claims, "events") != NULL)
		return "it tells of a logout or another event, and is no access token";

	/* Some providers copy the nonce into their access tokens, which have scopes. */
	if (has_any(claims, hashes) || (json_get(claims, "nonce") != NULL && !has_scope_claim))
		return "it is an ID token, and no access token";
	if (header_names_other_kind(header_type) || claims_name_other_kind(claims))
		return "its type is not that of a bearer access token";
	return NULL;
}

bool
purpose_shows_provider(const struct json *claims)
{
	static const char *const signs[] = { "client_id", "azp", "cid", "appid", "tid", "auth_time",
		"sid", NULL };

	return has_any(claims, signs);
}
