/* Whether two of Superset's database entries may be ways to the same tables. */
#pragma once

#include "superset/model/database.h"

/* An entry, and the catalog that Superset opens in it; empty for the default. */
struct database_catalog {
	struct database database;
	struct str catalog;
};

/*
 * False only where that is plain.  Addresses prove nothing, since a server may have several names,
 * a pooler and replicas.
 */
bool databases_may_overlap(struct arena *, const struct database_catalog *,
    const struct database_catalog *, struct str secret_key);
