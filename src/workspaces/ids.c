#include <ctype.h>
#include <stdlib.h>

#include <openssl/sha.h>

#include "base/base64.h"
#include "base/buf.h"
#include "workspaces/ids.h"

#define KEY_BYTES 32

static bool
has_hyphen_at(size_t at)
{
	return at == 8 || at == 13 || at == 18 || at == 23;
}

bool
id_is_valid(struct str text)
{
	for (size_t i = 0; i < text.len; i++)
		if (has_hyphen_at(i) ? text.ptr[i] != '-' : !isxdigit((unsigned char)text.ptr[i]))
			return false;
	return text.len == ID_SIZE - 1;
}

const char *
id_random(struct arena *arena)
{
	struct buf text = { .arena = arena };
	uint8_t bytes[16];

	arc4random_buf(bytes, sizeof(bytes));
	bytes[6] = (bytes[6] & 0x0f) | 0x40;
	bytes[8] = (bytes[8] & 0x3f) | 0x80;
	for (size_t i = 0; i < sizeof(bytes); i++)
		buf_printf(&text, "%s%02x", has_hyphen_at(text.len) ? "-" : "", bytes[i]);
	return text.data;
}

const char *
key_random(struct arena *arena, const char *prefix)
{
	return arena_printf(arena, "%s%s", prefix, base64_random(arena, KEY_BYTES).ptr);
}

const char *
key_hash(struct arena *arena, struct str key)
{
	char digest[SHA256_DIGEST_LENGTH];

	must(SHA256((const uint8_t *)key.ptr, key.len, (uint8_t *)digest));
	return arena_cstr(
	    arena, base64_encode(arena, (struct str){ digest, sizeof(digest) }, BASE64_URL));
}
