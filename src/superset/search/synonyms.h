/* Common words of business that people use for one another. */
#pragma once

#include "base/words.h"

/* The word's group, which ends with NULL; or NULL if it is in none.  Plurals count. */
const char *const *synonyms_of(struct str word);

/* The word's place in the group, counted from 1; or 0 if it is not there. */
size_t synonym_place(const char *const *group, struct str word);
