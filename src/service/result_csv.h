#pragma once

#include "query/cell_table.h"
#include "service/reply.h"

/* A denial unless the user may export rows as CSV; else no error. */
struct reply result_csv_check_permission(struct call *);

/* Line 0 is the heading, and line 1 the first row.  No text is a formula to a spreadsheet. */
void result_csv_line(struct buf *, const struct cell_table *, size_t line);

/* Whether the page shows the cell as a time.  If so, `*time' is microseconds since 1970. */
bool result_cell_time(const struct cell_table *, size_t row, size_t column, int64_t *time);
