/* Other spellings of a statement, which mean the same and which SQL Lab does not spoil. */
#pragma once

#include "base/arena.h"

/* For struct dialect, which describes them. */
struct str postgres_part_markup(struct arena *, struct str text, const char *filler);
struct str postgres_enclose_limit(struct arena *, struct str text);
