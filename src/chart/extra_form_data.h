/*
 * Conditions that are laid over a query object, as a dashboard lays its
 * extra_form_data over a chart's.  Each error is a sentence fit for the caller.
 */
#pragma once

#include "query/plan.h"

#define EXTRA_FORM_NO_GRAIN "The chart has no time axis for a time grain to apply to"

struct extra_form_data {
	struct arena *arena;
	const struct grant *grant;
	const struct dataset *dataset;
	struct conditions added;
	struct str selected_range; /* the dashboard's, which time_range may have replaced */

	/* On screen a selection may have no effect on a chart.  What was asked for must have one.
	 */
	struct predicates demanded; /* those of the filters */
	bool demands_range;
	bool has_sql; /* that depends on the row */
};

struct extra_form_data extra_form_new(struct arena *, const struct grant *);

/* Begin with a dashboard's selections. */
void extra_form_add_selection(struct extra_form_data *, const struct conditions *);

/*
 * Add an extra_form_data, or one filter, as a page sends it: see query/caller_form.h.
 * Its time settings replace others.
 */
const char *extra_form_add_form(struct extra_form_data *, const struct json *form);
const char *extra_form_add_filter(struct extra_form_data *, struct predicate);

/* The checks of extra_form_add_filter() that need no dataset.  `*filter' keeps only known keys. */
const char *extra_form_read_filter(
    struct arena *, struct predicate given, struct predicate *filter);

/* Superset takes text that is no number for NULL, and any word but "true" for false. */
bool filter_value_is_misread(struct arena *, const struct column *, const struct json *value);
#define FILTER_VALUE_MISREAD \
	"A filter's value is not the number, or the true or false, that its column holds"

/* Add conditions that nothing may loosen.  False if the time settings disagree with them. */
bool extra_form_within(struct extra_form_data *, const struct extra_form_data *bounds);

/* A narrowed copy in `*out'.  `x_axis' is that of the chart's form data, or absent. */
const char *extra_form_apply(const struct extra_form_data *, const struct json *query,
    const struct json *x_axis, struct json **out);

/* Whether a filter on that name, a time range or the query's time grain has an effect. */
bool extra_form_takes_filter(const struct extra_form_data *, struct str name);
bool extra_form_takes_range(const struct dataset *, const struct json *query);
bool extra_form_takes_grain(const struct dataset *, const struct json *query);

/* The column that the query's `granularity' puts its range on, or NULL. */
const struct column *extra_form_time_column(const struct dataset *, const struct json *query);

/* With a time column, Superset drops every filter on a time axis, or else on one range's column. */
struct str extra_form_displaced_column(
    const struct dataset *, const struct json *query, const struct json *x_axis);

const char *extra_form_bad_time_column(const struct extra_form_data *, struct str name);
