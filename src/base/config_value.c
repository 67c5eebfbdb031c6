#include <ctype.h>
#include <errno.h>
#include <fcntl.h>
#include <inttypes.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <unistd.h>

#include "base/buf.h"
#include "base/config_value.h"
#include "base/log.h"

#define BLANKS " \t"

static bool
is_utf16(struct str bytes)
{
	return (str_starts(bytes, "\xff\xfe") || str_starts(bytes, "\xfe\xff")) &&
	    str_has_nul(bytes);
}

bool
config_read_descriptor(struct arena *arena, int fd, size_t limit, struct str *contents)
{
	struct buf bytes = { .arena = arena };
	char chunk[4096];
	ssize_t got;

	while ((got = TEMP_FAILURE_RETRY(read(fd, chunk, sizeof(chunk)))) > 0) {
		buf_add(&bytes, (struct str){ chunk, (size_t)got });
		if (bytes.len > limit) {
			errno = EFBIG;
			return false;
		}
	}
	if (got == 0)
		*contents = buf_str(&bytes);
	return got == 0;
}

bool
config_read_bytes(struct arena *arena, const char *path, size_t limit, struct str *contents)
{
	int fd = open(path, O_RDONLY | O_CLOEXEC), cause;
	bool was_read;

	if (fd < 0)
		return false;
	was_read = config_read_descriptor(arena, fd, limit, contents);
	cause = errno;
	close(fd);
	errno = cause;
	return was_read;
}

const char *
config_load_file(struct arena *arena, const char *path, size_t limit, struct str *contents)
{
	if (!config_read_bytes(arena, path, limit, contents))
		return errno == EFBIG ?
		    arena_printf(arena, "is over %zu bytes long; is it the right file?", limit) :
		    arena_printf(arena, "cannot be read: %s", strerror(errno));
	if (is_utf16(*contents))
		return "is in UTF-16; save it as UTF-8";
	*contents = str_skip_bom(*contents);
	return NULL;
}

static bool
is_comment_mark(char byte)
{
	return byte == '#' || byte == ';';
}

static bool
has_ended(struct str rest, bool is_variable)
{
	return rest.len == 0 || (!is_variable && is_comment_mark(rest.ptr[0]));
}

/* There are no escapes, so a value cannot hold the quote that encloses it. */
static const char *
unquote(struct str text, bool is_variable, struct str *value)
{
	const char quote[] = { text.ptr[0], '\0' };
	struct str rest;

	if (!str_cut(str_slice(text, 1, text.len), quote, value, &rest))
		return "has no closing quote; add it";
	if (!has_ended(str_trim(rest, BLANKS), is_variable))
		return "goes on after its closing quote; enclose one value, in a quote it does not hold";
	return NULL;
}

/* A mark that stands alone starts a comment.  In free text, "Team #1" may or may not have one. */
static const char *
cut_comment(struct str text, bool free_text, struct str *value)
{
	*value = text;
	for (size_t i = 0; i < text.len; i++) {
		bool blank_before = i == 0 || isblank((unsigned char)text.ptr[i - 1]);
		bool blank_after = i + 1 == text.len || isblank((unsigned char)text.ptr[i + 1]);

		if (!is_comment_mark(text.ptr[i]) || (!blank_before && !blank_after))
			continue;
		if (blank_before != blank_after && free_text)
			return "has a # or ; that may start a comment; put the value in quotes";
		if (!blank_before && str_trim(str_slice(text, i + 1, text.len), BLANKS).len > 0 &&
		    text.ptr[i] == ';')
			return "has a ; that may start a comment; put a space before it, or remove it";
		*value = str_trim(str_slice(text, 0, i), BLANKS);
		break;
	}
	return NULL;
}

static const char *
bare_value(enum config_type type, struct str text, bool is_variable, struct str *value)
{
	static const char *const curly_quotes[] = { "“", "”", "„", "‘", "’", "«" };

	for (size_t i = 0; i < nitems(curly_quotes); i++)
		if (str_starts(text, curly_quotes[i]))
			return "starts with a typographic quote; use \" or none";
	if (type != CONFIG_WORDS && (str_starts(text, "\"") || str_starts(text, "'")))
		return unquote(text, is_variable, value);
	if (is_variable) {
		*value = text;
		return NULL;
	}
	return cut_comment(
	    text, type == CONFIG_TEXT || type == CONFIG_PATH || type == CONFIG_SECRET_FILE, value);
}

struct str
config_text_value(struct str text)
{
	struct str value;

	return bare_value(CONFIG_TEXT, text, false, &value) == NULL ? value : text;
}

static const char *
store_words(struct arena *arena, struct str value, const char *const **field)
{
	const char **words = NULL;
	size_t count = 0;
	struct str word;

	if (str_starts(value, "[\"") || str_starts(value, "['") || str_starts(value, "[ ") ||
	    str_is(value, "[]"))
		return "is a plain list of words; remove the brackets";
	while (str_next_word(&value, BLANKS ",\"'", &word)) {
		if (count == CONFIG_MAX_WORDS)
			return arena_printf(
			    arena, "has over %d words; shorten it", CONFIG_MAX_WORDS);
		*ARENA_PUSH(arena, words, count) = arena_cstr(arena, word);
	}
	*ARENA_PUSH(arena, words, count) = NULL;
	*field = words;
	return NULL;
}

/* Takes the first of some names off `rest', up to the comma or comment after it. */
static const char *
take_name(struct str *rest, bool is_variable, struct str *name)
{
	const char quote[] = { rest->ptr[0], '\0' };
	struct str item, others;
	const char *error;

	if (quote[0] == '"' || quote[0] == '\'') {
		if (!str_cut(str_slice(*rest, 1, rest->len), quote, name, rest))
			return "has no closing quote; add it";
	} else {
		str_cut(*rest, ",", &item, &others);
		if ((error = bare_value(CONFIG_TEXT, str_trim(item, BLANKS), is_variable, name)) !=
		    NULL)
			return error;
		*rest = str_slice(*rest, name->len, rest->len);
	}
	return name->len > 0 ? NULL : "has an empty name; remove it";
}

static const char *
store_names(struct arena *arena, struct str rest, bool is_variable, const char *const **field)
{
	const char **names = NULL, *error;
	size_t count = 0;
	struct str name;

	if (str_starts(rest, "[") && str_ends(rest, "]"))
		return "is a plain list of names; remove the brackets";
	while (!has_ended(rest, is_variable)) {
		if (count == CONFIG_MAX_WORDS)
			return arena_printf(
			    arena, "has over %d names; shorten it", CONFIG_MAX_WORDS);
		if ((error = take_name(&rest, is_variable, &name)) != NULL)
			return error;
		*ARENA_PUSH(arena, names, count) = arena_cstr(arena, name);
		rest = str_trim(rest, BLANKS);
		if (str_starts(rest, ","))
			rest = str_trim(str_slice(rest, 1, rest.len), BLANKS);
		else if (!has_ended(rest, is_variable))
			return "goes on after a closing quote; put a comma between names";
	}
	*ARENA_PUSH(arena, names, count) = NULL;
	*field = count > 0 ? names : NULL;
	return NULL;
}

static const char *
store_integer(struct arena *arena, const struct config_row *row, struct str value, int64_t *field)
{
	int64_t number;

	if (!str_to_int(value, &number) || number < row->min || number > row->max)
		return arena_printf(arena,
		    "must be a whole number from %" PRId64 " to %" PRId64 ", in digits alone",
		    row->min, row->max);
	*field = number;
	return NULL;
}

static const char *
store_boolean(struct str value, bool *field)
{
	static const char *const pairs[] = { "no", "yes", "false", "true", "off", "on", "0", "1",
		NULL };
	int index = str_index_nocase(value, pairs);

	if (index < 0)
		return "must be yes or no";
	*field = index % 2 == 1;
	return NULL;
}

static const char *
store_choice(struct arena *arena, const char *const *choices, struct str value, int *field)
{
	struct buf error = { .arena = arena };
	int index = str_index_nocase(value, choices);

	if (index >= 0) {
		*field = index;
		return NULL;
	}
	buf_printf(&error, "must be %s", choices[0]);
	for (size_t i = 1; choices[i] != NULL; i++)
		buf_printf(&error, "%s%s", choices[i + 1] != NULL ? ", " : " or ", choices[i]);
	return buf_str(&error).ptr;
}

static const char *
resolve_path(struct arena *arena, const char *folder, struct str value)
{
	return arena_printf(arena, "%s%.*s", str_starts(value, "/") ? "" : folder, STR_ARG(value));
}

/* The unit has systemd copy credentials/NAME, which only root may read, to facetd_NAME. */
static const char *
prefer_credential(struct arena *arena, const char *folder, const char *path)
{
	const char *copies = getenv("CREDENTIALS_DIRECTORY");
	const char *originals = arena_printf(arena, "%scredentials/", folder), *copy;

	if (copies == NULL || !str_starts((struct str){ path, strlen(path) }, originals))
		return path;
	copy = arena_printf(arena, "%s/facetd_%s", copies, path + strlen(originals));
	return access(copy, F_OK) == 0 ? copy : path;
}

static struct str
without_line_end(struct str text)
{
	if (str_ends(text, "\n"))
		text.len -= str_ends(text, "\r\n") ? 2 : 1;
	return text;
}

struct str
config_secret_in(struct str contents)
{
	return without_line_end(str_skip_bom(contents));
}

const char *
config_read_secret(struct arena *arena, const char *path, const char *folder, struct str *field)
{
	struct str secret = STR_NONE, visible;
	const char *error = config_load_file(arena, path, CONFIG_MAX_SECRET_BYTES, &secret);

	/* The name is shown only once it has proved to be a file's, and not the secret itself. */
	if (error != NULL && access(path, F_OK) != 0)
		return arena_printf(arena,
		    "names a file that %s; give the path of a file that holds the value "
		    "(a relative path starts at %s)",
		    error, folder[0] != '\0' ? folder : "./");
	if (error != NULL)
		return arena_printf(arena, "names %s, which %s", path, error);
	secret = without_line_end(secret);
	visible = str_trim(secret, STR_BLANKS);
	if (visible.len == 0)
		return arena_printf(arena, "names %s, which is empty; put the value in it", path);
	if (visible.len < secret.len && !str_contains(visible, "\n"))
		log_warning(
		    "%s has spaces or empty lines around its text, which count as part of it",
		    path);
	*field = arena_str(arena, secret);
	return NULL;
}

const char *
config_store(struct arena *arena, const struct config_row *row, struct config_text given,
    const char *folder, void *field, const char **file_read)
{
	struct str value = given.text;
	const char *error = row->type != CONFIG_NAMES ?
	    bare_value(row->type, given.text, given.is_variable, &value) :
	    NULL;

	if (error != NULL)
		return error;
	if (value.len == 0 && row->type != CONFIG_WORDS && row->type != CONFIG_NAMES)
		return arena_printf(arena, "has no value; give %s",
		    row->required != NULL ? row->required :
			given.is_variable ? "one, or unset it" :
					    "one, or remove the line");
	switch (row->type) {
	case CONFIG_TEXT:
		*(const char **)field = arena_cstr(arena, value);
		break;
	case CONFIG_WORDS:
		return store_words(arena, value, field);
	case CONFIG_NAMES:
		return store_names(arena, value, given.is_variable, field);
	case CONFIG_INTEGER:
		return store_integer(arena, row, value, field);
	case CONFIG_BOOLEAN:
		return store_boolean(value, field);
	case CONFIG_CHOICE:
		return store_choice(arena, row->choices, value, field);
	case CONFIG_PATH:
		*(const char **)field = resolve_path(arena, folder, value);
		break;
	case CONFIG_SECRET_FILE:
		*file_read = prefer_credential(arena, folder, resolve_path(arena, folder, value));
		return config_read_secret(arena, *file_read, folder, field);
	}
	return NULL;
}
