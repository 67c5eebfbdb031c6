/* The words of a text, and how well a typed word matches one. */
#pragma once

#include "base/arena.h"

#define WORD_MAX_BYTES 96

struct word {
	struct str text; /* folded, and cut to WORD_MAX_BYTES */
	bool is_part; /* of a name in camel case, which is also given whole */
};

struct words {
	struct word *items;
	size_t count;
};

/* The runs of letters and digits.  The parts come after all whole words. */
struct words words_split(struct arena *, struct str text);

/* Whether it is an English word that says nothing of a subject, such as "the" or "which". */
bool word_is_filler(struct str);

enum word_match {
	WORD_DIFFERENT,
	WORD_PART, /* the typed word begins it, or is in it if its script has no spaces */
	WORD_TYPO,
	WORD_RELATED, /* "month" and "monthly" */
	WORD_PLURAL,
	WORD_SAME,
};

/* Both are words of words_split(). */
enum word_match word_match(struct str typed, struct str known);
