/*
 * The input is tried as a cursor, and then as a purpose, a newline and a payload,
 * which is signed here so that the code behind the signature is reached.
 */
#include <openssl/hmac.h>

#include "base/base64.h"
#include "filter/values/page.h"
#include "fuzz.h"
#include "mcp/signed_state.h"

#define KEY STR("key")

/* For the purpose null. */
static struct str
sign(struct arena *arena, struct str payload)
{
	const char *encoded = base64_encode(arena, payload, BASE64_URL).ptr;
	struct str text = str_from(arena_printf(arena, "%s.null", encoded));
	unsigned char mac[EVP_MAX_MD_SIZE];
	unsigned size;

	must(HMAC(EVP_sha256(), KEY.ptr, (int)KEY.len, (const unsigned char *)text.ptr, text.len,
	    mac, &size));
	return str_from(arena_printf(arena, "%s.%s", encoded,
	    base64_encode(arena, (struct str){ (char *)mac, size }, BASE64_URL).ptr));
}

static void
check_round_trip(
    struct arena *arena, const struct json *purpose, struct page_cursor position, struct str input)
{
	struct str cursor =
	    mcp_state_sign(arena, KEY, purpose, page_cursor_write(arena, position), 600);
	const struct json *opened =
	    mcp_state_verify(arena, KEY, purpose, fuzz_exact(arena, cursor));
	struct page_cursor back = page_cursor_read(opened);
	struct json *other_purpose = json_new_array(arena);

	REQUIRE(opened != NULL && fuzz_same_json(back.after, position.after));
	REQUIRE(back.skip == position.skip && back.dropped == position.dropped &&
	    back.through_superset == position.through_superset);

	json_push(other_purpose, purpose);
	REQUIRE(mcp_state_verify(arena, KEY, other_purpose, cursor) == NULL);
	REQUIRE(mcp_state_verify(arena, KEY, purpose, fuzz_altered(arena, cursor, input)) == NULL);
}

void
fuzz(struct arena *arena, struct str input)
{
	struct str payload = input;
	const struct json *purpose = json_read(arena, fuzz_line(arena, &payload), NULL);
	const struct json *state = mcp_state_verify(arena, KEY, json_null(), sign(arena, payload));

	REQUIRE(mcp_state_verify(arena, KEY, json_null(), input) == NULL);
	if (state == NULL)
		return;
	REQUIRE(fuzz_same_json(state, json_at(json_read(arena, payload, NULL), 1)));
	if (purpose != NULL)
		check_round_trip(arena, purpose, page_cursor_read(state), input);
}
