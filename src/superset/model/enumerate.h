/*
 * The site's users and dashboards, whoever may see them: for the operator's
 * commands, never for a caller.  Each is read alone, so a site may be any size.
 * All return false if there is none, or if the snapshot fails.
 */
#pragma once

#include "superset/store/metadata.h"

struct enumerated {
	int64_t id;
	struct str name; /* a username, or a title */
	struct str uuid; /* of a dashboard */
};

/* Replace the entry by the one with the next higher ID.  Inactive users are left out. */
bool enumerate_next_user(struct metadata *, struct enumerated *);
bool enumerate_next_dashboard(struct metadata *, struct enumerated *);

/* Whom metadata_open() would find for the identity, but also if they are inactive. */
bool enumerate_find_user(struct metadata *, const struct identity *, struct enumerated *);

/* By ID, UUID, slug or title, in that order. */
bool enumerate_find_dashboard(struct metadata *, const char *identifier, struct enumerated *);
