/* The schema facetd, which holds what facetd itself stores in Superset's metadata database. */
#pragma once

#include "pg/migrate.h"
#include "superset/store/metadata.h"

extern const struct pg_schema own_schema_definition;

/* Sign-in goes on after an upgrade, until `facetd migrate' is run, if its tables are the same. */
bool own_schema_serves_sign_in(int64_t version);

enum own_schema_state {
	OWN_SCHEMA_READY,
	OWN_SCHEMA_ABSENT,
	OWN_SCHEMA_OLDER,
	OWN_SCHEMA_NEWER,
	OWN_SCHEMA_FORBIDDEN,
	OWN_SCHEMA_READ_ONLY,
	OWN_SCHEMA_BUSY,
	OWN_SCHEMA_FAILED, /* the snapshot's error says why */
};

/* Work on the schema for someone who is not yet known, and so must not crowd out those who are. */
struct own_schema {
	struct superset *superset;
	struct fair_queue queue;
};

struct own_transaction {
	struct own_schema *schema;
	struct user_queue *turn;
	struct metadata *metadata; /* NULL if it got no turn */
	enum own_schema_state state;
};

/* Such work gets at most half of the metadata database's connections. */
struct own_schema *own_schema_new(struct arena *, struct superset *, int64_t connections);

/*
 * Take a snapshot without a user; true if the schema is ready.  Each kind of work waits in a queue
 * of its own.  Call own_schema_end() either way, which rolls back what was not committed.
 */
bool own_schema_begin(
    struct own_transaction *, struct own_schema *, struct task *, const char *kind);
void own_schema_end(struct own_transaction *);

/* What is wrong and what to do about it, in words that anyone may read. */
const char *own_schema_problem(enum own_schema_state);

/* The same for the operator, with the database's own words. */
const char *own_schema_cause(const struct own_transaction *);
