/*
 * Saving datasets, by object.h.  A save ends the snapshot.
 *
 * A dataset's image has the plain fields of `tables' under their own names (table_name, sql,
 * description, main_dttm_col, cache_timeout, schema, catalog, database_id and the rest), and the
 * list `owners', or `editors' with subjects.  Each column and metric is a field of its own, named
 * by its row's ID, so that a change of one does not touch another:
 *
 *	"metric:12": {"uuid", "metric_name", "expression", "verbose_name", "d3format", ...}
 *	"column:34": {"uuid", "column_name", "expression", "type", "is_dttm", ...}
 *
 * Such a part has every value of its row but id, table_id, and who made or changed it when.
 * `currency' is as stored: JSON in a string in 4.1, and an object later.  Where a history entry has
 * null for a part, the image lacks the key.
 *
 * The `fields' of object_save() and object_queue() are fields of the image.  A part is given whole,
 * and is added if the dataset lacks it; null deletes it.  That works by rows and through Superset's
 * API alike, but the API gives an added part an ID of its own.  The caller judges what the fields
 * mean: names that are taken, expressions, and access to the rows of new SQL or another table.
 * After a save, pass on the write's `warnings'.
 */
#pragma once

#include "superset/write/object.h"

#define DATASET_COLUMN_KEY "column:"
#define DATASET_METRIC_KEY "metric:"

struct saved_dataset {
	int64_t id, database_id;
	struct str uuid, name, schema, catalog;
	struct str sql; /* empty unless it is virtual */
	bool is_managed_externally;
	bool is_editor; /* or the user is an admin */
};

struct dataset_part_kind {
	const char *prefix, *table;
	const char *list_name; /* in Superset's API */
	const char *name_field;
	const char *const *fields; /* that can be written, in any release */
};

/* Columns and metrics, and then one without a prefix. */
enum {
	DATASET_COLUMNS,
	DATASET_METRICS,
	DATASET_PART_KINDS
};
extern const struct dataset_part_kind dataset_part_kinds[DATASET_PART_KINDS + 1];

/* The kind of part that an image's key names; NULL for any other key. */
const struct dataset_part_kind *dataset_part_kind_of(struct str key);

/* As a write's `change', it has Superset read the columns anew once the fields are saved. */
struct dataset_sync {
	enum error_code code; /* how that went */
};

/* Its `object' is a `struct saved_dataset'.  It needs no `change'. */
extern const struct object_kind object_dataset;

/* Its `lock_sql', which locks the columns and metrics too. */
extern const char dataset_lock_sql[];

/* By ID or UUID.  NULL if it is missing, in the trash or hidden, or if the snapshot fails. */
struct saved_dataset *dataset_find_to_change(struct metadata *, struct str identifier);

/* Whether they have one database, catalog, schema, name and SQL. */
bool dataset_has_same_source(const struct saved_dataset *, const struct saved_dataset *);

/* The ID of another dataset, even in the trash, that has this one's place and name; or STR_NONE. */
struct str dataset_find_namesake(struct metadata *, const struct saved_dataset *);

/* What object_begin() will test again: ERROR_NONE, or ERROR_DENIED. */
enum error_code dataset_check_editor(struct metadata *, const struct saved_dataset *);

/*
 * Call this between object_begin() and saving.  It sets `needs_api' if only Superset can save these
 * fields: anything but parts, description, main_dttm_col and cache_timeout.
 */
void dataset_choose_route(struct object_write *, const struct json *fields);

/* The key for a new part.  `prefix' is one of the two above.  NULL if the transaction fails. */
const char *dataset_new_key(struct metadata *, const char *prefix);

/* The row's ID in a key with this prefix; 0 for any other key. */
int64_t dataset_key_id(struct str key, const char *prefix);

/* The key of the image's part that has this name; STR_NONE if it has none. */
struct str dataset_key_named(const struct json *image, const char *prefix, struct str name);

/* Have the history show all that this call did to its new dataset as the creation. */
enum error_code dataset_restate_creation(struct object_write *);
