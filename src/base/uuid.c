#include <ctype.h>
#include <stdlib.h>

#include "base/buf.h"
#include "base/uuid.h"

static bool
has_hyphen_at(size_t at)
{
	return at == 8 || at == 13 || at == 18 || at == 23;
}

const char *
uuid_of_bytes(struct arena *arena, int version, uint8_t bytes[UUID_BYTES])
{
	struct buf text = { .arena = arena };

	bytes[6] = (uint8_t)((bytes[6] & 0x0f) | version << 4);
	bytes[8] = (bytes[8] & 0x3f) | 0x80;
	for (size_t i = 0; i < UUID_BYTES; i++)
		buf_printf(&text, "%s%02x", has_hyphen_at(text.len) ? "-" : "", bytes[i]);
	return text.data;
}

bool
uuid_is_valid(struct str text)
{
	for (size_t i = 0; i < text.len; i++)
		if (has_hyphen_at(i) ? text.ptr[i] != '-' : !isxdigit((unsigned char)text.ptr[i]))
			return false;
	return text.len == UUID_SIZE - 1;
}

const char *
uuid_random(struct arena *arena)
{
	uint8_t bytes[UUID_BYTES];

	arc4random_buf(bytes, sizeof(bytes));
	return uuid_of_bytes(arena, 4, bytes);
}

const char *
uuid_spell(struct arena *arena, struct str text)
{
	struct buf out = { .arena = arena };

	for (size_t i = 0; i < text.len; i++) {
		if (text.ptr[i] == '-')
			continue;
		if (!isxdigit((unsigned char)text.ptr[i]))
			return NULL;
		if (has_hyphen_at(out.len))
			buf_putc(&out, '-');
		buf_putc(&out, (char)tolower(text.ptr[i]));
	}
	return out.len == UUID_SIZE - 1 ? out.data : NULL;
}
