/*
 * Superset makes each field's label its alias, which SQL elsewhere in the query may then name.
 * facetd's aliases are numbers, so that none replaces a column, and such a query is Superset's.
 */
#pragma once

#include "query/sql.h"

enum label_place {
	PLACE_FIELD,
	PLACE_WHERE,
	PLACE_HAVING,
	PLACE_SORT_KEY,
};

/*
 * Check the SQL that has been written since `start', which should not be a row rule.  `own' is the
 * field whose label cannot be meant there, counted from 1, or 0.
 */
void labels_check(struct sql *, enum label_place, size_t start, size_t own);
