/* Choosing and ordering a table's rows, where the warehouse cannot. */
#pragma once

#include "query/cell_table.h"

#define CELL_ROWS_NO_NUMBER "A condition compares numbers, and \"%.*s\" gives none"

/*
 * Keep the rows that pass every {col, op, val}, which compares the column of that name with a
 * number.  As in SQL, a null passes none.  Returns NULL, or a sentence on why not.
 */
const char *cell_rows_keep(struct arena *, struct cell_table *, const struct json *tests);

/* Whether every cell is null or 0, as aggregates over no rows are.  True if there are no rows. */
bool cell_rows_are_blank(const struct cell_table *);

/* By a list of [name, ascending].  Nulls come last, and text goes by its bytes. */
void cell_rows_sort(struct arena *, struct cell_table *, const struct json *order);

/* Keep at most `limit' rows, from `offset' on.  Returns whether more followed them. */
bool cell_rows_page(struct cell_table *, size_t offset, size_t limit);
