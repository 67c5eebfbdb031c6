#include "service/oauth/registration.h"
#include "http/fields.h"
#include "service/oauth/client_metadata.h"
#include "service/oauth/store.h"

#define PER_MINUTE 120

static const struct json *
describe(struct arena *arena, const struct oauth_registration *client, const char *auth_method)
{
	struct json *body = json_new_object(arena);

	json_put_str(body, "client_id", client->id);
	json_put_int(body, "client_id_issued_at", client->created_at);
	if (client->has_secret) {
		json_put_str(body, "client_secret", client->secret);
		json_put_int(body, "client_secret_expires_at", 0);
	}
	json_put_str(body, "client_name", client->name);
	json_put(body, "redirect_uris", client->redirect_uris);
	json_put_cstr(body, "token_endpoint_auth_method", auth_method);
	json_put(body, "grant_types", json_words(arena, oauth_grant_types));
	json_put(body, "response_types", json_words(arena, WORDS("code")));
	return body;
}

static void
add(struct oauth_exchange *x, const struct oauth_client_metadata *metadata)
{
	const struct oauth_limit limit = { STR("register"), PER_MINUTE, 60 };
	struct oauth_store store = { .service = x->service, .task = x->task };
	struct oauth_registration client = { .name = metadata->name,
		.redirect_uris = metadata->redirect_uris,
		.has_secret = strcmp(metadata->auth_method, "none") != 0 };
	int64_t wait_s = 0;
	enum oauth_outcome outcome = oauth_store_attempt(&store, &limit, 1, &wait_s);

	if (outcome == OAUTH_REFUSED) {
		http_set_header(
		    x->request, "Retry-After", json_scalar_text(json_int(x->arena, wait_s)).ptr);
		oauth_exchange_refuse(x, 429, "temporarily_unavailable",
		    "too many clients have registered in the last minute");
	} else if (outcome != OAUTH_DONE || oauth_store_add_client(&store, &client) != OAUTH_DONE) {
		oauth_exchange_refuse(x, 503, "temporarily_unavailable", store.reason);
	} else {
		oauth_exchange_audit(x, STR_NONE, client.id, "registered");
		oauth_exchange_reply(x, 201, describe(x->arena, &client, metadata->auth_method));
	}
}

void
oauth_serve_registration(struct oauth_exchange *x)
{
	struct oauth_client_metadata metadata =
	    oauth_read_registration(x->arena, http_body(x->request));

	if (!http_has_type(x->request, "application/json"))
		oauth_exchange_refuse(
		    x, 400, "invalid_client_metadata", "the Content-Type must be application/json");
	else if (metadata.error != NULL)
		oauth_exchange_refuse(x, 400, metadata.error, metadata.description);
	else
		add(x, &metadata);
}
