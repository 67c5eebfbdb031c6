/* The form is PAYLOAD.MAC in base64url, where the payload is [expiry, state]. */
#include <time.h>

#include <openssl/crypto.h>
#include <openssl/hmac.h>

#include "base/base64.h"
#include "base/json_merge.h"
#include "mcp/signed_state.h"

static struct str
sign(struct arena *arena, struct str key, const struct json *purpose, struct str payload)
{
	struct buf text = { .arena = arena };
	unsigned char mac[EVP_MAX_MD_SIZE];
	unsigned size = 0;

	buf_add(&text, payload);
	buf_putc(&text, '.');
	json_write(&text, json_sorted(arena, purpose));
	must(HMAC(EVP_sha256(), key.ptr, (int)key.len, (const unsigned char *)text.data, text.len,
	    mac, &size));
	return base64_encode(arena, (struct str){ (const char *)mac, size }, BASE64_URL);
}

struct str
mcp_state_sign(struct arena *arena, struct str key, const struct json *purpose,
    const struct json *state, int64_t life_s)
{
	struct json *contents = JSON_ARRAY_OF(arena, json_int(arena, time(NULL) + life_s), state);
	struct buf signed_text = { .arena = arena };
	struct str payload = base64_encode(arena, json_text(arena, contents), BASE64_URL);

	buf_add(&signed_text, payload);
	buf_putc(&signed_text, '.');
	buf_add(&signed_text, sign(arena, key, purpose, payload));
	return buf_str(&signed_text);
}

const struct json *
mcp_state_verify(
    struct arena *arena, struct str key, const struct json *purpose, struct str signed_text)
{
	struct str payload, mac, expected, text;
	const struct json *contents;
	int64_t expiry;

	if (!str_cut(signed_text, ".", &payload, &mac))
		return NULL;
	expected = sign(arena, key, purpose, payload);
	if (mac.len != expected.len || CRYPTO_memcmp(mac.ptr, expected.ptr, mac.len) != 0 ||
	    !base64_decode(arena, payload, BASE64_URL, &text))
		return NULL;
	contents = json_read(arena, text, NULL);
	if (!json_to_int(json_at(contents, 0), &expiry) || expiry <= time(NULL))
		return NULL;
	return json_at(contents, 1);
}
