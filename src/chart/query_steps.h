/* The post-processing that a chart's controls ask of Superset. */
#pragma once

#include "base/json.h"

/* The steps of one query as they are built.  Each function adds its step if the controls ask. */
struct post_processing {
	struct json *list;
	const struct json *form;
	struct str axis; /* the x-axis's label */
	const struct json *metrics, *series; /* lists of labels */
	const struct json *sort_metric; /* the label of a metric that is fetched only to sort by */
	const struct json *shifts; /* such as "1 year ago" */
};

void steps_pivot(const struct post_processing *);
void steps_roll(const struct post_processing *);
void steps_compare(const struct post_processing *);
void steps_resample(const struct post_processing *);
void steps_rename(const struct post_processing *);
void steps_contribute(const struct post_processing *);
void steps_sort(const struct post_processing *);
void steps_flatten(const struct post_processing *);
void steps_forecast(const struct post_processing *);

/* For a table: each of `metrics', and its shifted copies, as a share of its column. */
void steps_percent(const struct post_processing *);

/* Whether a step computes a row from other rows, so that a row limit would alter its result. */
bool steps_mix_rows(const struct json *query);

/* Whether a row limit can alter the figures that remain.  Sorting alters only their order. */
bool steps_mix_figures(const struct json *query);

/* The options of the query's pivot, or NULL. */
const struct json *steps_find_pivot(const struct json *query);
