/* A warehouse connection, as Superset stores it. */
#pragma once

#include "base/json.h"
#include "superset/api/inspect.h"
#include "superset/store/metadata.h"

struct database {
	int64_t id;
	struct str name;
	struct str uri; /* SQLAlchemy's, with the password masked */
	struct str extra;
	struct str password, encrypted_extra, server_cert; /* still encrypted */
	bool impersonates, has_tunnel;
};

/* What the encrypted columns hold. */
struct credentials {
	struct str password, server_cert;
	const struct json *engine_params; /* those of `extra', overlaid by `encrypted_extra' */
};

void database_take(struct database *, struct pg_rows *);

/* All of them; false if the snapshot fails. */
bool database_list(struct metadata *, struct database **, size_t *count);

/* One that Superset's API shows the user.  That alone does not let them run SQL in it. */
struct visible_database {
	struct database stored;
	bool is_in_sql_lab, allows_dml, runs_async;
};

/* By ID or UUID.  NULL if there is none, the user may not see it, or the snapshot fails. */
const struct visible_database *database_find(struct metadata *, struct str identifier);

/*
 * An object from the names of the address's tables to the IDs of their datasets, among those that
 * the user may list.  Not for when `hooks' is custom.  NULL if the snapshot fails.
 *
 * An address without a catalog gains the default one, if those datasets name it.  Superset
 * otherwise leaves out the tables that the user has only through them.
 */
const struct json *database_dataset_ids(struct metadata *, struct table_address *);

/* The URI's scheme without its driver, as in "postgresql". */
struct str database_engine(const struct database *);

/* Returns NULL, or why the credentials cannot be read. */
const char *database_credentials(
    struct arena *, const struct database *, struct str secret_key, struct credentials *);
