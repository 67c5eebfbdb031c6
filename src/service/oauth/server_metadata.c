#include "service/oauth/server_metadata.h"
#include "base/url.h"
#include "service/oauth/client_metadata.h"
#include "service/oauth/scopes.h"

bool
oauth_is_metadata_path(const char *issuer, struct str path)
{
	if (!str_starts(path, OAUTH_METADATA_PATH))
		return false;
	path = str_slice(path, strlen(OAUTH_METADATA_PATH), path.len);
	return path.len == 0 ||
	    (str_starts(path, "/") &&
		str_eq(str_trim(path, "/"), url_split(str_from(issuer)).path));
}

void
oauth_serve_metadata(struct oauth_exchange *x)
{
	const struct json *methods = json_words(x->arena, oauth_auth_methods);
	struct json *metadata = json_new_object(x->arena), *scopes;

	json_put_cstr(metadata, "issuer", x->issuer);
	json_put_printf(metadata, "authorization_endpoint", "%s/oauth/authorize", x->issuer);
	json_put_printf(metadata, "token_endpoint", "%s/oauth/token", x->issuer);
	json_put_printf(metadata, "registration_endpoint", "%s/oauth/register", x->issuer);
	json_put_printf(metadata, "revocation_endpoint", "%s/oauth/revoke", x->issuer);
	scopes = json_put_array(metadata, "scopes_supported");
	json_push_cstr(scopes, OAUTH_SCOPE_READ);
	if (!x->service->options->read_only)
		json_push_cstr(scopes, OAUTH_SCOPE_WRITE);
	json_put(metadata, "response_types_supported", json_words(x->arena, WORDS("code")));
	json_put(metadata, "response_modes_supported", json_words(x->arena, WORDS("query")));
	json_put(metadata, "grant_types_supported", json_words(x->arena, oauth_grant_types));
	json_put(metadata, "code_challenge_methods_supported", json_words(x->arena, WORDS("S256")));
	json_put(metadata, "token_endpoint_auth_methods_supported", methods);
	json_put(metadata, "revocation_endpoint_auth_methods_supported", methods);
	json_put_bool(metadata, "authorization_response_iss_parameter_supported", true);
	json_put_bool(metadata, "client_id_metadata_document_supported",
	    auth_get_options(x->service->auth)->accepts_documents);
	oauth_exchange_reply(x, 200, metadata);
}
