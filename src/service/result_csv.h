#pragma once

#include "query/cell_table.h"

/* Line 0 is the heading, and line 1 the first row.  No text is a formula to a spreadsheet. */
void result_csv_line(struct buf *, const struct cell_table *, size_t line);
