#include "workspaces/keys.h"
#include "base/base64.h"

#define KEY_BYTES 32

const char *
key_random(struct arena *arena, const char *prefix)
{
	return arena_printf(arena, "%s%s", prefix, base64_random(arena, KEY_BYTES).ptr);
}

const char *
key_hash(struct arena *arena, struct str key)
{
	return base64_sha256(arena, key).ptr;
}
