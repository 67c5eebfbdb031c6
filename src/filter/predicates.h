/* What a selection means, for reading a dashboard's state and for writing one alike. */
#pragma once

#include "query/conditions.h"
#include "superset/model/dataset.h"
#include "superset/model/filter.h"

/* [low, high], each a number or null, in order. */
bool range_is_valid(struct arena *, const struct json *range);

/* The other range functions take a valid range. */
bool range_is_open(const struct json *range);

/* Whether the range has the sides that a single-value filter asks for. */
bool range_suits(struct arena *, const struct filter *, const struct json *range);
void range_add_predicates(struct predicates *, const struct filter *, const struct json *range);

/* Whether the dataset's engine has the grain, and the filter's own list if there is one. */
bool grain_is_offered(const struct filter *, const struct dataset *, struct str grain);

/* Of the database alone.  True if facetd does not know its engine. */
bool dataset_offers_grain(const struct dataset *, struct str grain);
