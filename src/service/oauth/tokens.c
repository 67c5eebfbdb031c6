#include "service/oauth/tokens.h"
#include "base/log.h"
#include "service/oauth/credentials.h"
#include "service/oauth/scopes.h"
#include "service/oauth/store.h"
#include "service/oauth/uri.h"

#define VERIFIER_MIN 43
#define VERIFIER_MAX 128

/* A request whose client is known. */
struct client_post {
	const struct oauth_exchange *x;
	struct oauth_store store;
	const struct json *form;
	struct str client_id;
};

static void
refuse_client(const struct oauth_exchange *x, const char *cause)
{
	http_set_header(x->request, "WWW-Authenticate", "Basic realm=\"" PACKAGE_NAME "\"");
	oauth_exchange_refuse(x, 401, "invalid_client", cause);
}

static void
refuse_outcome(const struct client_post *r, enum oauth_outcome outcome)
{
	if (outcome == OAUTH_UNAVAILABLE)
		oauth_exchange_refuse(r->x, 503, "temporarily_unavailable", r->store.reason);
	else
		oauth_exchange_refuse(r->x, 400,
		    outcome == OAUTH_SCOPE_REFUSED ? "invalid_scope" : "invalid_grant",
		    r->store.reason);
}

/* A client with a document has no secret, and its codes and tokens are bound to its URL. */
static enum oauth_outcome
check_client(struct client_post *r, const struct oauth_credentials *client)
{
	if (!oauth_names_document(client->id))
		return oauth_store_check_client(&r->store, client->id, client->secret);
	r->store.reason =
	    "a client with a document gives its HTTPS URL as client_id, and no secret";
	return oauth_is_document_url(r->x->arena, client->id) && client->secret.len == 0 ?
	    OAUTH_DONE :
	    OAUTH_REFUSED;
}

/* False if it has replied. */
static bool
begin(struct client_post *r, const struct oauth_exchange *x)
{
	struct oauth_credentials client;
	enum oauth_outcome outcome;
	struct str header;
	const char *cause;

	*r = (struct client_post){ .x = x, .store = { .service = x->service, .task = x->task } };
	if ((r->form = oauth_exchange_form(x, &cause)) == NULL) {
		oauth_exchange_refuse(x, 400, "invalid_request", cause);
		return false;
	}
	cause = http_header(x->request, "Authorization", &header) > 1 ?
	    "there are two Authorization headers" :
	    oauth_credentials_read(x->arena, header, r->form, &client);
	if (cause != NULL) {
		refuse_client(x, cause);
		return false;
	}
	r->client_id = client.id;
	if ((outcome = check_client(r, &client)) == OAUTH_REFUSED)
		refuse_client(x, r->store.reason);
	else if (outcome != OAUTH_DONE)
		refuse_outcome(r, outcome);
	return outcome == OAUTH_DONE;
}

static void
answer(const struct client_post *r, enum oauth_outcome outcome, const struct oauth_tokens *tokens,
    const char *event)
{
	struct json *body = json_new_object(r->x->arena);

	if (outcome != OAUTH_DONE) {
		refuse_outcome(r, outcome);
		return;
	}
	json_put_str(body, "access_token", tokens->access);
	json_put_cstr(body, "token_type", "Bearer");
	json_put_int(body, "expires_in", tokens->expires_in);
	json_put_str(body, "refresh_token", tokens->refresh);
	json_put_str(body, "scope", tokens->scopes);
	oauth_exchange_audit(r->x, tokens->username, r->client_id, event);
	oauth_exchange_reply(r->x, 200, body);
}

static bool
is_verifier(struct str text)
{
	return text.len >= VERIFIER_MIN && text.len <= VERIFIER_MAX &&
	    str_is_made_of(text.ptr, STR_LETTERS STR_DIGITS "-._~");
}

static void
redeem(struct client_post *r)
{
	const struct oauth_redemption redemption = { .code = json_get_str(r->form, "code"),
		.client_id = r->client_id,
		.verifier = json_get_str(r->form, "code_verifier"),
		.redirect_uri = json_get_str(r->form, "redirect_uri") };
	struct oauth_tokens tokens;

	if (redemption.code.len == 0 || redemption.verifier.len == 0)
		oauth_exchange_refuse(
		    r->x, 400, "invalid_request", "both code and code_verifier are needed");
	else if (!is_verifier(redemption.verifier))
		oauth_exchange_refuse(r->x, 400, "invalid_grant",
		    "code_verifier must be 43 to 128 letters, digits or -._~");
	else
		answer(r, oauth_store_redeem(&r->store, &redemption, &tokens), &tokens, "issued");
}

static void
refresh(struct client_post *r)
{
	struct str token = json_get_str(r->form, "refresh_token"), scopes;
	struct oauth_tokens tokens;

	if (token.len == 0)
		oauth_exchange_refuse(r->x, 400, "invalid_request", "refresh_token is missing");
	else if (!oauth_scopes_read(r->x->arena, json_get_str(r->form, "scope"), &scopes))
		oauth_exchange_refuse(r->x, 400, "invalid_scope", "a scope is not known");
	else
		answer(r, oauth_store_refresh(&r->store, token, r->client_id, scopes, &tokens),
		    &tokens, "refreshed");
}

void
oauth_serve_token(struct oauth_exchange *x)
{
	struct client_post r;
	struct str grant_type, resource;

	if (!begin(&r, x))
		return;
	grant_type = json_get_str(r.form, "grant_type");
	resource = json_get_str(r.form, "resource");
	if (grant_type.len == 0)
		oauth_exchange_refuse(x, 400, "invalid_request", "grant_type is missing");
	else if (resource.len > 0 && !oauth_is_same_resource(resource, x->resource))
		oauth_exchange_refuse(x, 400, "invalid_target",
		    arena_printf(x->arena, "the only resource here is %s", x->resource));
	else if (str_is(grant_type, "authorization_code"))
		redeem(&r);
	else if (str_is(grant_type, "refresh_token"))
		refresh(&r);
	else
		oauth_exchange_refuse(x, 400, "unsupported_grant_type",
		    "grant_type must be authorization_code or refresh_token");
}

/* A token says what kind it is, so token_type_hint is not needed. */
void
oauth_serve_revocation(struct oauth_exchange *x)
{
	struct client_post r;
	enum oauth_outcome outcome;
	struct str token;

	if (!begin(&r, x))
		return;
	if ((token = json_get_str(r.form, "token")).len == 0) {
		oauth_exchange_refuse(x, 400, "invalid_request", "token is missing");
	} else if ((outcome = oauth_store_revoke_token(&r.store, token, r.client_id)) !=
	    OAUTH_DONE) {
		refuse_outcome(&r, outcome);
	} else {
		log_rate_limited(LOG_LEVEL_INFO, "the client %.*s asked to revoke a token",
		    STR_ARG(r.client_id));
		oauth_exchange_reply(x, 200, json_new_object(x->arena));
	}
}
