/*
 * An image is an object's stored values as one JSON object.  Columns have their own names, and
 * those that hold JSON are raw text.  Lists are IDs in rising order.
 *
 * It has all that a user can edit, here or in Superset, so that an undo can see any later edit.
 * A dashboard's lists are charts, owners, roles and tags (custom ones); a chart's are owners and
 * tags.  With subjects, a dashboard also has other_editors and other_viewers, which are neither
 * owners nor roles, and a chart has editors and viewers in place of owners.
 * Where a kind has a trash, its image also has deleted_at.
 *
 * A field with a colon in its name is a part, which comes and goes.  See dataset.h.
 */
#pragma once

#include "superset/store/metadata.h"

/* Each is the `image_sql' of its kind. */
const char *image_dashboard_sql(struct metadata *);
const char *image_chart_sql(struct metadata *);
const char *image_dataset_sql(struct metadata *);

/* A kind of object that has images. */
struct image_kind {
	const char *name, *table, *name_column;

	/* Its image_sql, with this expression in place of $1. */
	const char *(*sql)(struct metadata *, const char *id);
};

/* Ended by one without a name. */
extern const struct image_kind image_kinds[];

const struct image_kind *image_kind_named(const char *name);
