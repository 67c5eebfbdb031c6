/* A schema of our own, which numbered migrations make.  Its table `migrations' lists them. */
#pragma once

#include "pg/session.h"

struct pg_schema {
	const char *name; /* needs no quotes */

	/* Each is the body of a PL/pgSQL block.  One that has been released never changes. */
	const char *const *migrations;
	int64_t count;
};

/*
 * Bring the schema up to date, wholly or not at all.  Any number of programs may try at once.
 * `*found' is the migration that it had.  Ends the session, whose `error' tells of a failure.
 */
bool pg_migrate(struct pg_session *, const struct pg_schema *, int64_t *found);
