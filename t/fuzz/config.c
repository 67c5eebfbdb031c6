/*
 * A configuration reads the same with Windows' line ends, and a variable keeps to its range.
 * The table is the target's own, and names no secret file, so that no input can have a file opened.
 */
#include "base/config.h"
#include "fuzz.h"

struct options {
	const char *text, *path;
	const char *const *words;
	int64_t count;
	bool flag;
	int choice;
};

static const struct config_row table[] = {
	{ "one", "text", CONFIG_TEXT, .offset = offsetof(struct options, text), .required = "any" },
	{ "one", "path", CONFIG_PATH, .offset = offsetof(struct options, path) },
	{ "one", "words", CONFIG_WORDS, .offset = offsetof(struct options, words) },
	{ "two", "count", CONFIG_INTEGER, offsetof(struct options, count), "5", .min = 1,
	    .max = 100000 },
	{ "two", "flag", CONFIG_BOOLEAN, .offset = offsetof(struct options, flag) },
	{ "two", "choice", CONFIG_CHOICE, offsetof(struct options, choice),
	    .choices = (const char *const[]){ "this", "that", NULL } },
	{ 0 },
};

static bool
reads(struct arena *arena, struct str text, struct options *options)
{
	return config_errors(config_read(arena, fuzz_file(arena, text), table, options)) == NULL;
}

static void
read_as_variable(struct arena *arena, struct str input)
{
	struct config_environment environment = { "A", WORDS(arena_cstr(arena, input)),
		.replaces_file = true };
	struct options options = { 0 };

	config_read_with(arena, "", environment, table, &options);
	REQUIRE(options.count >= 1 && options.count <= 100000);
}

void
fuzz(struct arena *arena, struct str input)
{
	struct options a = { 0 }, b = { 0 };
	struct buf crlf = { .arena = arena };

	read_as_variable(arena, input);
	if (!reads(arena, input, &a))
		return;
	REQUIRE(a.text != NULL && a.count >= 1 && a.count <= 100000);
	REQUIRE(a.choice == 0 || a.choice == 1);
	for (size_t i = 0; i < input.len; i++)
		buf_add(&crlf, input.ptr[i] == '\n' ? STR("\r\n") : str_slice(input, i, i + 1));
	REQUIRE(reads(arena, buf_str(&crlf), &b));
	REQUIRE(str_is(str_from(a.text), b.text) && str_eq(str_from(a.path), str_from(b.path)));
	REQUIRE(a.count == b.count && a.flag == b.flag && a.choice == b.choice);
}
