#include <inttypes.h>

#include "base/log.h"
#include "workspaces/migrate.h"

/* Each is the body of a PL/pgSQL block.  One that has been released never changes. */
EMBED_TEXT(migration_001, "workspaces/migrations/001.sql");
EMBED_TEXT(migration_002, "workspaces/migrations/002.sql");

static const char *const migrations[] = { migration_001, migration_002 };

/* A schema that is up to date needs no right to create anything. */
static const char prepare_sql[] =
    "DO $$ BEGIN"
    " PERFORM pg_advisory_xact_lock(hashtext('" STORE_SCHEMA "'), 0);"
    " IF NOT EXISTS (SELECT FROM pg_namespace WHERE nspname = '" STORE_SCHEMA "') THEN"
    "  CREATE SCHEMA " STORE_SCHEMA ";"
    " END IF;"
    " IF NOT EXISTS (SELECT FROM pg_tables"
    "   WHERE schemaname = '" STORE_SCHEMA "' AND tablename = 'migrations') THEN"
    "  CREATE TABLE " STORE_SCHEMA ".migrations"
    "   (number integer PRIMARY KEY, applied_at timestamptz NOT NULL DEFAULT now());"
    " END IF; END $$";

static bool
apply(struct ws_store *store, int64_t number)
{
	const char *sql = arena_printf(store->session.arena,
	    "DO $migration$ BEGIN\n%s\nINSERT INTO migrations VALUES (%" PRId64
	    "); END $migration$",
	    migrations[number - 1], number);

	log_info("applying migration %" PRId64, number);
	return store_ask(store, (struct pg_statement){ .sql = sql }) != NULL;
}

bool
migrate(struct ws_store *store)
{
	const struct pg_statement latest = { .sql = "SELECT max(number) FROM migrations" };
	const int64_t known = nitems(migrations);
	const struct json *found;
	int64_t applied;

	if (store_begin(store, (struct pg_statement){ .sql = prepare_sql }) == NULL ||
	    (found = store_ask(store, latest)) == NULL)
		return false;
	if ((applied = json_int_or(found, 0)) > known)
		return fail(&store->failure, "newer_schema",
		    "The schema has migration %" PRId64 ", and this release knows only %" PRId64
		    "; run a later one",
		    applied, known);
	for (int64_t number = applied + 1; number <= known; number++)
		if (!apply(store, number))
			return false;
	return store_commit(store);
}
