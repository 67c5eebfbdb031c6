/* Explore's unsaved states.  As in Superset, one is for those who may read its dataset. */
#pragma once

#include "superset/store/metadata.h"

struct explore_state {
	int64_t chart_id; /* 0 if it was never saved */
	int64_t dataset_id; /* 0 unless it sits on a SQL dataset */
	struct str dataset_name;
	const struct json *form_data;
};

/* The next two give NULL if it is unknown, expired or hidden, or if the snapshot fails. */
const struct explore_state *explore_find_permalink(struct metadata *, struct str key);

/* By its form_data_key, if Superset keeps those in its own database. */
const struct explore_state *explore_find_cached(struct metadata *, struct str key);

/* For form data that Superset's API gave to the user. */
const struct explore_state *explore_state_of(struct metadata *, const struct json *form_data);
