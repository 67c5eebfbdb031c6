/*
 * An image is an object's stored values as one JSON object.  Columns have their own names, and
 * those that hold JSON are raw text.  Lists are IDs in rising order.
 *
 * A dashboard: dashboard_title, description, slug, published, position_json, json_metadata, css,
 * certified_by, certification_details, and the lists charts, owners, roles and tags (custom ones).
 * A chart: slice_name, viz_type, params, query_context and datasource_id.
 * Where a kind has a trash, its image also has deleted_at.
 */
#pragma once

#include "superset/store/metadata.h"

/* Each is the `image_sql' of its kind. */
const char *image_dashboard_sql(struct metadata *);
const char *image_chart_sql(struct metadata *);

/* A kind of object that has images. */
struct image_kind {
	const char *name, *table, *name_column;

	/* Its image_sql, with this expression in place of $1. */
	const char *(*sql)(struct metadata *, const char *id);
};

/* Ended by one without a name. */
extern const struct image_kind image_kinds[];

const struct image_kind *image_kind_named(const char *name);
