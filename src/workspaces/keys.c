#include <openssl/sha.h>

#include "base/base64.h"
#include "workspaces/keys.h"

#define KEY_BYTES 32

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
	return base64_encode(arena, (struct str){ digest, sizeof(digest) }, BASE64_URL).ptr;
}
