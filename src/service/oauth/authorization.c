#include "service/oauth/authorization.h"
#include "base/log.h"
#include "base/url.h"
#include "http/form.h"
#include "service/oauth/documents.h"
#include "service/oauth/parameters.h"
#include "service/oauth/scopes.h"
#include "service/oauth/uri.h"

static const struct oauth_authorization *
refuse(struct oauth_authorization *a, const char *error, const char *description)
{
	log_rate_limited(
	    LOG_LEVEL_INFO, "/oauth/authorize was refused: %s: %s", error, description);
	a->error = error;
	a->description = description;
	a->status = strcmp(error, "temporarily_unavailable") == 0 ? 503 : 400;
	return a;
}

static const char *
url_with(const struct oauth_exchange *x, const struct oauth_authorization *a, struct json *fields)
{
	json_put_given_cstr(fields, "state", a->state);
	json_put_cstr(fields, "iss", x->issuer);
	return arena_printf(x->arena, "%s%c%s", a->redirect_uri,
	    strchr(a->redirect_uri, '?') != NULL ? '&' : '?', http_form_write(x->arena, fields));
}

static const char *
url_with_error(const struct oauth_exchange *x, const struct oauth_authorization *a,
    const char *error, const char *description)
{
	struct json *fields = json_new_object(x->arena);

	json_put_cstr(fields, "error", error);
	json_put_cstr(fields, "error_description", description);
	return url_with(x, a, fields);
}

static struct oauth_client_metadata
find_client(const struct oauth_exchange *x, struct str id)
{
	struct oauth_store store = { .service = x->service, .task = x->task };
	struct oauth_registration client;
	enum oauth_outcome outcome;

	if (oauth_names_document(id))
		return oauth_documents_find(x, id);
	if ((outcome = oauth_store_find_client(&store, id, &client)) == OAUTH_DONE)
		return (struct oauth_client_metadata){ .name = client.name,
			.redirect_uris = client.redirect_uris };
	if (outcome == OAUTH_REFUSED)
		return (struct oauth_client_metadata){ .error = "invalid_client",
			.description = "the client is not registered, or its registration has "
				       "expired; remove this server from it, and add it again" };
	return (struct oauth_client_metadata){ .error = "temporarily_unavailable",
		.description = store.reason };
}

/* Until this succeeds, there is nowhere safe to send an error. */
static void
read_client(const struct oauth_exchange *x, const struct json *query, struct oauth_authorization *a)
{
	struct str id = json_get_str(query, "client_id"), uri = json_get_str(query, "redirect_uri");
	struct oauth_client_metadata client = find_client(x, id);

	if (client.error != NULL) {
		refuse(a, client.error, client.description);
		return;
	}
	if (uri.len == 0 && json_count(client.redirect_uris) == 1)
		uri = json_str(json_at(client.redirect_uris, 0));
	if (!oauth_redirect_is_listed(x->arena, client.redirect_uris, uri)) {
		refuse(a, "invalid_request", "redirect_uri is not one that the client registered");
		return;
	}
	a->client_id = id.ptr;
	a->client_name = arena_cstr(x->arena, client.name);
	if (oauth_names_document(id))
		a->client_host = arena_cstr(x->arena, url_split(id).authority);
	a->redirect_uri = uri.ptr;
	a->destination = oauth_redirect_destination(x->arena, uri);
	a->is_local = oauth_redirect_kind(x->arena, uri) != OAUTH_REDIRECT_WEB;
}

const struct oauth_authorization *
oauth_authorization_read(const struct oauth_exchange *x, struct str text)
{
	struct oauth_authorization *a = ARENA_NEW(x->arena, struct oauth_authorization);
	const char *cause;
	const struct json *query = http_form_read(x->arena, text, &cause);
	struct oauth_parameters parameters;

	if (query == NULL)
		return refuse(a, "invalid_request", cause);
	if (json_get(query, "client_id") == NULL)
		return refuse(a, "invalid_request", "client_id is missing");
	read_client(x, query, a);
	if (a->error != NULL)
		return a;
	parameters = oauth_parameters_read(x->arena, query, x->resource);
	a->state = parameters.state;
	if (parameters.error != NULL) {
		a->error_url = url_with_error(x, a, parameters.error, parameters.description);
		return refuse(a, parameters.error, parameters.description);
	}
	a->challenge = parameters.challenge;
	a->scopes =
	    oauth_scopes_grant(x->arena, parameters.scopes, !x->service->options->read_only);
	a->asks_to_write = oauth_scopes_write(a->scopes);
	return a;
}

const char *
oauth_authorization_approve(const struct oauth_exchange *x, const struct oauth_authorization *a,
    const struct oauth_person *person, bool is_read_only, const char **reason)
{
	struct oauth_store store = { .service = x->service, .task = x->task };
	const struct oauth_approval approval = { .person = *person,
		.client_id = str_from(a->client_id),
		.client_name = str_from(a->client_name),
		.redirect_uri = str_from(a->redirect_uri),
		.challenge = str_from(a->challenge),
		.scopes = oauth_scopes_grant(x->arena, a->scopes, !is_read_only) };
	struct json *fields = json_new_object(x->arena);
	struct str code;

	if (oauth_store_add_code(&store, &approval, &code) != OAUTH_DONE) {
		*reason = store.reason;
		return NULL;
	}
	oauth_exchange_audit(x, person->username, approval.client_id, "approved");
	json_put_str(fields, "code", code);
	return url_with(x, a, fields);
}

const char *
oauth_authorization_deny(const struct oauth_exchange *x, const struct oauth_authorization *a)
{
	return url_with_error(x, a, "access_denied", "the person did not approve");
}
