/* Numbers as exact decimal text.  No value is ever rounded through a double. */
#pragma once

#include "base/arena.h"

/* The value is 0.DIGITS times ten to the `point'.  Zero has no digits. */
struct decimal {
	bool negative;
	struct str digits; /* without leading or trailing zeros */
	int64_t point;
};

/* How many leading bytes of `text' spell a JSON number; 0 if none do. */
size_t decimal_span(struct str text);

/* False unless all of `text' is one JSON number. */
bool decimal_parse(struct arena *, struct str text, struct decimal *);

/* The shortest usual spelling: 2020 for 2.02e3, 19.9 for 19.90. */
struct str decimal_text(struct arena *, const struct decimal *);

int decimal_cmp(const struct decimal *, const struct decimal *);
bool decimal_is_whole(const struct decimal *);

/*
 * The difference is exact, and the quotient is rounded to so many places, a half away from zero.
 * Both are false if the two numbers span more than 1000 digits, or the divisor is 0.
 */
bool decimal_subtract(
    struct arena *, const struct decimal *, const struct decimal *, struct decimal *difference);
bool decimal_divide(struct arena *, const struct decimal *, const struct decimal *divisor,
    size_t places, struct decimal *quotient);

/* False if it has a fraction or does not fit. */
bool decimal_to_int(const struct decimal *, int64_t *);

/* An integer's text, at the end of `room' and without a NUL.  printf() is several times slower. */
#define DECIMAL_INT_ROOM 20
struct str decimal_spell_int(char room[DECIMAL_INT_ROOM], int64_t);

/* The same in the arena, with `suffix' and a NUL after it. */
struct str decimal_int_text(struct arena *, int64_t, const char *suffix);
