/* What a term that equals no stored value means, as a phrase, to a dashboard's filters.  No I/O. */
#pragma once

#include "filter/resolver.h"
#include "filter/terms/term.h"

/*
 * Match the term as a period, a range or a time grain.  Other phrases speak of a stored value,
 * as "except Africa" does: then it returns true, and `*value' is the term to be sought.
 */
bool meaning_read(const struct filter_resolver *, struct term *, struct term *value);

/* Give the term what the search for its value has found. */
void meaning_adopt(const struct filter_resolver *, struct term *, const struct term *value);

/* Likewise for the values of "except A and B".  Only the last of them may have no match. */
void meaning_adopt_list(
    const struct filter_resolver *, struct term *, const struct term *values, size_t count);

/* Turn the value that "except returned" leaves out into that flag's truth, if it names a flag. */
bool meaning_read_flag(const struct filter_resolver *, struct term *value);
