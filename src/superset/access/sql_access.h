/*
 * Whether a user may have SQL of their own run, or change what a dataset reads.
 *
 * Superset applies row rules to datasets.  RLS_IN_SQLLAB extends them only to tables that a query
 * names as their dataset does, and misses views, partitions and functions that read tables.  So
 * whatever the flags, a user whom a rule binds is refused.
 *
 * Each function reads the metadata, so call it in the snapshot or under a write's lock.  It returns
 * ERROR_NONE, ERROR_DENIED with a reason for the caller, or the snapshot's own failure.  The reason
 * names no rule, dataset or database.  Ask before a dry run or a trial too.
 */
#pragma once

#include "superset/store/metadata.h"

/*
 * For all that can read any table: running SQL, making a dataset of either kind, and changing a
 * dataset's SQL or name.  The user needs the whole database, and no rule may bind them in it, nor
 * in another that may reach the same tables.  `catalog' is the one that Superset will be sent, or
 * the dataset's own; empty for the default.
 */
struct error sql_access_database(struct metadata *, int64_t database_id, struct str catalog);

/* For changing a dataset's SQL or name, besides that.  No one's rule may depend on the dataset. */
struct error sql_access_source(struct metadata *, int64_t dataset_id);

/* For having a dataset's columns read anew. */
struct error sql_access_parts(struct metadata *, int64_t dataset_id, bool *reads_any_table);

struct part_change {
	bool is_column;
	struct str before, after; /* empty where the part does not exist */
};

/*
 * For adding, renaming, redefining or deleting a metric or column: the same, and no one's rule may
 * use its name.  Unless `*reads_any_table' is then set, a column's new name must be one word, and
 * the caller must have a new expression pass validate_sql().
 */
struct error sql_access_part(
    struct metadata *, int64_t dataset_id, struct part_change, bool *reads_any_table);

/* For deleting a dataset, which would free the user from the rules on it. */
struct error sql_access_deletion(struct metadata *, int64_t dataset_id);
