/* The input is a URI, and after a newline a client's metadata. */
#include "base/url.h"
#include "fuzz.h"
#include "service/oauth/client_metadata.h"
#include "service/oauth/uri.h"

static void
check_redirect(struct arena *arena, struct str uri)
{
	const char *destination = oauth_redirect_destination(arena, uri);

	REQUIRE(str_is_made_of(
	    arena_cstr(arena, uri), STR_LETTERS STR_DIGITS "-._~:/?[]@!$&'()*+,;=%"));
	REQUIRE(str_is_made_of(destination, STR_LETTERS STR_DIGITS "-._+:[]"));
	REQUIRE(!str_starts_nocase(uri, "javascript:") && !str_starts_nocase(uri, "data:") &&
	    !str_starts_nocase(uri, "file:"));
	REQUIRE(!str_starts_nocase(uri, "http:") || url_is_loopback(str_from(destination)));
}

void
fuzz(struct arena *arena, struct str input)
{
	struct str uri = fuzz_exact(arena, fuzz_line(arena, &input)),
		   text = fuzz_exact(arena, input);
	struct oauth_client_metadata client = oauth_read_document(arena, text, uri);

	if (oauth_redirect_kind(arena, uri) != OAUTH_REDIRECT_REFUSED)
		check_redirect(arena, uri);
	if (oauth_is_document_url(arena, uri))
		REQUIRE(str_starts(uri, "https://") && !str_contains(uri, "#"));
	if (client.error == NULL && oauth_redirect_is_listed(arena, client.redirect_uris, uri))
		check_redirect(arena, uri);

	if ((client = oauth_read_registration(arena, text)).error != NULL)
		return;
	REQUIRE(client.name.len > 0 && str_is_utf8(client.name) && !str_has_nul(client.name) &&
	    !str_contains(client.name, "<"));
	JSON_FOREACH (item, client.redirect_uris) {
		check_redirect(arena, json_str(item->value));
		REQUIRE(
		    oauth_redirect_is_listed(arena, client.redirect_uris, json_str(item->value)));
	}
}
