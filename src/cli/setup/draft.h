/* The output of facetd-import, on its way to becoming a facetd.conf and its secret files.  No I/O.
 */
#pragma once

#include "base/arena.h"

#define DRAFT_MAX_LINES 2000

struct draft_line {
	const char *section;
	const char *name; /* NULL for a comment */
	const char *text; /* the comment, or the value as the file spells it */
	struct str secret; /* if present, the contents of the file that the setting names */
};

/* Start one with its arena, and all else zero. */
struct draft {
	struct arena *arena;
	struct draft_line *lines;
	size_t count;
};

/* Returns NULL, or the rest of a sentence about the text, which quotes none of it. */
const char *draft_parse(struct draft *, struct str text);

struct draft_line *draft_find(const struct draft *, const char *section, const char *name);

/* The value without its quotes or comment; NULL if it is not set. */
const char *draft_get(const struct draft *, const char *section, const char *name);

/* An empty text removes the setting, and returns NULL. */
struct draft_line *draft_set(
    struct draft *, const char *section, const char *name, const char *text);

/* Apply SECTION.NAME=VALUE; false if it has another form. */
bool draft_assign(struct draft *, const char *assignment);

/* Whether the setting names one of the secret files that facetd-import writes. */
bool draft_names_secret(const struct draft_line *);

/* Where that file goes, from the configuration's folder: credentials/secret-key, say. */
const char *draft_secret_path(struct arena *, const struct draft_line *);

/* The configuration, which holds no secret. */
struct str draft_text(const struct draft *);
