/*
 * An INI file and environment variables, read into a struct by one table.
 *
 * The file is UTF-8, with any kind of line end.  Letter case in names does not
 * count, nor do blanks around names and values.  A value takes one line, and may
 * be in quotes.  # and ; start comments.  Whatever could be read in two ways is
 * an error.
 *
 * The variable PREFIX_SECTION_NAME wins over the file.  Its value is written as
 * in the file, but has no comments.
 *
 * Errors never quote a value: any of them may be a secret, if only by mistake.
 */
#pragma once

#include "base/arena.h"

#define CONFIG_MAX_BYTES 1048576
#define CONFIG_MAX_SECRET_BYTES 65536
#define CONFIG_MAX_WORDS 1000

/* With the C type of the field.  Relative paths start at the file's folder. */
enum config_type {
	CONFIG_TEXT, /* const char * */
	CONFIG_WORDS, /* const char *const *, ended by NULL; parted by blanks or commas */
	CONFIG_NAMES, /* the same, but parted by commas alone; each may be in quotes */
	CONFIG_INTEGER, /* int64_t */
	CONFIG_BOOLEAN, /* bool */
	CONFIG_CHOICE, /* int: an index into `choices' */
	CONFIG_PATH, /* const char *; nothing need be there */
	CONFIG_SECRET_FILE, /* struct str: its contents, less the final line end, followed by NUL */
};

struct config_row {
	const char *section, *name; /* a NULL section ends the table */
	enum config_type type;
	size_t offset;
	const char *fallback; /* the default, as the file would say it */
	const char *required; /* if set, the setting is required; says what to give */
	int64_t min, max;
	const char *const *choices; /* ended by NULL */
};

/* How a row begins, for a field of the struct `target'. */
#define CONFIG_ROW(target, in, called, kind, field) \
	.section = (in), .name = (called), .type = CONFIG_##kind, .offset = offsetof(target, field)

struct config;

/*
 * Fill the zeroed struct `target'.  A field whose setting is absent or at fault
 * has its default, or stays zero.  Everything belongs to the arena.
 */
struct config *config_read(
    struct arena *, const char *path, const struct config_row *table, void *target);

struct config_environment {
	const char *prefix;
	const char *const *variables; /* as config_take_variables() gives them, or NULL */
	bool replaces_file; /* if there are variables, the file may be absent */
};

/*
 * Remove from the process's environment, so that no child inherits them, the variables that are
 * settings or slips for one.  Returns them as NAME=VALUE, ended by NULL.
 */
const char *const *config_take_variables(
    struct arena *, const char *prefix, const struct config_row *table);

/* As config_read(), with the variables as well. */
struct config *config_read_with(struct arena *, const char *path, struct config_environment,
    const struct config_row *table, void *target);

/* The file's path if it was read, and the names of the variables, parted by commas. */
const char *config_sources(const struct config *);

/* Whether the file or a variable tries to set `field', which points into the target. */
bool config_mentions(const struct config *, const void *field);

/* Add an error of the program's own.  The sentence is begun for it, with the setting's name. */
void config_refuse(struct config *, const void *field, const char *format, ...) PRINTF_LIKE(3, 4);

/* Refuse all but a plain HTTP or HTTPS URL, or no URL at all. */
void config_check_url(struct config *, const char *const *field);

/* Refuse each word that is not valid, and say what is `expected'. */
void config_check_words(struct config *, const char *const *const *field,
    bool (*is_valid)(const char *), const char *expected);

/*
 * Lines of "FILE:LINE: cause; fix" in the file's order, and then of "environment: cause; fix", with
 * no final line end; NULL if none.
 */
const char *config_errors(const struct config *);

/* The paths of the file itself, the secret files that it names and all credentials; then NULL. */
const char *const *config_files(const struct config *);

/*
 * Read a file as for CONFIG_SECRET_FILE.  Returns NULL, or the rest of a sentence about
 * whatever names the file, which tells that relative paths start at `folder' (or here, if empty).
 */
const char *config_read_secret(
    struct arena *, const char *path, const char *folder, struct str *field);

/* The secret that config_read_secret() would find in a file with these bytes. */
struct str config_secret_in(struct str contents);

/* What follows an equals sign, without its quotes or comment; unchanged if it is malformed. */
struct str config_text_value(struct str text);

/* The bytes as they are, and a NUL.  These two set errno if they fail: EFBIG past the limit. */
bool config_read_descriptor(struct arena *, int fd, size_t limit, struct str *contents);
bool config_read_bytes(struct arena *, const char *path, size_t limit, struct str *contents);

/* Read any small file.  Leaves out a byte-order mark, and adds a NUL. */
const char *config_load_file(struct arena *, const char *path, size_t limit, struct str *contents);
