/* Why a chart is blank: the conditions that leave it no rows, and the nearest that have some. */
#pragma once

#include "service/chart/queries.h"

/*
 * The chart's `why_empty', or NULL if it is not blank.  Call it after chart_queries_run() has
 * succeeded, in the same task.  It reads no metadata.  It runs a few queries under the chart's
 * grant, none of them past `deadline', and never fails the chart.
 */
const struct json *chart_why_empty(const struct chart_queries *, int64_t deadline);

/*
 * The same for one chart of many, with no `reason' that would only introduce the conditions.  It
 * gives no IDs or state for `term_filters', a list of the IDs of filters that the caller set by
 * words.
 */
const struct json *chart_why_empty_in_brief(
    const struct chart_queries *, int64_t deadline, const struct json *term_filters);
