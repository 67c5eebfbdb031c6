#include <stdlib.h>
#include <string.h>
#include <sys/stat.h>
#include <unistd.h>

#include <criterion/criterion.h>
#include <criterion/redirect.h>

#include "base/config.h"
#include "scratch.h"
#include "support.h"

struct sample {
	const char *title, *owner, *store;
	const char *const *tags;
	int64_t size, workers;
	bool verbose;
	int mode;
	struct str key;
};

#define ROW(in, called, kind, field) \
	.section = (in), .name = (called), .type = CONFIG_##kind, \
	.offset = offsetof(struct sample, field)

static const char *const modes[] = { "slow", "fast", "auto", NULL };

static const struct config_row table[] = {
	{ ROW("main", "title", TEXT, title), .fallback = "Untitled" },
	{ ROW("main", "tags", WORDS, tags) },
	{ ROW("main", "size", INTEGER, size), .fallback = "8", .min = 1, .max = 5000 },
	{ ROW("main", "verbose", BOOLEAN, verbose), .fallback = "yes" },
	{ ROW("main", "mode", CHOICE, mode), .choices = modes },
	{ ROW("storage", "store", PATH, store) },
	{ ROW("storage", "size", INTEGER, workers), .max = 9 },
	{ ROW("storage", "key_file", SECRET_FILE, key) },
	{ 0 },
};

static const struct config_row demanding[] = {
	{ ROW("main", "owner", TEXT, owner), .required = "a name" },
	{ ROW("other", "title", TEXT, title) },
	{ 0 },
};

TestSuite(config, .init = scratch_make, .fini = scratch_remove);

static struct sample sample;

/* Fills `sample'.  Returns the errors, or "". */
static const char *
read_with(const struct config_row *rows, struct str text)
{
	sample = (struct sample){ 0 };
	return scratch_unrooted(
	    config_errors(config_read(test_arena(), scratch_write("f", text), rows, &sample)));
}

static const char *
read_in(const char *section, const char *lines)
{
	return read_with(table, str_from(arena_printf(test_arena(), "[%s]\n%s\n", section, lines)));
}

static const char *
summary(void)
{
	struct buf out = { .arena = test_arena() };

	buf_printf(
	    &out, "%s|%d|%d|%d|", sample.title, (int)sample.size, sample.verbose, sample.mode);
	for (size_t i = 0; sample.tags != NULL && sample.tags[i] != NULL; i++)
		buf_printf(&out, "<%s>", sample.tags[i]);
	return buf_str(&out).ptr;
}

Test(config, an_empty_file_gives_the_defaults)
{
	cr_expect_str_eq(read_with(table, STR("")), "");
	cr_expect_str_eq(summary(), "Untitled|8|1|0|");
	cr_expect_null(sample.key.ptr);
}

Test(config, a_file_reads_the_same_however_it_was_saved)
{
	static const char *const files[] = {
		"[main]\ntitle = A b\nsize = 20\nverbose = no\nmode = fast\ntags = x y\n",
		"[main]\r\ntitle = A b\r\nsize = 20\r\nverbose = no\r\nmode = fast\r\ntags = x y\r\n",
		"[main]\rtitle = A b\rsize = 20\rverbose = no\rmode = fast\rtags = x y",
		"\xef\xbb\xbf[main]\ntitle=A b\nsize=020\nverbose=0\nmode=fast\ntags=x,y",
		"[MAIN]\nTitle = A b\nSIZE = 20\nVerbose = False\nmode = FAST\ntags = x, y,\n",
		" [ main ] \n\ttitle\t=  A b \n  size : 20\t\n \n  verbose = off\n  mode = fast\n"
		"  tags = x \t y\n",
		"[main]\ntitle = \"A b\"\nsize = '20'\nverbose = \"no\"\nmode = 'fast'\ntags = \"x y\"\n",
		"# caf\xe9\n[main] ; why\ntitle = A b # why\nsize = 20 ;why\n  ; size = 3\n"
		"verbose = no# why\nmode = \"fast\"#why\ntags = 'x', \"y\" #why\n",
		"[main]\ntitle = A b\nsize = 20;\n[storage]\n[main]\nverbose = no\nmode = fast\ntags = x y",
	};

	for (size_t i = 0; i < nitems(files); i++) {
		const char *errors = read_with(table, str_from(files[i]));

		cr_expect_str_eq(errors, "", "file %zu: %s", i, errors);
		cr_expect_str_eq(summary(), "A b|20|0|1|<x><y>", "file %zu: %s", i, summary());
	}
}

Test(config, text_keeps_what_cannot_be_a_comment)
{
	static const struct {
		const char *written, *read;
	} rows[] = {
		{ "a#b;c=d:e", "a#b;c=d:e" },
		{ "\"Team #1 ; x\" # why", "Team #1 ; x" },
		{ "\" a \"", " a " },
		{ "\"it's\"", "it's" },
		{ "host=h password='a b'", "host=h password='a b'" },
		{ "C:\\new %s $HOME", "C:\\new %s $HOME" },
		{ "👩\u200d💻", "👩\u200d💻" },
		{ "\"a\u00a0b\"", "a\u00a0b" },
	};

	for (size_t i = 0; i < nitems(rows); i++) {
		const char *line = arena_printf(test_arena(), "title = %s", rows[i].written);

		cr_expect_str_eq(read_in("main", line), "", "%s", line);
		cr_expect_str_eq(sample.title, rows[i].read, "%s", line);
	}
}

Test(config, a_long_line_is_read_whole)
{
	cr_expect_str_eq(
	    read_in("main", arena_printf(test_arena(), "title = %0300000d\nsize = 9", 1)), "");
	cr_expect_eq(strlen(sample.title), 300000);
	cr_expect_eq(sample.size, 9);
}

Test(config, an_error_gives_the_line_the_cause_and_the_fix)
{
	static const struct {
		const char *lines, *error;
	} rows[] = {
		{ "size = 0", "f:2: size must be a whole number from 1 to 5000, in digits alone" },
		{ "size = 5001", "f:2: size must be a whole number" },
		{ "size = 1,000", "f:2: size must be a whole number" },
		{ "size = 30s", "f:2: size must be a whole number" },
		{ "size = 18446744073709551617", "f:2: size must be a whole number" },
		{ "verbose = maybe", "f:2: verbose must be yes or no" },
		{ "mode = fats", "f:2: mode must be slow, fast or auto" },
		{ "title =", "f:2: title has no value; give one, or remove the line" },
		{ "title = # why", "f:2: title has no value" },
		{ "title = \"\"", "f:2: title has no value" },
		{ "title = Team #1", "f:2: title has a # or ; that may start a comment" },
		{ "title = C# team", "f:2: title has a # or ; that may start a comment" },
		{ "title = a;", "f:2: title has a # or ; that may start a comment" },
		{ "tags = a; b", "f:2: tags has a ; that may start a comment" },
		{ "tags = [\"a\", \"b\"]",
		    "f:2: tags is a plain list of words; remove the brackets" },
		{ "title = \"a", "f:2: title has no closing quote; add it" },
		{ "title = \"a\", \"b\"", "f:2: title goes on after its closing quote" },
		{ "title = “a”", "f:2: title starts with a typographic quote" },
		{ "title =\u00a0a", "f:2: this holds the invisible character U+00A0" },
		{ "title = a\u200d", "f:2: this holds the invisible character U+200D" },
		{ "title = \"a\x1b\"", "f:2: this holds the invisible character U+001B" },
		{ "title = caf\xe9", "f:2: this is not UTF-8; save the file as UTF-8" },
		{ "tags = a\n  b", "f:3: this is not NAME = VALUE; keep a setting on one line" },
		{ "size = 1\r\n\r\nSize = 1",
		    "f:4: size is already set on line 2; remove one of the two" },
		{ "titel = a", "f:2: \"titel\" is not a setting; did you mean title?" },
		{ "key-file = a",
		    "f:2: \"key-file\" is not a setting; did you mean key_file, in [storage]?" },
		{ "colour = a", "f:2: \"colour\" is not a setting; remove the line" },
		{ "store = a", "f:2: store belongs in [storage]; move it below that heading" },
		{ "[storgae]\nstore = a",
		    "f:2: \"storgae\" is not a section; did you mean [storage]?" },
		{ "[db]\ncolour = a", "f:2: \"db\" is not a section; use one of [main] [storage]" },
		{ "[storage\nstore = a", "f:2: the heading is not closed; end it with ]" },
		{ "[storage] store = a",
		    "f:2: text follows the heading; give it a line of its own" },
	};

	for (size_t i = 0; i < nitems(rows); i++) {
		struct str errors = str_from(read_in("main", rows[i].lines));

		cr_expect(str_starts(errors, rows[i].error) && !str_contains(errors, "\n"),
		    "%s gave: %s", rows[i].lines, errors.ptr);
	}
}

Test(config, all_errors_come_at_once_in_the_files_order)
{
	struct str text = STR("size = 1\n[main]\ntitle = a\nmode = x\n");
	struct config *config = config_read(test_arena(), scratch_write("f", text), table, &sample);

	config_refuse(config, &sample.title, "is too %s", "short");
	cr_expect_str_eq(scratch_unrooted(config_errors(config)),
	    "f:1: size belongs in [main] or [storage]; move it below that heading\n"
	    "f:3: title is too short\n"
	    "f:4: mode must be slow, fast or auto");
	cr_expect(config_mentions(config, &sample.mode));
	cr_expect_not(config_mentions(config, &sample.verbose));
}

Test(config, errors_and_words_have_a_bound)
{
	struct buf lines = { .arena = test_arena() }, words = lines;
	struct str errors;

	buf_puts(&words, "tags =");
	for (int i = 0; i < CONFIG_MAX_WORDS; i++) {
		buf_puts(&lines, "oops\n");
		buf_puts(&words, " w");
	}
	errors = str_from(read_with(table, buf_str(&lines)));
	cr_expect(str_contains(errors, "f:50:") && !str_contains(errors, "f:51:"));
	cr_expect(str_ends(errors, "\nf: there are more errors; is it the right file?"));
	cr_expect_str_eq(read_in("main", words.data), "");
	buf_puts(&words, " w");
	cr_expect_str_eq(read_in("main", words.data), "f:2: tags has over 1000 words; shorten it");
}

Test(config, a_required_setting_is_missed_only_if_nothing_tries_to_set_it)
{
	cr_expect_str_eq(read_with(demanding, STR("")), "f: [main] lacks owner; set it to a name");
	cr_expect_str_eq(
	    read_with(demanding, STR("\n[main]")), "f:2: [main] lacks owner; set it to a name");
	cr_expect_str_eq(
	    read_with(demanding, STR("[main]\nowner=")), "f:2: owner has no value; give a name");
	cr_expect_str_eq(read_with(demanding, STR("[other]\nowner = me")),
	    "f:2: owner belongs in [main]; move it below that heading");
}

Test(config, no_error_quotes_what_may_be_a_secret)
{
	static const char *const lines[] = { "key_file = hunter2", "key = hunter2",
		"size = hunter2", "hunter2", "hunter2==", "postgresql://me:hunter2@host",
		"[hunter2]", "[main] hunter2", "store = \"hunter2", "store = hunter2 #x",
		"store = hunter2\nstore = hunter2" };

	for (size_t i = 0; i < nitems(lines); i++) {
		struct str errors = str_from(read_in("storage", lines[i]));

		cr_expect(errors.len > 0 && !str_contains(errors, "hunter"), "%s gave: %s",
		    lines[i], errors.ptr);
	}
}

Test(config, a_file_that_is_not_utf8_text_is_refused_whole)
{
	const char *absent = scratch_path("absent");

	cr_expect_str_eq(read_with(demanding, STR("\xff\xfe[\0m\0")),
	    "f: the file is in UTF-16; save it as UTF-8");
	cr_expect_str_eq(read_with(demanding, STR("\xfe\xff\0[\0m")),
	    "f: the file is in UTF-16; save it as UTF-8");
	cr_expect_str_eq(read_with(demanding, STR("[\0m\0")),
	    "f: the file holds NUL bytes, as UTF-16 does; save it as UTF-8");
	cr_expect_str_eq(read_with(demanding,
			     str_from(arena_printf(test_arena(), "#%*s", CONFIG_MAX_BYTES, ""))),
	    "f: the file is over 1048576 bytes long; is it the right file?");
	cr_expect_str_eq(
	    scratch_unrooted(config_errors(config_read(test_arena(), absent, demanding, &sample))),
	    "absent: the file cannot be read: No such file or directory");
}

Test(config, a_relative_path_starts_at_the_files_folder)
{
	read_in("storage", "store = my data/x");
	cr_expect_str_eq(sample.store, scratch_path("my data/x"));
	read_in("storage", "store = /var/x");
	cr_expect_str_eq(sample.store, "/var/x");
}

Test(config, a_secret_is_its_file_less_one_line_end)
{
	const struct {
		struct str saved, secret;
	} rows[] = {
		{ STR("s3"), STR("s3") },
		{ STR("s3\n"), STR("s3") },
		{ STR("\xef\xbb\xbfs3\r\n"), STR("s3") },
		{ STR("a\nb\n\n"), STR("a\nb\n") },
		{ STR("\"#\0\xff;\"\n"), STR("\"#\0\xff;\"") },
	};

	for (size_t i = 0; i < nitems(rows); i++) {
		scratch_write("key", rows[i].saved);
		cr_expect_str_eq(read_in("storage", "key_file = key"), "", "row %zu", i);
		cr_expect(str_eq(sample.key, rows[i].secret), "row %zu", i);
		cr_expect_eq(sample.key.ptr[sample.key.len], '\0');
	}
}

Test(config, blanks_around_a_secret_are_kept_and_pointed_out)
{
	char line[512] = "";

	cr_redirect_stderr();
	scratch_write("key", STR("s3 \n"));
	cr_expect_str_eq(read_in("storage", "key_file = key"), "");
	cr_expect(str_is(sample.key, "s3 "));
	fflush(stderr);
	cr_assert_not_null(fgets(line, sizeof(line), cr_get_redirected_stderr()));
	cr_expect(
	    str_contains(str_from(line), "/key has spaces or empty lines around"), "%s", line);
}

Test(config, a_secret_file_is_readable_small_and_not_empty)
{
	static const struct {
		const char *name, *error;
	} rows[] = {
		{ "empty", "f:2: key_file names empty, which is empty" },
		{ "huge", "f:2: key_file names huge, which is over 65536 bytes long" },
		{ "wide", "f:2: key_file names wide, which is in UTF-16" },
		{ "folder", "f:2: key_file names folder, which cannot be read: Is a directory" },
		{ "absent", "f:2: key_file names a file that cannot be read: No such file" },
	};

	scratch_write("empty", STR("\r\n"));
	scratch_write(
	    "huge", str_from(arena_printf(test_arena(), "x%*s", CONFIG_MAX_SECRET_BYTES, "")));
	scratch_write("wide", STR("\xff\xfes\0"));
	cr_assert_eq(mkdir(scratch_path("folder"), 0700), 0);
	for (size_t i = 0; i < nitems(rows); i++) {
		const char *errors =
		    read_in("storage", arena_printf(test_arena(), "key_file = %s", rows[i].name));

		cr_expect(str_starts(str_from(errors), rows[i].error), "%s", errors);
		cr_expect_null(sample.key.ptr);
	}
}

/* As read_with(), for the file at `path' and one variable. */
static const char *
read_variable(const struct config_row *rows, const char *path, const char *name, const char *value)
{
	struct config_environment environment = { .prefix = "APP", .replaces_file = true };

	sample = (struct sample){ 0 };
	setenv(name, value, true);
	environment.variables = config_take_variables(test_arena(), "APP", rows);
	return scratch_unrooted(
	    config_errors(config_read_with(test_arena(), path, environment, rows, &sample)));
}

Test(config, a_variable_wins_over_the_file_and_leaves_the_environment)
{
	const char *file =
	    scratch_write("f", STR("[main]\nsize = 3\n[storage]\nkey_file = absent"));

	scratch_write("key", STR("k\r\n"));
	cr_expect_str_eq(read_variable(table, file, "APP_STORAGE_KEY_FILE", "key"), "");
	cr_expect(str_is(sample.key, "k"));
	cr_expect_eq(sample.size, 3);
	cr_expect_null(getenv("APP_STORAGE_KEY_FILE"));
}

Test(config, a_variable_has_quotes_but_no_comment)
{
	static const char *const rows[][2] = { { " a b\r\n", "a b" }, { "Team #1", "Team #1" },
		{ "a ; b", "a ; b" }, { "#a", "#a" }, { "\" a \"", " a " }, { "a=b", "a=b" } };

	for (size_t i = 0; i < nitems(rows); i++) {
		cr_expect_str_eq(
		    read_variable(table, scratch_path("absent"), "APP_MAIN_TITLE", rows[i][0]), "");
		cr_expect_str_eq(sample.title, rows[i][1]);
	}
}

Test(config, an_error_names_the_variable)
{
	static const char *const rows[][3] = {
		{ "APP_MAIN_SIZE", "0", "must be a whole number from 1 to 5000, in digits alone" },
		{ "APP_MAIN_MODE", "fast # why", "must be slow, fast or auto" },
		{ "APP_MAIN_TITLE", "", "has no value; give one, or unset it" },
		{ "APP_MAIN_TITLE", "\xe9", "is not UTF-8; retype it" },
		{ "APP_MAIN_TITLE", "a\nb",
		    "holds the invisible character U+000A; retype it, on one line" },
		{ "APP_MAIN_TITEL", "a", "is not a setting; did you mean APP_MAIN_TITLE?" },
		{ "APP_MIAN_TITLE", "a", "is not a setting; did you mean APP_MAIN_TITLE?" },
		{ "app_main_title", "a", "is not a setting; did you mean APP_MAIN_TITLE?" },
		{ "APP_STORAGE_KEY", "hunter2",
		    "is not a setting; did you mean APP_STORAGE_KEY_FILE?" },
		{ "APP_MAIN_PORT", "80", "is not a setting; unset it, or see the manual" },
	};

	for (size_t i = 0; i < nitems(rows); i++)
		cr_expect_str_eq(
		    read_variable(table, scratch_write("f", STR("")), rows[i][0], rows[i][1]),
		    arena_printf(test_arena(), "environment: %s %s", rows[i][0], rows[i][2]));
}

Test(config, other_variables_are_left_alone)
{
	static const char *const names[] = { "APP_BUILD", "APP_PORT", "APP_SERVICE_HOST",
		"APP_PORT_80_TCP_ADDR", "APP_MAIN_PORT", "APP_MAIN_DB_SERVICE_HOST",
		"APP_MAIN_SERVICE_PORT", "APP_MAIN_SERVICE_PORT_HTTP", "APP_MAIN_PORT_80_TCP",
		"MAIN_TITLE" };

	for (size_t i = 0; i < nitems(names); i++) {
		cr_expect_str_eq(
		    read_variable(table, scratch_write("f", STR("")), names[i], "tcp://a:80"), "");
		cr_expect_not_null(getenv(names[i]), "%s", names[i]);
	}
}

Test(config, only_a_setting_stands_in_for_an_absent_file)
{
	const char *absent = scratch_path("absent"), *link = scratch_path("link");

	cr_expect_str_eq(read_variable(demanding, absent, "APP_MAIN_OWNER", "me"), "");
	cr_expect_str_eq(read_variable(demanding, absent, "APP_OTHER_TITLE", "a"),
	    "environment: [main] lacks owner; set APP_MAIN_OWNER to a name");
	cr_expect_str_eq(read_variable(demanding, absent, "APP_BUILD", "a"),
	    "absent: the file cannot be read: No such file or directory");
	cr_assert_eq(symlink(absent, link), 0);
	cr_expect_str_eq(read_variable(demanding, link, "APP_MAIN_OWNER", "me"),
	    "link: the file cannot be read: No such file or directory");
}
