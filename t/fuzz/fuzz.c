#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <sys/mman.h>
#include <unistd.h>

#include <zlib.h>

#include "fuzz.h"

int LLVMFuzzerTestOneInput(const uint8_t *, size_t);

int
LLVMFuzzerTestOneInput(const uint8_t *bytes, size_t size)
{
	struct arena *arena = arena_new();

	fuzz(arena, (struct str){ (const char *)bytes, size });
	arena_free(arena);
	return 0;
}

void
fuzz_fail(const char *file, int line, const char *condition)
{
	fprintf(stderr, "%s:%d: does not hold: %s\n", file, line, condition);
	abort();
}

struct str
fuzz_exact(struct arena *arena, struct str text)
{
	char *copy = arena_array(arena, text.len, 1);

	if (text.len > 0)
		memcpy(copy, text.ptr, text.len);
	return (struct str){ copy, text.len };
}

struct str
fuzz_line(struct arena *arena, struct str *rest)
{
	struct str line, after;

	*rest = str_cut(*rest, "\n", &line, &after) ? after : STR("");
	return fuzz_exact(arena, line);
}

struct str
fuzz_altered(struct arena *arena, struct str text, struct str input)
{
	uLong choice = crc32_z(0, (const Bytef *)input.ptr, input.len);
	struct str copy = fuzz_exact(arena, text);

	((unsigned char *)copy.ptr)[choice / 8 % text.len] ^= 1U << choice % 8;
	return copy;
}

static void
close_file(void *fd)
{
	close(*(int *)fd);
}

const char *
fuzz_file(struct arena *arena, struct str text)
{
	int *fd = ARENA_NEW(arena, int);

	*fd = memfd_create("input", 0);
	REQUIRE(*fd >= 0 && write(*fd, text.ptr, text.len) == (ssize_t)text.len);
	arena_defer(arena, close_file, fd);
	return arena_printf(arena, "/proc/self/fd/%d", *fd);
}

bool
fuzz_same_json(const struct json *a, const struct json *b)
{
	if (a == NULL || b == NULL)
		return a == b;
	if (json_kind(a) != json_kind(b) || json_is_true(a) != json_is_true(b) ||
	    json_count(a) != json_count(b) || !str_eq(json_scalar_text(a), json_scalar_text(b)))
		return false;
	for (struct json_member x = json_members(a), y = json_members(b);
	     json_next(&x) && json_next(&y);)
		if (!str_eq(x.key, y.key) || !fuzz_same_json(x.value, y.value))
			return false;
	return true;
}
