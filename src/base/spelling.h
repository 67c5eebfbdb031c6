/* Which known name a mistyped one was meant to be. */
#pragma once

#include "base/str.h"

#define SPELLING_TYPOS_MAX 2
#define SPELLING_FAR SIZE_MAX

/*
 * 0 for the same name in any letter case, more for one or two typos, more again when one is part of
 * the other, and otherwise SPELLING_FAR.
 */
size_t spelling_distance(struct str typed, const char *known);

/* Whether one typo, and no fewer, lies between two short UTF-8 texts.  It is far quicker. */
bool spelling_is_one_edit(struct str, struct str);
