/* Whether a dataset without row rules lets people read past the rules on others in its database. */
#pragma once

#include "superset/store/metadata.h"

enum exposure {
	EXPOSURE_NONE, /* the database has no rules, or the dataset has its own */
	EXPOSURE_IF_SHARED,
	EXPOSURE_PRESENT, /* a user whom a rule binds holds a grant that is wider than one dataset
			   */
};

/*
 * `dataset_id' is 0 for one that is yet to be made.  An empty `catalog' stands for any, since only
 * Superset knows the default.  Call it in the snapshot, and then look at the metadata's error.
 */
enum exposure exposure_read(struct metadata *, int64_t database_id, struct str catalog,
    struct str schema, int64_t dataset_id);
