#include <string.h>

#include <openssl/evp.h>
#include <openssl/sha.h>

#include "base/base64.h"

static void
translate(char *text, size_t len, const char from[2], const char to[2])
{
	for (size_t i = 0; i < len; i++)
		if (text[i] == from[0] || text[i] == from[1])
			text[i] = to[text[i] == from[1]];
}

struct str
base64_encode(struct arena *arena, struct str bytes, enum base64_form form)
{
	char *text = arena_array(arena, bytes.len / 3 + 2, 4);
	size_t len =
	    (size_t)EVP_EncodeBlock((uint8_t *)text, (const uint8_t *)bytes.ptr, (int)bytes.len);

	if (form == BASE64_URL) {
		translate(text, len, "+/", "-_");
		while (len > 0 && text[len - 1] == '=')
			text[--len] = '\0';
	}
	return (struct str){ text, len };
}

struct str
base64_sha256(struct arena *arena, struct str bytes)
{
	char digest[SHA256_DIGEST_LENGTH];

	must(SHA256((const uint8_t *)bytes.ptr, bytes.len, (uint8_t *)digest));
	return base64_encode(arena, (struct str){ digest, sizeof(digest) }, BASE64_URL);
}

bool
base64_decode(struct arena *arena, struct str text, enum base64_form form, struct str *bytes)
{
	struct str digits = str_trim(text, "=");
	size_t padded_len = (digits.len + 3) / 4 * 4;
	char *padded = memset(arena_array(arena, padded_len + 1, 1), '=', padded_len);
	char *decoded = arena_array(arena, padded_len + 1, 1);

	if (digits.len > 0)
		memcpy(padded, digits.ptr, digits.len);
	translate(padded, digits.len, "-_", "+/");
	if (EVP_DecodeBlock((uint8_t *)decoded, (const uint8_t *)padded, (int)padded_len) < 0)
		return false;
	*bytes = (struct str){ decoded, digits.len * 3 / 4 };
	decoded[bytes->len] = '\0';

	/* OpenSSL overlooks blanks, stray padding and unused bits. */
	return str_eq(base64_encode(arena, *bytes, form), text);
}

struct str
base64_random(struct arena *arena, size_t byte_count)
{
	char *bytes = arena_array(arena, byte_count, 1);

	arc4random_buf(bytes, byte_count);
	return base64_encode(arena, (struct str){ bytes, byte_count }, BASE64_URL);
}
