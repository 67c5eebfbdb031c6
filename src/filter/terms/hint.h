/* What a caller could say in place of a term that was not found. */
#pragma once

#include "filter/resolver.h"
#include "filter/terms/term.h"

/* Sets the term's `offered', or adds to its `hint'.  It may run a query, as the caller. */
void hint_add(struct filter_resolver *, struct term *);
