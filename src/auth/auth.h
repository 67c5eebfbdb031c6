/* A credential becomes an identity.  Whether that user exists is for the host to say. */
#pragma once

#include "auth/provider.h"
#include "mcp/server/server.h"

#define AUTH_DEFAULT_REALM "superset"

enum sign_in {
	SIGN_IN_NONE,
	SIGN_IN_SUPERSET, /* facetd issues tokens of its own to those whom Superset vouches for */
};

struct auth_options {
	struct str jwt_secret, jwt_public_key; /* the files' contents; at most one */
	const char *jwt_issuer, *jwt_audience;
	const char *user_claim;
	const char *const *required_scopes; /* ended by NULL; may be NULL */
	const char *realm; /* how its own scopes begin, before the colon; NULL for the default */
	bool needs_own_scope; /* of a provider's token; else foreign scopes limit nothing */
	const char *dev_user; /* used for a missing token, never for a bad one */

	/* In place of those two files, the keys that the provider publishes. */
	bool uses_jwks;
	const char *jwks_url; /* NULL to find it from the issuer */
	struct str jwks_ca;
	int64_t jwks_max_age, jwks_grace; /* seconds */

	bool accepts_api_keys;
	const char *const *api_key_prefixes; /* ended by NULL */

	int sign_in; /* enum sign_in */
	bool accepts_documents; /* of clients whose ID is a URL */
	int64_t sign_in_lifetime, token_lifetime_max; /* seconds */
	const char *resource; /* the endpoint's URL, for which alone those tokens are good */
	const char *const *document_hosts; /* private ones, whose clients' documents are fetched */
	struct str document_ca;

	/* Superset's own, for the guests of embedded dashboards. */
	struct str guest_secret;
	const char *guest_audience;
};

struct identity {
	struct str name;
	bool is_email;
	struct str user_id; /* if known, the user of that name must be this one */
	const struct json *scopes; /* a list of strings; NULL when the token limits nothing */
	const char *realm; /* as in the options */
	const struct json *claims; /* of a user's JWT */
	const struct json *guest; /* a guest token's claims, whose shape has been checked */
	struct str guest_token; /* which is Superset's own, and is passed on to it alone */
};

struct auth;

/*
 * Belongs to the arena, and borrows the options.  Without a key every token is bad.  The client is
 * copied, and may be NULL unless `uses_jwks'.  On failure: NULL and `*error'.
 */
struct auth *auth_new(struct arena *, const struct auth_options *, const struct provider_client *,
    const char **error);

const struct auth_options *auth_get_options(const struct auth *);

/* The provider that the options name. */
struct provider auth_provider(const struct auth_options *, const struct provider_client *);

/* Whether any of Superset's users could sign in with these options. */
bool auth_admits_users(const struct auth_options *);

/* Whether the token is one for the host to look up, and not for auth_identify(). */
bool auth_is_api_key(const struct auth *, struct str token);

/*
 * `token' is STR_NONE when the request has none.  Why one is refused goes to the log.
 * The task may have to wait for the provider's keys; without those it may be NULL.
 */
enum mcp_admission auth_identify(
    const struct auth *, struct task *, struct arena *, struct str token, struct identity *);

/* What a client should ask its provider for, to use the tools.  Ended by NULL. */
const char *const *auth_client_scopes(struct arena *, const struct auth_options *, bool writes);

/*
 * A token that auth_identify() accepts for `name', limited by that user's roles
 * alone; STR_NONE unless the key is a secret.
 */
struct str auth_issue(const struct auth *, struct arena *, struct str name, int64_t lifetime_s);

/*
 * Whether the scopes allow `action' ("read" or "write") on `resource' ("dashboard", "Chart", ...).
 * If that is NULL, they must allow it on all.
 */
bool identity_may(const struct identity *, const char *resource, const char *action);

/* The scopes of which any one would allow that, the widest first.  Ended by NULL. */
const char *const *identity_scopes_for(
    struct arena *, const struct identity *, const char *resource, const char *action);
