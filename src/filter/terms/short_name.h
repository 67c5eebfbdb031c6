/* Initials and country codes, which make a value a candidate for a term.  No I/O. */
#pragma once

#include "base/arena.h"
#include "filter/terms/countries.h"

#define INITIALS_MAX 6

/* What is worked out once for a term, and compared with each value. */
struct short_names {
	struct str folded;
	struct str country[COUNTRY_SPELLINGS]; /* folded; of the country that the term names */
};

struct short_names short_names_of(struct arena *, struct str folded);

/* Whether a folded value is another code or name of the term's country. */
bool short_names_share_country(const struct short_names *, struct str folded);

/* Whether the term is the initials of a folded value, or the value those of the term. */
bool short_names_share_initials(const struct short_names *, struct str folded);
