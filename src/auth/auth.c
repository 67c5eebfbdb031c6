#include <ctype.h>
#include <time.h>

#include "auth/auth.h"
#include "auth/keyring.h"
#include "auth/purpose.h"
#include "base/log.h"

struct auth {
	const struct auth_options *options;
	const char *user_claim;
	const struct jwt_key *key; /* without this or a keyring, every token is bad */
	struct keyring *keyring;
	const struct jwt_key *guest_key;
};

const struct auth_options *
auth_get_options(const struct auth *auth)
{
	return auth->options;
}

struct provider
auth_provider(const struct auth_options *options, const struct provider_client *client)
{
	return (
	    struct provider){ options->jwt_issuer, options->jwks_url, options->jwks_ca, *client };
}

bool
auth_admits_users(const struct auth_options *options)
{
	return options->jwt_secret.len > 0 || options->jwt_public_key.len > 0 ||
	    options->uses_jwks || options->accepts_api_keys || options->sign_in != SIGN_IN_NONE ||
	    options->dev_user != NULL;
}

struct auth *
auth_new(struct arena *arena, const struct auth_options *options,
    const struct provider_client *client, const char **error)
{
	bool has_secret = options->jwt_secret.ptr != NULL;
	bool has_public_key = options->jwt_public_key.ptr != NULL;
	struct auth *auth = ARENA_NEW(arena, struct auth);

	auth->options = options;
	auth->user_claim = options->user_claim != NULL ? options->user_claim : "sub";
	if (options->guest_secret.ptr != NULL &&
	    (auth->guest_key = jwt_key_from_secret(arena, options->guest_secret, error)) == NULL)
		return NULL;
	if (options->uses_jwks) {
		struct provider provider = auth_provider(options, client);

		auth->keyring = keyring_new(arena, &provider,
		    (struct keyring_limits){
			options->jwks_max_age * 1000, options->jwks_grace * 1000 });
		return auth;
	}
	if (!has_secret && !has_public_key)
		return auth;
	if (has_secret && has_public_key)
		*error = "there is both a JWT secret and a JWT public key; keep one";
	else if (str_from(options->jwt_audience).len == 0)
		*error = "there is a JWT key but no audience for tokens to name";
	else if (has_secret)
		auth->key = jwt_key_from_secret(arena, options->jwt_secret, error);
	else
		auth->key = jwt_key_from_pem(arena, options->jwt_public_key, error);
	return auth->key != NULL ? auth : NULL;
}

/* A list of strings; NULL if the claim is neither text nor such a list. */
static const struct json *
scope_list(struct arena *arena, const struct json *claim)
{
	if (json_is(claim, JSON_ARRAY)) {
		JSON_FOREACH (item, claim)
			if (!json_is(item->value, JSON_STRING))
				return NULL;
		return claim;
	}
	return json_is(claim, JSON_STRING) ? json_split(arena, json_str(claim), " ") : NULL;
}

/* The first claim that names a scope counts.  If all are empty, so is the list. */
static bool
read_scopes(struct arena *arena, const struct json *claims, const struct json **scopes)
{
	static const char *const names[] = { "scope", "scp", "scopes" };

	for (size_t i = 0; i < nitems(names); i++) {
		const struct json *claim = json_get(claims, names[i]), *list;

		if (claim == NULL)
			continue;
		if ((list = scope_list(arena, claim)) == NULL)
			return false;
		if (json_count(*scopes) == 0)
			*scopes = list;
	}
	return true;
}

/* Sets `*error' for a bad token. */
static enum mcp_admission
verify(const struct auth *auth, struct task *task, struct arena *arena, struct str token,
    const struct json **claims, const char **error)
{
	struct jwt_requirements requirements = {
		.issuer = auth->options->jwt_issuer,
		.audience = auth->options->jwt_audience,
		.now = time(NULL),
	};
	const struct jwt_key *key = auth->key;
	struct jwt_header header;

	if (auth->keyring != NULL) {
		if ((*error = jwt_preview(arena, token, &requirements, &header)) != NULL)
			return MCP_BAD_TOKEN;
		if (!keyring_find(auth->keyring, task, &header, &key))
			return MCP_UNVERIFIED;
		requirements.now = time(NULL);
	}
	if (key == NULL) {
		*error = auth->keyring != NULL ? "the provider has no key of its ID and algorithm" :
						 "no JWT key is configured";
		return MCP_BAD_TOKEN;
	}
	*claims = jwt_verify(arena, key, token, &requirements, error);
	return *claims != NULL ? MCP_ADMITTED : MCP_BAD_TOKEN;
}

/* Some providers let users type in any address, and only mark it as unverified. */
static bool
is_email_unverified(const struct json *claims)
{
	static const char *const marks[] = { "email_verified", "verified_email", "xms_edov" };

	for (size_t i = 0; i < nitems(marks); i++) {
		const struct json *mark = json_get(claims, marks[i]);

		if (mark != NULL && !json_is_true(mark) && !str_is_nocase(json_str(mark), "true") &&
		    !json_is_text(mark, "1") && json_int_or(mark, 0) != 1)
			return true;
	}
	return false;
}

/* Returns why the token is refused, or NULL. */
static const char *
read_identity(const struct auth *auth, struct arena *arena, struct str token,
    const struct json *claims, struct identity *identity)
{
	identity->claims = claims;
	identity->name = json_get_str(claims, auth->user_claim);
	if (identity->name.len == 0 || !str_is_text(identity->name))
		return "its user claim is missing, or is not a name";
	identity->is_email = str_is(str_from(auth->user_claim), "email");
	if (identity->is_email && is_email_unverified(claims))
		return "its email address is not verified";
	if (!read_scopes(arena, claims, &identity->scopes))
		return "its scopes are malformed";
	return purpose_error(jwt_type(arena, token), claims, identity->scopes != NULL);
}

/* A token with an unreadable row-level security rule is refused, or the rule would be lost. */
static bool
is_guest_token(const struct json *claims)
{
	const struct json *rules = json_get(claims, "rls_rules"), *user = json_get(claims, "user");

	JSON_FOREACH (rule, rules)
		if (!json_is(json_get(rule->value, "clause"), JSON_STRING))
			return false;
	return json_has_text(claims, "type", "guest") && json_is(rules, JSON_ARRAY) &&
	    json_is(json_get(claims, "resources"), JSON_ARRAY) && json_is(user, JSON_OBJECT) &&
	    json_is_nothing_or(json_get(user, "username"), JSON_STRING);
}

/* Returns why the token is not a guest token, or NULL. */
static const char *
read_guest(
    const struct auth *auth, struct arena *arena, struct str token, struct identity *identity)
{
	struct jwt_requirements requirements = { .audience = auth->options->guest_audience,
		.now = time(NULL) };
	const struct json *claims, *name;
	const char *error;

	if (auth->guest_key == NULL)
		return "no guest secret is configured";
	if ((claims = jwt_verify(arena, auth->guest_key, token, &requirements, &error)) == NULL)
		return error;
	if (!is_guest_token(claims))
		return "it lacks the claims of one";
	name = json_get(json_get(claims, "user"), "username");
	*identity = (struct identity){ .name = name != NULL ? json_str(name) : STR("guest_user"),
		.guest = claims,
		.guest_token = token };
	return NULL;
}

static const char *
realm_or_default(const char *realm)
{
	return realm != NULL ? realm : AUTH_DEFAULT_REALM;
}

static const char *
own_scope(struct arena *arena, const struct auth_options *options, const char *action)
{
	return arena_printf(arena, "%s:%s", realm_or_default(options->realm), action);
}

/* What follows REALM: in a scope of that realm; absent for any other. */
static struct str
within(const char *realm, struct str scope)
{
	struct str head, rest;

	return str_cut(scope, ":", &head, &rest) && str_is(head, realm_or_default(realm)) ?
	    rest :
	    STR_NONE;
}

/* Scopes spell the name of a permission's class with a small first letter. */
static bool
names_resource(struct str word, struct str resource)
{
	return resource.len > 0 && word.len > 0 &&
	    word.ptr[0] == tolower((unsigned char)resource.ptr[0]) &&
	    str_eq(str_slice(word, 1, word.len), str_slice(resource, 1, resource.len));
}

/* REALM:ACTION covers every resource, and REALM:RESOURCE:ACTION one. */
static bool
scopes_allow(const struct identity *identity, struct str resource, struct str action)
{
	JSON_FOREACH (item, identity->scopes) {
		struct str scope = within(identity->realm, json_str(item->value)), first, second;

		if (scope.ptr == NULL)
			continue;
		if (!str_cut(scope, ":", &first, &second) ?
			str_eq(first, action) :
			names_resource(first, resource) && str_eq(second, action))
			return true;
	}
	return false;
}

static bool
scopes_satisfy(const struct identity *identity, const char *required)
{
	struct str own = within(identity->realm, str_from(required)), resource, action;

	return json_lists(identity->scopes, str_from(required)) ||
	    (own.ptr != NULL && str_cut(own, ":", &resource, &action) &&
		scopes_allow(identity, resource, action));
}

static bool
has_own_scope(const struct identity *identity)
{
	JSON_FOREACH (item, identity->scopes)
		if (within(identity->realm, json_str(item->value)).ptr != NULL)
			return true;
	return false;
}

/* Returns a scope that the token lacks, or NULL. */
static const char *
check_scopes(struct arena *arena, const struct auth_options *options, struct identity *identity)
{
	const char *const *required = options->required_scopes;

	for (; required != NULL && *required != NULL; required++)
		if (!scopes_satisfy(identity, *required))
			return *required;
	if (has_own_scope(identity) ||
	    (identity->scopes == NULL && !options->uses_jwks &&
		!purpose_shows_provider(identity->claims)))
		return NULL;
	if (identity->scopes != NULL && json_count(identity->scopes) == 0)
		return arena_printf(
		    arena, "%s; its scope claim is empty", own_scope(arena, options, "read"));
	if (options->needs_own_scope)
		return arena_printf(arena,
		    "%1$s:read; if the provider cannot issue that, see needs_%1$s_scope",
		    realm_or_default(options->realm));
	identity->scopes = NULL;
	return NULL;
}

bool
auth_is_api_key(const struct auth *auth, struct str token)
{
	const struct auth_options *options = auth->options;

	for (size_t i = 0; options->accepts_api_keys && options->api_key_prefixes[i] != NULL; i++)
		if (str_starts(token, options->api_key_prefixes[i]))
			return true;
	return false;
}

enum mcp_admission
auth_identify(const struct auth *auth, struct task *task, struct arena *arena, struct str token,
    struct identity *identity)
{
	struct identity claimed = { .realm = auth->options->realm };
	const struct json *claims = NULL;
	const char *error = NULL, *guest_cause = NULL;
	enum mcp_admission admission;

	*identity = (struct identity){ 0 };
	if (token.ptr == NULL) {
		identity->name = str_from(auth->options->dev_user);
		return identity->name.len > 0 ? MCP_ADMITTED : MCP_NO_TOKEN;
	}
	if ((admission = verify(auth, task, arena, token, &claims, &error)) == MCP_UNVERIFIED)
		return admission;

	/* The two secrets may be the same, and a guest's token must not then pass for a user's. */
	if ((admission != MCP_ADMITTED || is_guest_token(claims)) &&
	    (guest_cause = read_guest(auth, arena, token, identity)) == NULL)
		return MCP_ADMITTED;
	if (admission != MCP_ADMITTED ||
	    (error = read_identity(auth, arena, token, claims, &claimed)) != NULL) {
		if (auth->guest_key != NULL && guest_cause != NULL)
			error = arena_printf(arena, "%s; as a guest token, %s", error, guest_cause);
		log_rate_limited(LOG_LEVEL_INFO, "a token was refused: %s", error);
		return MCP_BAD_TOKEN;
	}
	if ((error = check_scopes(arena, auth->options, &claimed)) != NULL) {
		log_rate_limited(
		    LOG_LEVEL_INFO, "a token was refused: it lacks the scope %s", error);
		return MCP_INSUFFICIENT_SCOPE;
	}
	*identity = claimed;
	return MCP_ADMITTED;
}

/* If required_scopes names this realm, the operator has chosen; but every client needs read. */
const char *const *
auth_client_scopes(struct arena *arena, const struct auth_options *options, bool writes)
{
	const char *const *required = options->required_scopes;
	const char **scopes = NULL;
	bool is_chosen = false, reads = false;
	size_t count = 0;

	for (; required != NULL && *required != NULL; required++) {
		bool is_own = within(options->realm, str_from(*required)).ptr != NULL;

		is_chosen |= is_own;
		reads |= is_own && str_ends(str_from(*required), ":read");
		*ARENA_PUSH(arena, scopes, count) = *required;
	}
	if (!reads && (is_chosen || options->needs_own_scope))
		*ARENA_PUSH(arena, scopes, count) = own_scope(arena, options, "read");
	if (writes && !is_chosen && options->needs_own_scope)
		*ARENA_PUSH(arena, scopes, count) = own_scope(arena, options, "write");
	return arena_extend(arena, scopes, count, sizeof(*scopes));
}

/* Any scope at all limits a token, so the two widest go with the required ones. */
static struct str
issued_scopes(struct arena *arena, const struct auth_options *options)
{
	const char *const widest[] = { own_scope(arena, options, "read"),
		own_scope(arena, options, "write"), NULL };
	const char *const *required = options->required_scopes;
	struct buf scopes = { .arena = arena };

	buf_printf(&scopes, "%s %s", widest[0], widest[1]);
	for (; *required != NULL; required++)
		if (str_index(str_from(*required), widest) < 0)
			buf_printf(&scopes, " %s", *required);
	return buf_str(&scopes);
}

struct str
auth_issue(const struct auth *auth, struct arena *arena, struct str name, int64_t lifetime_s)
{
	const struct auth_options *options = auth->options;
	struct json *claims = json_new_object(arena);
	int64_t now = time(NULL);

	if (options->jwt_secret.ptr == NULL)
		return STR_NONE;
	json_put_str(claims, auth->user_claim, name);
	json_put_given_cstr(claims, "iss", options->jwt_issuer);
	json_put_cstr(claims, "aud", options->jwt_audience);
	json_put_int(claims, "iat", now);
	json_put_int(claims, "exp", now + lifetime_s);
	if (options->required_scopes != NULL && options->required_scopes[0] != NULL)
		json_put_str(claims, "scope", issued_scopes(arena, options));
	return jwt_sign(arena, auth->key, claims);
}

bool
identity_may(const struct identity *identity, const char *resource, const char *action)
{
	return identity->scopes == NULL ||
	    scopes_allow(identity, str_from(resource), str_from(action));
}

const char *const *
identity_scopes_for(
    struct arena *arena, const struct identity *identity, const char *resource, const char *action)
{
	const char *realm = realm_or_default(identity->realm);
	const char **scopes = arena_array(arena, 3, sizeof(*scopes));

	scopes[0] = arena_printf(arena, "%s:%s", realm, action);
	if (resource != NULL && resource[0] != '\0')
		scopes[1] = arena_printf(arena, "%s:%c%s:%s", realm,
		    tolower((unsigned char)resource[0]), resource + 1, action);
	return scopes;
}
