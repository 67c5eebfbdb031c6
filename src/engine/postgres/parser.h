/* PostgreSQL's own scanner and parser. */
#pragma once

#include "base/json.h"

/* The parser recurses without a guard; this many tokens cannot exhaust its stack. */
#define PARSER_TOKENS_MAX 20000

struct token {
	int kind; /* a PgQuery__Token */
	size_t start, end;
};

struct tokens {
	struct token *items; /* without the comments */
	size_t count;
};

struct syntax_error {
	struct arena *arena; /* for the message; the caller sets it */
	const char *message;
	size_t position; /* in characters, from 1 */
};

/* The text must end in NUL.  False for an unclosed quote or comment, or a malformed literal. */
bool parser_scan(struct arena *, struct str text, struct tokens *);
bool parser_scan_locating(struct arena *, struct str text, struct tokens *, struct syntax_error *);

/* A copy in which numbers that only later releases read, as 1_000 and 0xFF, are all digits. */
struct str parser_blank_newer_numbers(struct arena *, struct str text);

/*
 * Parse one statement of little more than PARSER_TOKENS_MAX tokens, and hand its tree to `visit',
 * which runs on a stack deep enough to recurse through it.  `visit' must not wait, and must keep
 * none of the tree.  The tree is NULL if it is nested too deeply.  False if the text is no
 * statement.
 */
bool parser_visit(const char *text, void (*visit)(const struct json *, void *), void *arg);
bool parser_visit_locating(
    const char *text, void (*visit)(const struct json *, void *), void *arg, struct syntax_error *);

/* A member of one of the tree's lists of names; STR_NONE if it is none. */
struct str parser_name_at(const struct json *names, size_t index);

/* The name in NAME or pg_catalog.NAME; STR_NONE if it is in any other schema. */
struct str parser_builtin_name(const struct json *names);
