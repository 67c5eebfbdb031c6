/*
 * The page sends the form data of a legacy type to explore_json, where viz.py builds the query.
 * These steps make the query object for which chart/data gives the same rows.
 */
#pragma once

#include "chart/query_builder.h"

/* Remove the controls that the base query or chart/data would heed, and viz.py does not. */
void legacy_clean_form(struct json *form_data);

/* Turn the base query into the one that viz.py starts from.  Returns NULL, or why it cannot. */
const char *legacy_begin(const struct query_builder *, bool is_timeseries);

/* Put the values of these controls, each once, as the query's `columns' or `metrics'. */
const char *legacy_put(const struct query_builder *, const char *key, const char *const *controls);

/* Also select the metric that timeseries_limit_metric names, and order by it or by the first. */
void legacy_sort(const struct query_builder *);

/* Likewise, but order only by that metric, and only if order_desc is set. */
void legacy_sort_if_descending(const struct query_builder *);

const struct json *legacy_first_metric(const struct query_builder *);

/* Put the columns in the order of their names, each once. */
void legacy_put_sorted_columns(const struct query_builder *, const struct json *names);

/* Whether the query's time range would displace a filter on this column. */
bool legacy_displaces(const struct json *query, struct str column);

/* A type that can be read but not made.  Its `vizzes' and other members follow. */
#define LEGACY_TYPE(id, build, default_controls, ...) \
	const struct chart_type chart_type_##id = { .name = #id, \
		.label = "legacy chart", \
		.is_legacy = true, \
		.defaults = "{" default_controls "}", \
		.build_queries = (build), \
		.vizzes = __VA_ARGS__ }

/* The defaults of the shared controls. */
#define LEGACY_ROWS "\"row_limit\":10000"
#define LEGACY_DESCENDS "\"order_desc\":true"
