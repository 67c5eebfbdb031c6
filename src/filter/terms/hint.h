/* What a caller could say in place of a term that was not found. */
#pragma once

#include "filter/resolver.h"
#include "filter/terms/term.h"

/* Sets the term's `offered', or adds to its `hint'.  It may run a query, as the caller. */
void hint_add(struct filter_resolver *, struct term *);

/* Give the dashboard's short lists to the first term that names no filter and has no candidate. */
void hint_add_short_lists(struct filter_resolver *, struct term *, size_t count);
