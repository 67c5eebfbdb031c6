#include "service/oauth/client_metadata.h"
#include "service/oauth/uri.h"

#define NAME_MAX_CHARACTERS 100
#define MAX_REDIRECTS 16

const char *const oauth_auth_methods[] = { "none", "client_secret_basic", "client_secret_post",
	NULL };
const char *const oauth_grant_types[] = { "authorization_code", "refresh_token", NULL };

static struct oauth_client_metadata
refused(const char *description)
{
	return (struct oauth_client_metadata){ .error = "invalid_client_metadata",
		.description = description };
}

static struct oauth_client_metadata
redirect_refused(const char *description)
{
	return (struct oauth_client_metadata){ .error = "invalid_redirect_uri",
		.description = description };
}

static bool
is_plain_name(struct str name)
{
	int32_t code;

	for (size_t count = 0; name.len > 0; count++) {
		str_take_character(&name, &code);
		if (count == NAME_MAX_CHARACTERS || code == '<' || code == '>' ||
		    str_code_misleads(code))
			return false;
	}
	return true;
}

static bool
is_string(const struct json *value)
{
	return json_is(value, JSON_STRING);
}

static bool
allows(const struct json *list, const char *word)
{
	return list == NULL ||
	    (json_is_list_of(list, is_string) && json_lists(list, str_from(word)));
}

static struct oauth_client_metadata
read_common(struct arena *arena, struct str text, const struct json **object)
{
	const struct json *name, *uris;
	struct str trimmed;

	if (text.len > OAUTH_CLIENT_MAX_BYTES)
		return refused("the client's metadata is longer than 8192 bytes");
	if ((*object = json_read_object(arena, str_skip_bom(text))) == NULL)
		return refused("the client's metadata is not a JSON object");
	name = json_given(*object, "client_name");
	trimmed = str_trim(json_str(name), STR_BLANKS);
	if (!json_is_nothing_or(name, JSON_STRING) || !is_plain_name(trimmed))
		return refused("client_name must be at most 100 characters of plain text, "
			       "without markup or control characters");
	if (!allows(json_given(*object, "grant_types"), "authorization_code"))
		return refused("grant_types must list authorization_code");
	if (!allows(json_given(*object, "response_types"), "code"))
		return refused("response_types must list code");
	uris = json_get(*object, "redirect_uris");
	if (!json_is_list_of(uris, is_string) || json_count(uris) == 0 ||
	    json_count(uris) > MAX_REDIRECTS)
		return redirect_refused("redirect_uris must list from 1 to 16 URIs");
	return (struct oauth_client_metadata){
		.name = trimmed.len > 0 ? trimmed : STR("Unnamed client"), .redirect_uris = uris
	};
}

struct oauth_client_metadata
oauth_read_registration(struct arena *arena, struct str text)
{
	const struct json *object, *method;
	struct oauth_client_metadata client = read_common(arena, text, &object);

	if (client.error != NULL)
		return client;
	JSON_FOREACH (uri, client.redirect_uris)
		if (oauth_redirect_kind(arena, json_str(uri->value)) == OAUTH_REDIRECT_REFUSED)
			return redirect_refused(
			    "every redirect URI must be HTTPS, HTTP on loopback, or of the scheme "
			    "cursor, vscode, vscode-insiders or one with a dot, such as com.example.app; "
			    "and of at most 512 bytes, without a user or a fragment");
	method = json_given(object, "token_endpoint_auth_method");
	if (method != NULL && str_index(json_str(method), oauth_auth_methods) < 0)
		return refused("token_endpoint_auth_method must be none, client_secret_basic or "
			       "client_secret_post");
	client.auth_method = method != NULL ? json_str(method).ptr : "client_secret_basic";
	return client;
}

struct oauth_client_metadata
oauth_read_document(struct arena *arena, struct str text, struct str url)
{
	const struct json *object, *method;
	struct oauth_client_metadata client = read_common(arena, text, &object);

	if (client.error != NULL)
		return client;
	if (!str_eq(json_get_str(object, "client_id"), url))
		return refused("the client_id in the client's document is not the document's URL");
	if (json_given(object, "client_secret") != NULL)
		return refused("a client's document must not hold a secret");
	method = json_given(object, "token_endpoint_auth_method");
	if (method != NULL && !json_is_text(method, "none") &&
	    !json_lists(json_get(object, "token_endpoint_auth_methods_supported"), STR("none")))
		return refused("in a client's document, token_endpoint_auth_method must be none");
	client.auth_method = "none";
	return client;
}
