/* A batch of charts, as its caller reads it. */
#pragma once

#include "service/chart/batch.h"

/*
 * Add the counts, the dashboard's `filters', once, and `charts', each with up to `most_rows' rows
 * and the filters that miss it.  The rows share what room the result leaves.  Unless
 * `series_rows' is 0, a time series has up to that many instead, and keeps its latest.
 */
struct reply chart_batch_reply(
    const struct chart_batch *, size_t most_rows, size_t series_rows, struct json *result);
