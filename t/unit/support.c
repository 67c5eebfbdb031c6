#include <inttypes.h>

#include <string.h>

#include "support.h"

/* The build defines it, and the linter does not. */
#ifndef TOP_SRCDIR
#define TOP_SRCDIR "."
#endif

static char *
swap_quotes(struct str text, char from, char to)
{
	char *copy = arena_cstr(test_arena(), text);

	for (char *at = strchr(copy, from); at != NULL; at = strchr(at, from))
		*at = to;
	return copy;
}

struct arena *
test_arena(void)
{
	static struct arena *arena;

	if (arena == NULL)
		arena = arena_new();
	return arena;
}

struct json *
test_json(const char *text)
{
	const char *cause = NULL;
	struct str source = str_from(swap_quotes(str_from(text), '\'', '"'));
	struct json *value = json_read(test_arena(), source, &cause);

	cr_assert_not_null(value, "%s: %s", text, cause);
	return value;
}

const char *
test_json_text(const struct json *value)
{
	return swap_quotes(json_text(test_arena(), value), '"', '\'');
}

struct str
source_file(const char *name)
{
	const char *path = arena_printf(test_arena(), "%s/%s", TOP_SRCDIR, name);
	struct str text = STR_NONE;

	cr_assert_null(config_load_file(test_arena(), path, CONFIG_MAX_BYTES, &text), "%s", path);
	return text;
}

void
expect_manual_entry(const struct config_row *row, struct str entry)
{
	const char *fallback = arena_printf(
	    test_arena(), "\nThe default is\n.Ql %s .", row->fallback != NULL ? row->fallback : "");
	const char *range =
	    arena_printf(test_arena(), "from %" PRId64 " to %" PRId64 ".", row->min, row->max);

	cr_assert(
	    str_starts(entry, arena_printf(test_arena(), "%s No = ", row->name)), "%s", row->name);
	cr_expect(row->fallback != NULL ? str_contains(entry, fallback) :
					  !str_contains(entry, "The default"),
	    "%s", row->name);
	cr_expect_eq(str_contains(entry, "\nRequired.\n"), row->required != NULL, "%s", row->name);
	cr_expect(row->type != CONFIG_INTEGER || str_contains(entry, range), "%s", row->name);
	for (size_t i = 0; row->choices != NULL && row->choices[i] != NULL; i++)
		cr_expect(str_contains(entry, row->choices[i]), "%s", row->choices[i]);
}
