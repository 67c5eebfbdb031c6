/* Who could sign in, and from which kinds of client. */
#include "cli/check.h"
#include "mcp/transport/oauth.h"
#include "service/oauth/password.h"
#include "service/oauth/person.h"
#include "superset/model/api_key.h"
#include "superset/store/own_schema.h"

static bool
lists(const struct json *metadata, const char *member, const char *value)
{
	return json_lists(json_get(metadata, member), str_from(value));
}

static void
check_keys(struct check *check, struct task *task, const struct provider *provider)
{
	struct arena *arena = task_arena(task);
	struct json *seen = json_new_array(arena);
	struct jwks keys;
	const char *error = provider_read_keys(provider, task, arena, &keys);

	if (error != NULL) {
		check_report(check, FAIL, "provider's keys: %s", error);
		check_advise("jwt_issuer must be spelt as in the provider's tokens. "
			     "See also jwks_url and jwks_ca_file.");
		return;
	}
	for (size_t i = 0; i < keys.count; i++) {
		struct str name = str_from(jwt_key_algorithm(keys.entries[i].key));

		if (!json_lists(seen, name))
			json_push_str(seen, name);
	}
	if (keys.count > 0)
		check_report(check, PASS, "provider's keys: %zu, for %s", keys.count,
		    json_join(arena, seen, ", "));
	else
		check_report(check, FAIL, "provider's keys: none of them can verify a signature");
}

/* Many providers list only some of their scopes, so a missing one is no failure. */
static void
check_scopes(struct check *check, struct arena *arena, const struct json *metadata)
{
	struct buf asked = { .arena = arena }, unlisted = { .arena = arena };

	for (const char *const *scope = check->runtime->settings->http.scopes; *scope != NULL;
	     scope++) {
		buf_printf(&asked, " %s", *scope);
		if (!lists(metadata, "scopes_supported", *scope))
			buf_printf(&unlisted, " %s", *scope);
	}
	if (unlisted.len > 0) {
		check_report(check, NOTE,
		    "scopes: clients will ask for some that the provider does not list:%s",
		    unlisted.data);
		check_advise("Add them there. If it cannot issue them, set client_scopes, "
			     "and needs_superset_scope = no.");
	} else if (asked.len > 0) {
		check_report(check, PASS, "scopes: clients will ask for%s", asked.data);
	}
}

/* No metadata tells which audience a provider will write, so this compares our own two names. */
static void
check_audience(struct check *check)
{
	const struct settings *s = check->runtime->settings;

	if (s->http.public_url != NULL &&
	    str_is(str_from(s->auth.jwt_audience), s->http.public_url)) {
		check_report(check, PASS, "audience: the resource that clients ask for, %s",
		    s->http.public_url);
		check_advise(
		    "The provider must issue access tokens as JWTs, with that in \"aud\".");
	} else {
		check_report(check, NOTE, "audience: %s is not the resource that clients ask for",
		    s->auth.jwt_audience);
		check_advise(
		    "Have the provider put it in \"aud\" all the same, or unset jwt_audience.");
	}
}

static void
report_clients(struct check *check, bool can_connect, const char *kind, const char *lack)
{
	if (can_connect)
		check_report(check, PASS, "clients that %s: can connect", kind);
	else
		check_report(check, NOTE, "clients that %s: cannot connect; %s", kind, lack);
}

/* Returns what keeps every client from signing a user in, or NULL. */
static const char *
flow_error(const struct json *metadata)
{
	if (!json_is(json_get(metadata, "token_endpoint"), JSON_STRING) ||
	    !lists(metadata, "response_types_supported", "code") ||
	    (json_get(metadata, "grant_types_supported") != NULL &&
		!lists(metadata, "grant_types_supported", "authorization_code")))
		return "the provider does not offer the authorization code flow";
	if (!lists(metadata, "code_challenge_methods_supported", "S256"))
		return "the provider does not list PKCE with S256, which the protocol has them demand";
	return NULL;
}

static void
check_clients(struct check *check, const struct json *metadata)
{
	const char *error = flow_error(metadata);

	if (error != NULL) {
		report_clients(check, false, "sign in by OAuth", error);
		return;
	}
	check_report(check, PASS, "provider: offers the authorization code flow with PKCE S256");
	report_clients(check, json_is(json_get(metadata, "registration_endpoint"), JSON_STRING),
	    "register themselves", "the provider has no dynamic registration");
	report_clients(check,
	    json_is_true(json_get(metadata, "client_id_metadata_document_supported")),
	    "bring a client ID metadata document", "the provider does not read those");
	report_clients(check, true, "are given a client ID by hand", NULL);
	if (!str_starts_nocase(str_from(check->runtime->settings->http.public_url), "https:"))
		report_clients(check, false, "call from a vendor's cloud",
		    "they need a public_url with https");
}

static void
check_provider(struct task *task, void *arg)
{
	struct check *check = arg;
	const struct auth_options *options = &check->runtime->settings->auth;
	const struct provider provider =
	    auth_provider(options, &(struct provider_client){ http_fetch, check->runtime->http });
	const struct json *metadata;
	const char *error;

	check_keys(check, task, &provider);
	if ((error = provider_read_metadata(&provider, task, task_arena(task), &metadata)) !=
	    NULL) {
		check_report(check, NOTE, "provider's metadata: %s", error);
		report_clients(check, false, "sign in by OAuth", "they need that metadata");
		return;
	}
	check_report(check, PASS, "provider's metadata: its issuer is %s", provider.issuer);
	check_audience(check);
	check_scopes(check, task_arena(task), metadata);
	check_clients(check, metadata);
}

static void
check_api_keys(struct task *task, void *arg)
{
	struct check *check = arg;
	struct metadata *m = metadata_open_anonymous(check->runtime->service->superset, task);

	switch (api_key_try_table(m)) {
	case API_KEYS_READABLE:
		check_report(check, PASS, "API keys: Superset's are accepted");
		break;
	case API_KEYS_ABSENT:
		check_report(
		    check, FAIL, "API keys: this release of Superset has none; unset api_keys");
		break;
	case API_KEYS_UNREADABLE:
		check_report(check, FAIL, "API keys: %s", m->error.for_log);
		check_advise("facetd's role needs SELECT on ab_api_key.");
	}
}

static void
check_pages(struct check *check, struct arena *arena)
{
	const struct settings *settings = check->runtime->settings;
	const char *issuer = mcp_oauth_own_issuer(arena, settings->auth.resource);

	if (person_uses_superset_session(arena, issuer, &settings->superset)) {
		check_report(check, PASS, "sign-in: by the session that people have with Superset");
	} else if (settings->superset.auth_type == AUTH_TYPE_OTHER) {
		check_report(check, NOTE, "sign-in: nobody can sign in through a browser");
		check_advise("Set auth_type in [superset] to db or ldap, or serve facetd under "
			     "Superset's own host.");
	} else if (!password_suits_issuer(issuer)) {
		check_report(check, FAIL, "sign-in: passwords are not taken over plain HTTP");
		check_advise("Set public_url in [server] to an https address.");
	} else {
		check_report(check, PASS, "sign-in: by password, which Superset checks against %s",
		    settings->superset.auth_type == AUTH_TYPE_LDAP ? "LDAP" : "its own users");
	}
}

static void
check_own_schema(struct task *task, void *arg)
{
	struct check *check = arg;
	struct own_transaction t;

	if (own_schema_begin(&t, check->runtime->service->own_schema, task, "check"))
		check_report(check, PASS, "sign-in: as Superset's users, with tokens for %s",
		    check->runtime->settings->auth.resource);
	else
		check_report(check, FAIL, "sign-in is off: %s", own_schema_cause(&t));
	own_schema_end(&t);
	check_pages(check, task_arena(task));
}

void
check_sign_in(struct check *check)
{
	const struct auth_options *options = &check->runtime->settings->auth;

	if (options->dev_user != NULL)
		check_report(check, NOTE, "sign-in: every request without a token runs as \"%s\"",
		    options->dev_user);
	else if (!auth_admits_users(options))
		check_report(check, NOTE,
		    "sign-in: `serve` needs sign_in, jwt_issuer, jwt_secret_file or jwt_public_key_file in [auth]");
	else if (options->uses_jwks || options->jwt_secret.len > 0 ||
	    options->jwt_public_key.len > 0)
		check_report(
		    check, PASS, "sign-in: tokens for the audience %s", options->jwt_audience);
	if (options->sign_in != SIGN_IN_NONE)
		runtime_run_task(check->runtime, check_own_schema, check);
	if (options->uses_jwks)
		runtime_run_task(check->runtime, check_provider, check);
	if (options->accepts_api_keys)
		runtime_run_task(check->runtime, check_api_keys, check);
}
