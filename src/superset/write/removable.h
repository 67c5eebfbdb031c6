/*
 * What differs between the kinds of object that can be deleted.
 *
 * The image of a deletion is the usual one (image.h), with every column of the object's row, the
 * schema's `revision', and under `rows' the list of its rows in each dependent table.
 * As in Superset, favourites are not deleted, so they count again once the ID is back.
 */
#pragma once

#include "superset/write/removal.h"

enum dependent_schema {
	IN_EVERY_SCHEMA,
	BEFORE_SUBJECTS,
	WITH_SUBJECTS,
};

/* A table whose rows go with the object.  Its SQL calls such a row `x', and its image `r'. */
struct dependent {
	const char *table, *key; /* the column that holds the object's ID */
	enum dependent_schema schema;
	bool names_editors, names_viewers;
	const char *other_table, *other_key; /* what a row links the object to, if anything */
	const char *plural; /* for those, in a warning */
	const char *condition; /* only for a table without a foreign key: which rows are its own */
	const char *noted; /* a jsonb object to keep with each row */
	const char *returns_if; /* a further test of the row `o' of `other_table' */
};

struct live_object {
	int64_t id; /* 0 if it is missing or hidden */
	struct str uuid;
	bool is_editor; /* or an admin */
};

struct removable {
	const char *class_name, *table, *name_column;
	enum writes writes; /* that facetd's role needs */
	const char *report_key; /* the column of report_schedule that names it, if any */
	const struct dependent *dependents; /* ended by one without a table */
	struct object_kind for_good, to_trash;
	bool (*has_trash)(const struct traits *);

	/* One that is not deleted, by ID or UUID, or a dashboard's slug.  It takes no lock. */
	struct live_object (*find_live)(struct metadata *, struct str identifier);

	/* Whether the user edits the row `alias'; see statement_parts.h. */
	const char *alias, *edits_sql;

	/* Of the object $1, each selects a sentence or no row. */
	const char *holders_sql; /* why it cannot be deleted for good; may be NULL */
	const char *users_sql; /* for `spares_used' */
	const char *effect_sql; /* a warning; may be NULL */

	/* Each function from here on may be NULL.  These two give ERROR_NONE or removal_refuse().
	 */
	enum error_code (*judge_deletion)(struct removal *);
	enum error_code (*judge_return)(struct removal *, const struct json *image);

	/* Whether putting this image back would give the user no data that they cannot read. */
	bool (*may_read_data)(struct metadata *, const struct json *image);

	/* Fit the image to the site as it is now.  Its `rows' are those that can still return. */
	void (*adjust)(struct removal *, struct json *image);

	/* Queue what else its return needs, from the trash too. */
	void (*finish)(struct removal *);
};

bool dependent_exists(const struct metadata *, const struct dependent *);

/* The image's rows of one table. */
const struct json *removable_rows(const struct json *image, const char *table);

/* Whether the image names roles or others as the only ones who may view the object. */
bool removable_has_viewers(const struct removable *, const struct json *image);

/* For the `image_sql' of `for_good'. */
const char *removable_image_sql(struct metadata *, const struct removable *);

/* Whether the user may read each of these datasets, and those of these charts, that exists. */
bool removable_may_read(
    struct metadata *, const struct json *dataset_ids, const struct json *chart_ids);

/* The `check' of its object kinds. */
enum error_code removable_check(const struct object_write *);

/* Returns ERROR_INVALID, or ERROR_METADATA if that is the real cause. */
enum error_code removal_refuse(struct removal *, const char *type, const char *format, ...)
    PRINTF_LIKE(3, 4);

extern const struct removable removable_chart, removable_dashboard, removable_dataset;
