/* Saved charts.  Only one that the snapshot's user may see is ever returned. */
#pragma once

#include "superset/model/dashboard.h"

/* Proof that a chart was read from the metadata database.  Only chart.c can make one. */
struct stored_chart;

struct saved_chart {
	const struct stored_chart *stored;
	int64_t id;
	struct str uuid, name, viz_type, description;
	int64_t dataset_id; /* 0 unless it sits on a SQL dataset */
	struct str datasource_type, datasource_name;
	struct str cache_timeout;
	struct str certified_by, certification_details;
	struct str created_on, changed_on, deleted_at; /* ISO 8601, in Superset's local time */
	bool is_managed_externally;
	const struct json *params, *query_context; /* NULL if absent or unreadable */
	struct tag *tags;
	size_t tag_count;

	bool is_editor; /* or the user is an admin; only chart_find_to_change() tells */
};

/*
 * By ID or UUID: one that the user may open, or with `through', any of that
 * dashboard's.  NULL if it is missing or hidden, or if the snapshot fails.
 */
struct saved_chart *chart_find(
    struct metadata *, struct str identifier, const struct dashboard *through);

/*
 * Fill `found' with the dashboard's charts that have these IDs, in that order and without their
 * tags.  One that is not on the dashboard is NULL.  False if the snapshot fails.
 */
bool charts_find_on(struct metadata *, const struct dashboard *, const struct json *ids,
    struct saved_chart **found);

/* chart_find() without a dashboard, and with `is_editor'. */
struct saved_chart *chart_find_to_change(struct metadata *, struct str identifier);

/* 0 for NULL. */
int64_t stored_chart_id(const struct stored_chart *);

/* Find a chart that the user may run in Explore, even if Superset does not list it. */
struct saved_chart *chart_find_to_explore(struct metadata *, struct str identifier);

/* The IDs of the chart's dashboards that a guest's token names. */
struct pg_rows chart_dashboard_ids(struct metadata *, struct str identifier);

/* The ID of the dataset with this ID or UUID, if Superset's dataset list shows it to the user; else
 * 0. */
int64_t dataset_find_id(struct metadata *, struct str identifier);
