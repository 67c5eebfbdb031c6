/* How the page of MCP Apps draws a chart's rows.  Without `call->display', these do nothing. */
#pragma once

#include "service/chart/batch.h"

void display_put_chart(const struct chart_queries *);

/* The charts, with their places, and all the dashboard's tabs. */
void display_put_batch(const struct chart_batch *);

/* How get_chart_data finds a chart that was just made: by its key if it has one, or else its ID. */
void display_put_made(const struct call *, int64_t chart_id, struct str key);
