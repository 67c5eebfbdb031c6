/* The input is a query or form, and after a newline an Authorization header. */
#include "fuzz.h"
#include "http/form.h"
#include "service/oauth/credentials.h"
#include "service/oauth/parameters.h"
#include "service/oauth/scopes.h"

static void
check_parameters(struct arena *arena, const struct json *form)
{
	struct oauth_parameters p = oauth_parameters_read(arena, form, "https://bi.example/mcp");
	struct str reading, again;

	if (p.error != NULL)
		return;
	REQUIRE(strlen(p.challenge) == 43 && json_has_text(form, "code_challenge_method", "S256"));
	reading = oauth_scopes_grant(arena, p.scopes, false);
	REQUIRE(
	    reading.len > 0 && !str_contains(reading, ":write ") && !str_ends(reading, ":write"));
	REQUIRE(str_is_made_of(reading.ptr, STR_LETTERS "_: "));
	REQUIRE(p.scopes.len == 0 ||
	    (oauth_scopes_read(arena, p.scopes, &again) && str_eq(again, p.scopes)));
}

void
fuzz(struct arena *arena, struct str input)
{
	struct str text = fuzz_exact(arena, fuzz_line(arena, &input)), written;
	const char *cause;
	const struct json *form = http_form_read(arena, text, &cause);
	struct oauth_credentials client;

	REQUIRE((form == NULL) == (cause != NULL));
	if (form == NULL)
		return;
	written = str_from(http_form_write(arena, form));
	REQUIRE(written.len == 0 || str_is_made_of(written.ptr, STR_LETTERS STR_DIGITS "-._~%&="));
	if (written.len <= HTTP_FORM_MAX_BYTES)
		REQUIRE(fuzz_same_json(form, http_form_read(arena, written, &cause)));
	check_parameters(arena, form);
	if (oauth_credentials_read(arena, fuzz_exact(arena, input), form, &client) == NULL)
		REQUIRE(client.id.len > 0);
}
