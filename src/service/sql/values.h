/* What Superset's Python does to the values of a SQL Lab result.  `columns' are Superset's. */
#pragma once

#include "query/cell_table.h"

/* Undoes what can be undone.  No other call may share the table's cells. */
void sql_values_restore(struct cell_table *, const struct json *columns);

/* Sentences that name the columns whose values may be wrong, and say how to get the exact ones. */
const struct json *sql_values_warnings(
    struct arena *, const struct cell_table *, const struct json *columns);
