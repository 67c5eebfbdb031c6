/* What became of the conditions that were laid over a query, for the caller to read. */
#pragma once

#include "chart/extra_form_data.h"

/* A condition is {col, op, val}, or {clause, sql}.  An ignored one also has a `reason'. */
struct extra_form_report {
	struct json *applied, *ignored;
	bool hides_model; /* so it names no column, and none of the query's own conditions */
};

/* `query' is the result, and `x_axis' the argument, of extra_form_apply(). */
void extra_form_report(struct extra_form_report *, const struct extra_form_data *,
    const struct json *query, const struct json *x_axis);

/* Why a filter on that name, or a time range, has no effect on the query; NULL if it has one. */
const char *extra_form_why_ignored(const struct extra_form_data *, const struct json *query,
    const struct json *x_axis, struct str name);
const char *extra_form_why_range_ignored(const struct extra_form_data *, const struct json *query);

/* Selections that were never laid over it. */
void extra_form_report_missed(
    struct extra_form_report *, const struct conditions *, const char *reason);
