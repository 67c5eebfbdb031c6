/*
 * A tool's arguments, as one table that validates a call, words its
 * diagnostics and prints the input schema.
 */
#pragma once

#include "base/json.h"

enum arg_type {
	ARG_STRING,
	ARG_INTEGER,
	ARG_NUMBER,
	ARG_BOOLEAN,
	ARG_SCALAR, /* a string, number, boolean or null, never converted; with `item', or a list */
	ARG_IDENTIFIER, /* an integer or a string; a boolean passes as 0 or 1 unless strict */
	ARG_LIST, /* of `item'; without it, of strings */
	ARG_OBJECT, /* of `fields'; without them, any object */
	ARG_ANY,
};

enum arg_flag {
	ARG_REQUIRED = 1 << 0,
	ARG_NULLABLE = 1 << 1, /* null is accepted and kept, but not advertised */
	ARG_STRICT = 1 << 2, /* no "7" for 7, 1 for true, or JSON text for a list or object */
	ARG_OR_URL = 1 << 3, /* text with a slash is a URL, and passes even for an integer */
	ARG_COMMA_LIST = 1 << 4, /* a list of strings that may also come as "a, b" */
	ARG_HAS_MIN = 1 << 5,
	ARG_HAS_MAX = 1 << 6,
	ARG_UNLISTED = 1 << 7, /* accepted, but left out of the schema */
	ARG_OPEN = 1 << 8, /* an object that keeps unknown keys; others refuse them */
	ARG_CLEARABLE = ARG_NULLABLE | 1 << 9, /* null has a meaning, so it is advertised */

	/* What it names, so that a page's URL may stand for it.  In a list, the item has these. */
	ARG_DASHBOARD = 1 << 10,
	ARG_CHART = 1 << 11,
	ARG_DATASET = 1 << 12,
	ARG_SUBJECT = 1 << 13, /* an object of the kind that its tool is about */

	/* The state whose key it takes, so that a URL's state goes there.  Only at the top level.
	 */
	ARG_DASHBOARD_KEY = 1 << 14,
	ARG_EXPLORE_KEY = 1 << 15, /* a permalink's too, if no argument has the next flag */
	ARG_EXPLORE_LINK_KEY = 1 << 16,
};

/* The last of an argument's flags, with the limits that they announce. */
#define ARG_UP_TO(most) ARG_HAS_MAX, .max = (most)
#define ARG_RANGE(least, most) ARG_HAS_MIN | ARG_UP_TO(most), .min = (least)

struct arg {
	const char *name; /* NULL ends a table */
	enum arg_type type;
	unsigned flags;
	const char *description;
	const char *const *aliases; /* other names, ended by NULL */
	const char *const *choices; /* the allowed strings, ended by NULL */

	/* Inclusive, and set by their flags: on a number, a string's characters, a list's items. */
	int64_t min, max;

	const struct arg *item;
	const struct arg *fields;

	/* For an object without `fields': the table that its `check_members' or `variant' applies.
	 */
	const struct arg *unlisted_fields;

	/*
	 * A rule that spans the members of a list or object, tried once they are valid.  Returns
	 * NULL, or what to change, such as "send identifier or permalink_key".  That text names
	 * fields and limits, and never repeats what the caller sent.
	 */
	const char *(*check_members)(struct arena *, const struct json *clean);

	/* For a string that is valid so far: a constant reason to refuse it, or NULL. */
	const char *(*check_text)(struct arena *, struct str);

	/* Like check_text, for a value of any type and by rules that `schema' holds. */
	const char *(*check_schema)(
	    struct arena *, const struct json *schema, const struct json *clean);
	const struct json *schema;

	/* Turns other spellings of a value into the one that the table describes. */
	const struct json *(*normalize)(struct arena *, const struct json *sent);

	/*
	 * For an object whose tag chooses its table: that table, or NULL and a constant reason.
	 * The first of `fields' is the tag, and a refusal lists its `choices'.
	 */
	const struct arg *(*variant)(const struct json *sent, const char **reason);
};

/*
 * Check a call's `arguments' (NULL if absent) against the table `fields' (NULL
 * for none).  Returns a clean copy: the keys that were sent, under their own
 * names, with lenient spellings converted.
 * Its integers pass json_to_int(), and its strings are UTF-8, except inside an
 * object without `fields'.  Otherwise returns NULL and sets `*errors' to
 * "<path>: <reason>; ...", which holds nothing that the caller wrote.
 */
const struct json *args_validate(
    struct arena *, const struct arg *fields, const struct json *arguments, const char **errors);

/* Like args_validate(), with the top level described by the ARG_OBJECT `root'. */
const struct json *args_validate_root(
    struct arena *, const struct arg *root, const struct json *arguments, const char **errors);

const struct json *args_schema(struct arena *, const struct arg *fields);
const struct json *args_schema_root(struct arena *, const struct arg *);

/* The `fields' of an object that must be empty. */
extern const struct arg args_none[];

/* The field with exactly this name, or NULL.  `fields' may be NULL. */
const struct arg *args_find(const struct arg *fields, const char *name);

/* The names of the listed fields, with commas between. */
const char *args_names(struct arena *, const struct arg *fields);

/* What each item of an ARG_LIST must be. */
const struct arg *args_item(const struct arg *list);

/* A string or a number among the arguments, as text without outer blanks; STR_NONE if empty. */
struct str args_text(const struct json *object, const char *name);
