/*
 * inih gets one line at a time.  Given a whole file it reports only the first
 * bad line, tells its handler no line numbers, and passes over both an empty
 * section and whatever follows a heading.
 */
#include <ctype.h>
#include <dirent.h>
#include <errno.h>
#include <stdlib.h>
#include <string.h>
#include <sys/stat.h>

#include <ini.h>
#include <utf8proc.h>

#include "base/buf.h"
#include "base/config_value.h"
#include "base/config_variable.h"
#include "base/log.h"
#include "base/spelling.h"
#include "base/url.h"

#define ERRORS_MAX 50
#define QUOTED_NAME_MAX 32
#define IN_ENVIRONMENT SIZE_MAX /* in place of a line */

/* Lines count from 1, so 0 is "nowhere". */
struct config_occurrence {
	size_t line; /* that sets the row */
	size_t heading_line; /* of its section */
	const char *variable; /* that sets the row */
	bool attempted; /* by a line or a variable that is misplaced or misspelt */
	const char *file; /* the secret file that it names */
};

struct config_error {
	size_t line;
	const char *text;
};

struct config {
	struct arena *arena;
	const char *path, *folder;
	struct config_environment environment;
	bool has_variables, lacks_file;
	const struct config_row *table;
	char *target;
	struct config_occurrence *occurrences; /* one for each row */

	size_t line;
	const char *section; /* as the table spells it; NULL outside a known one */
	bool heading_refused;

	struct config_error errors[ERRORS_MAX]; /* in the order of their lines */
	size_t error_count;
	bool errors_omitted;
};

static void add_error(struct config *, size_t line, const char *format, ...) PRINTF_LIKE(3, 4);

static void
add_error(struct config *c, size_t line, const char *format, ...)
{
	size_t at = c->error_count;

	if (at == ERRORS_MAX) {
		c->errors_omitted = true;
		return;
	}
	for (c->error_count++; at > 0 && c->errors[at - 1].line > line; at--)
		c->errors[at] = c->errors[at - 1];
	c->errors[at] = (struct config_error){ line, FORMAT_ARGS(c->arena, format) };
}

static struct config_occurrence *
occurrence_of(const struct config *c, const struct config_row *row)
{
	return &c->occurrences[row - c->table];
}

static bool
is_in_section(const struct config_row *row, const char *section)
{
	return section != NULL && strcmp(row->section, section) == 0;
}

/* An unknown name may be a stray piece of a secret, so only plain short ones are quoted. */
static const char *
quotable(const struct config *c, struct str name)
{
	for (size_t i = 0; i < name.len; i++)
		if (!isalpha((unsigned char)name.ptr[i]) && strchr("_-. ", name.ptr[i]) == NULL)
			return "this";
	if (name.len == 0 || name.len > QUOTED_NAME_MAX)
		return "this";
	return arena_printf(c->arena, "\"%.*s\"", STR_ARG(name));
}

static void
refuse_section(struct config *c, struct str name)
{
	struct buf known = { .arena = c->arena };

	for (const struct config_row *row = c->table; row->section != NULL; row++)
		if (row == c->table || !is_in_section(row - 1, row->section))
			buf_printf(&known, " [%s]", row->section);
	add_error(c, c->line, "%s is not a section; use one of%s", quotable(c, name),
	    buf_str(&known).ptr);
	c->heading_refused = true;
}

/* After a misspelt heading, reading goes on as if it were right. */
static void
read_heading(struct config *c, struct str line)
{
	size_t least = SPELLING_FAR;
	struct str name, rest;

	if (!str_cut(str_slice(line, 1, line.len), "]", &name, &rest))
		add_error(c, c->line, "the heading is not closed; end it with ]");
	rest = str_trim(rest, STR_BLANKS);
	if (rest.len > 0 && strchr("#;", rest.ptr[0]) == NULL)
		add_error(c, c->line, "text follows the heading; give it a line of its own");
	name = str_trim(name, STR_BLANKS);
	c->section = NULL;
	c->heading_refused = false;
	for (const struct config_row *row = c->table; row->section != NULL; row++) {
		size_t distance = spelling_distance(name, row->section);

		if (distance < least) {
			least = distance;
			c->section = row->section;
		}
	}
	if (c->section == NULL)
		refuse_section(c, name);
	else if (least > 0)
		add_error(c, c->line, "%s is not a section; did you mean [%s]?", quotable(c, name),
		    c->section);
	for (const struct config_row *row = c->table; row->section != NULL; row++)
		if (is_in_section(row, c->section))
			occurrence_of(c, row)->heading_line = c->line;
}

/* Of equally near rows, one in the current section.  NULL if none is near. */
static const struct config_row *
nearest_row(const struct config *c, struct str name, size_t *least)
{
	const struct config_row *nearest = NULL;

	*least = SPELLING_FAR;
	for (const struct config_row *row = c->table; row->section != NULL; row++) {
		size_t distance = spelling_distance(name, row->name);

		if (distance < *least ||
		    (nearest != NULL && distance == *least && is_in_section(row, c->section))) {
			*least = distance;
			nearest = row;
		}
	}
	return nearest;
}

/* As in "[a] or [b]". */
static const char *
sections_with(const struct config *c, const char *name)
{
	struct buf sections = { .arena = c->arena };

	for (const struct config_row *row = c->table; row->section != NULL; row++)
		if (strcmp(row->name, name) == 0)
			buf_join(&sections, " or ", "[%s]", row->section);
	return buf_str(&sections).ptr;
}

static void
refuse_name(struct config *c, struct str name, const struct config_row *nearest, size_t distance)
{
	if (nearest == NULL) {
		if (!c->heading_refused)
			add_error(c, c->line,
			    "%s is not a setting; remove the line, or see the manual",
			    quotable(c, name));
		return;
	}
	occurrence_of(c, nearest)->attempted = true;
	if (distance == 0)
		add_error(c, c->line, "%s belongs in %s; move it below that heading", nearest->name,
		    sections_with(c, nearest->name));
	else if (is_in_section(nearest, c->section))
		add_error(c, c->line, "%s is not a setting; did you mean %s?", quotable(c, name),
		    nearest->name);
	else
		add_error(c, c->line, "%s is not a setting; did you mean %s, in %s?",
		    quotable(c, name), nearest->name, sections_with(c, nearest->name));
}

static void
store(struct config *c, const struct config_row *row, struct config_text text)
{
	void *field = c->target + row->offset;
	const char *error =
	    config_store(c->arena, row, text, c->folder, field, &occurrence_of(c, row)->file);

	if (error != NULL)
		config_refuse(c, field, "%s", error);
}

static int
on_setting(void *config, const char *section UNUSED, const char *name, const char *text)
{
	struct config *c = config;
	size_t distance;
	const struct config_row *row = nearest_row(c, str_from(name), &distance);

	if (row == NULL || distance > 0 || !is_in_section(row, c->section)) {
		refuse_name(c, str_from(name), row, distance);
	} else if (occurrence_of(c, row)->line != 0) {
		add_error(c, c->line, "%s is already set on line %zu; remove one of the two",
		    row->name, occurrence_of(c, row)->line);
	} else {
		occurrence_of(c, row)->line = c->line;
		if (occurrence_of(c, row)->variable == NULL)
			store(c, row, (struct config_text){ .text = str_from(text) });
	}
	return true;
}

static void
read_setting(struct config *c, struct str line)
{
	/* inih would cut a long line in two, and a value at a semicolon even between quotes. */
	ini_use_stack = false;
	ini_initial_alloc = ini_max_line = (int)(line.len + sizeof("\r\n"));
	ini_allow_inline_comments = false;
	if (ini_parse_string(arena_cstr(c->arena, line), on_setting, c) != 0)
		add_error(c, c->line,
		    "this is not NAME = VALUE; keep a setting on one line, and start a comment with #");
}

/* Text pasted from a web page may bring characters that look like a space, or like nothing. */
static bool
is_stray(int32_t code, int32_t previous, bool after_quote)
{
	bool joins_letters = (code == 0x200c || code == 0x200d) && previous > 0x7f;

	switch (utf8proc_category(code)) {
	case UTF8PROC_CATEGORY_CC:
		return code != '\t';
	case UTF8PROC_CATEGORY_CF:
	case UTF8PROC_CATEGORY_ZS:
	case UTF8PROC_CATEGORY_ZL:
	case UTF8PROC_CATEGORY_ZP:
		return code != ' ' && !joins_letters && !after_quote;
	default:
		return false;
	}
}

/* The first character that must not be there: -1 for a byte that is not UTF-8, and 0 if none. */
static int32_t
first_stray(struct str text)
{
	bool after_quote = false;

	for (int32_t code, previous = 0; text.len > 0; previous = code) {
		str_take_character(&text, &code);
		if (code < 0 || is_stray(code, previous, after_quote))
			return code;
		after_quote = after_quote || code == '"' || code == '\'';
	}
	return 0;
}

static bool
check_characters(struct config *c, struct str line)
{
	int32_t stray = first_stray(line);

	if (stray < 0)
		add_error(c, c->line, "this is not UTF-8; save the file as UTF-8");
	else if (stray > 0)
		add_error(c, c->line, "this holds the invisible character U+%04X; retype the line",
		    (unsigned)stray);
	return stray == 0;
}

/* A line ends in LF, CRLF or CR. */
static struct str
take_line(struct str *text)
{
	size_t end = strcspn(text->ptr, "\r\n");
	struct str line = str_slice(*text, 0, end);

	*text = str_slice(*text, end, text->len);
	if (text->len > 0)
		*text = str_slice(*text, str_starts(*text, "\r\n") ? 2 : 1, text->len);
	return line;
}

static void
read_lines(struct config *c, struct str text)
{
	while (text.len > 0 && !c->errors_omitted) {
		struct str line = str_trim(take_line(&text), STR_BLANKS);

		c->line++;
		if (line.len == 0 || strchr("#;", line.ptr[0]) != NULL ||
		    !check_characters(c, line))
			continue;
		if (line.ptr[0] == '[')
			read_heading(c, line);
		else
			read_setting(c, line);
	}
}

static void
read_variable(struct config *c, struct str name, struct str value)
{
	const char *prefix = c->environment.prefix, *known;
	const struct config_row *row = config_variable_nearest(c->arena, prefix, c->table, name);
	int32_t stray = first_stray(value);

	if (row == NULL) {
		add_error(c, IN_ENVIRONMENT, "%.*s is not a setting; unset it, or see the manual",
		    STR_ARG(name));
		return;
	}
	known = config_variable_name(c->arena, prefix, row);
	if (!str_is(name, known)) {
		occurrence_of(c, row)->attempted = true;
		add_error(c, IN_ENVIRONMENT, "%.*s is not a setting; did you mean %s?",
		    STR_ARG(name), known);
		return;
	}
	occurrence_of(c, row)->variable = known;
	if (stray < 0)
		add_error(c, IN_ENVIRONMENT, "%s is not UTF-8; retype it", known);
	else if (stray > 0)
		add_error(c, IN_ENVIRONMENT,
		    "%s holds the invisible character U+%04X; retype it, on one line", known,
		    (unsigned)stray);
	else
		store(c, row, (struct config_text){ value, .is_variable = true });
}

static void
read_variables(struct config *c)
{
	const char *const *entry = c->environment.variables;
	struct str name, value;

	for (; entry != NULL && *entry != NULL; entry++) {
		c->has_variables = true;
		str_cut(str_from(*entry), "=", &name, &value);
		read_variable(c, name, str_trim(value, STR_BLANKS));
	}
}

static void
check_required(struct config *c)
{
	for (const struct config_row *row = c->table; row->section != NULL; row++) {
		if (row->required == NULL || config_mentions(c, c->target + row->offset))
			continue;
		add_error(c, occurrence_of(c, row)->heading_line, "[%s] lacks %s; set %s to %s",
		    row->section, row->name,
		    c->has_variables ? config_variable_name(c->arena, c->environment.prefix, row) :
				       "it",
		    row->required);
	}
}

static struct config *
config_new(struct arena *arena, const char *path, const struct config_row *table, void *target)
{
	struct config *c = ARENA_NEW(arena, struct config);
	const char *slash = strrchr(path, '/');
	size_t rows = 0;

	c->arena = arena;
	c->path = arena_strdup(arena, path);
	c->folder =
	    arena_cstr(arena, (struct str){ path, slash != NULL ? (size_t)(slash - path) + 1 : 0 });
	c->table = table;
	c->target = target;
	for (const struct config_row *row = c->table; row->section != NULL; row++) {
		rows++;
		if (row->fallback != NULL &&
		    config_store(arena, row,
			(struct config_text){ .text = str_from(row->fallback) }, c->folder,
			c->target + row->offset, &(const char *){ NULL }) != NULL)
			log_fatal("a setting's default is not valid");
	}
	c->occurrences = arena_array(arena, rows, sizeof(*c->occurrences));
	return c;
}

static bool
read_file(struct config *c)
{
	struct str text = STR_NONE;
	const char *error = config_load_file(c->arena, c->path, CONFIG_MAX_BYTES, &text);

	if (error == NULL && str_has_nul(text))
		error = "holds NUL bytes, as UTF-16 does; save it as UTF-8";
	if (error != NULL)
		add_error(c, 0, "the file %s", error);
	else
		read_lines(c, text);
	return error == NULL;
}

struct config *
config_read_with(struct arena *arena, const char *path, struct config_environment environment,
    const struct config_row *table, void *target)
{
	struct config *c = config_new(arena, path, table, target);

	c->environment = environment;
	read_variables(c);

	/* A link that leads nowhere, or a folder that is closed, is a fault and not an absence. */
	c->lacks_file = c->has_variables && environment.replaces_file &&
	    lstat(path, &(struct stat){ 0 }) != 0 && errno == ENOENT;
	if (c->lacks_file || read_file(c))
		check_required(c);
	return c;
}

struct config *
config_read(struct arena *arena, const char *path, const struct config_row *table, void *target)
{
	return config_read_with(arena, path, (struct config_environment){ 0 }, table, target);
}

static const struct config_row *
row_of(const struct config *c, const void *field)
{
	for (const struct config_row *row = c->table; row->section != NULL; row++)
		if (c->target + row->offset == field)
			return row;
	log_fatal("a field is not in the table of settings");
}

bool
config_mentions(const struct config *c, const void *field)
{
	const struct config_occurrence *occurrence = occurrence_of(c, row_of(c, field));

	return occurrence->line != 0 || occurrence->variable != NULL || occurrence->attempted;
}

void
config_refuse(struct config *c, const void *field, const char *format, ...)
{
	const struct config_row *row = row_of(c, field);
	const struct config_occurrence *occurrence = occurrence_of(c, row);
	const char *rest = FORMAT_ARGS(c->arena, format);

	if (occurrence->variable != NULL)
		add_error(c, IN_ENVIRONMENT, "%s %s", occurrence->variable, rest);
	else
		add_error(c, occurrence->line, "%s %s", row->name, rest);
}

const char *
config_errors(const struct config *c)
{
	struct buf out = { .arena = c->arena };

	for (size_t i = 0; i < c->error_count; i++) {
		bool is_in_file = c->errors[i].line != IN_ENVIRONMENT && !c->lacks_file;

		buf_printf(&out, "%s%s:", i > 0 ? "\n" : "", is_in_file ? c->path : "environment");
		if (is_in_file && c->errors[i].line != 0)
			buf_printf(&out, "%zu:", c->errors[i].line);
		buf_printf(&out, " %s", c->errors[i].text);
	}
	if (c->errors_omitted)
		buf_printf(&out, "\n%s: there are more errors; is it the right file?", c->path);
	return c->error_count > 0 ? buf_str(&out).ptr : NULL;
}

const char *
config_sources(const struct config *c)
{
	struct buf out = { .arena = c->arena };

	if (!c->lacks_file)
		buf_puts(&out, c->path);
	for (size_t i = 0; c->table[i].section != NULL; i++)
		if (c->occurrences[i].variable != NULL)
			buf_join(&out, ", ", "%s", c->occurrences[i].variable);
	return buf_str(&out).ptr;
}

/* These URLs go to callers, in links and in headers, so they hold no password and no quote. */
void
config_check_url(struct config *config, const char *const *field)
{
	struct url url = url_split(str_from(*field));

	if (*field == NULL)
		return;
	if (!url_is_http(url) || str_contains(url.authority, "@") ||
	    strpbrk(*field, " \t\"\\<>?#") != NULL)
		config_refuse(config, field,
		    "must be a URL such as https://HOST/PATH, with no user, query or fragment");
}

void
config_check_words(struct config *config, const char *const *const *field,
    bool (*is_valid)(const char *), const char *expected)
{
	for (size_t i = 0; *field != NULL && (*field)[i] != NULL; i++)
		if (!is_valid((*field)[i]))
			config_refuse(
			    config, field, "has a fault in word %zu; write %s", i + 1, expected);
}

/* A file among the credentials is a secret though no setting names it: an old key, say. */
static void
add_entries(struct arena *arena, const char *folder, const char ***paths, size_t *count)
{
	DIR *entries = folder != NULL ? opendir(folder) : NULL;

	if (entries == NULL)
		return;
	for (const struct dirent *entry; (entry = readdir(entries)) != NULL;)
		*ARENA_PUSH(arena, *paths, *count) =
		    arena_printf(arena, "%s/%s", folder, entry->d_name);
	closedir(entries);
}

const char *const *
config_files(const struct config *c)
{
	const char **paths = NULL;
	size_t count = 0;

	*ARENA_PUSH(c->arena, paths, count) = c->path;
	for (size_t i = 0; c->table[i].section != NULL; i++)
		if (c->occurrences[i].file != NULL)
			*ARENA_PUSH(c->arena, paths, count) = c->occurrences[i].file;
	add_entries(c->arena, arena_printf(c->arena, "%scredentials", c->folder), &paths, &count);
	add_entries(c->arena, getenv("CREDENTIALS_DIRECTORY"), &paths, &count);
	*ARENA_PUSH(c->arena, paths, count) = NULL;
	return paths;
}
