#pragma once

#include "filter/resolver.h"
#include "filter/terms/period.h"

/* Give each term its matches, from every filter that it could belong to, whatever is selected. */
void terms_search(struct filter_resolver *, struct term_charts, struct term *, size_t count);
