/* Permalinks to dashboards and to Explore, in Superset's own table and format. */
#pragma once

#include "superset/model/dashboard.h"

#define PERMALINK_NOT_FOUND "The permalink is unknown or has expired. Ask the user for a new link."

struct permalink {
	struct str key; /* empty for a state that only a URL holds */
	struct str dashboard; /* its UUID, ID or slug */
	const struct json *state; /* as stored, so of any shape, or absent */
	struct str url; /* that URL, which permalink_find() takes for its key */
};

/* What keys are made with.  Superset's HASH_ALGORITHM decides which row holds it. */
struct permalink_salt {
	struct str text;
	bool is_of_sha256;
};

/* NULL if it is unknown or expired, or if the snapshot fails.  Access is not checked. */
const struct permalink *permalink_find(struct metadata *, struct str key);

/* The stored value of an Explore permalink; NULL as for permalink_find(). */
const struct json *permalink_find_explore(struct metadata *, struct str key);

bool permalink_is_of(struct arena *, const struct permalink *, const struct dashboard *);

/* The salt for permalink_store(), which reads it itself if the snapshot gave none. */
struct permalink_salt permalink_salt(struct metadata *);
void permalink_prefetch_salt(struct metadata *);

/*
 * End the snapshot, and store the state in a transaction of its own.  The same
 * user, dashboard and state give the same key.  STR_NONE if the database fails.
 */
struct str permalink_store(
    struct metadata *, struct permalink_salt, const struct dashboard *, const struct json *state);

/* permalink_store() for Explore's state.  `chart_id' is 0 for a chart that was never saved. */
struct str permalink_store_explore(
    struct metadata *, int64_t dataset_id, int64_t chart_id, const struct json *form_data);

/*
 * The JSON that the statement selects with STORED_VALUE_UP_TO; NULL without any.  The limit is
 * added here, as the last parameter.
 */
const struct json *stored_value_read(struct metadata *, struct pg_statement);
