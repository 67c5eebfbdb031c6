#pragma once

#include "query/sql.h"

/* The names of functions.  `nfkd' and `nfc' follow the text in a call of the first two. */
struct fold_functions {
	const char *decompose, *compose, *nfkd, *nfc;
	const char *translate, *replace, *regex_replace;
};

struct fold_spelling {
	const char *bytewise; /* a COLLATE clause that compares bytes */
	const char *every_match; /* the flags that make regexp_replace() replace all matches */
	const char *regex_test; /* the function that tests text against a regex */
};

/* A dialect's write_folded_match(), for engines with normalize() and translate(). */
void fold_sql_write_match(
    struct sql *, const struct fold_spelling *, struct str expression, struct str regex);

/* Likewise, for an engine that has other names for those functions. */
void fold_sql_write_match_with(struct sql *, const struct fold_functions *,
    const struct fold_spelling *, struct str expression, struct str regex);
