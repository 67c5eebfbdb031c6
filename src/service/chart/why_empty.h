/* Why a chart is blank: the conditions that leave it no rows, and the nearest that have some. */
#pragma once

#include "service/chart/queries.h"

/*
 * The chart's `why_empty', or NULL if it is not blank.  Call it after chart_queries_run() has
 * succeeded, in the same task.  It reads no metadata.  It runs a few queries under the chart's
 * grant, none of them past `deadline', and never fails the chart.
 */
const struct json *chart_why_empty(const struct chart_queries *, int64_t deadline);
