#include <inttypes.h>

#include "base/log.h"
#include "pg/migrate.h"
#include "pg/rows.h"

/* A schema that is up to date needs no right to create anything. */
#define PREPARE_SQL \
	"DO $$ BEGIN" \
	" PERFORM pg_advisory_xact_lock(hashtext('%1$s'), 0);" \
	" IF NOT EXISTS (SELECT FROM pg_namespace WHERE nspname = '%1$s') THEN" \
	"  CREATE SCHEMA %1$s;" \
	" END IF;" \
	" IF NOT EXISTS (SELECT FROM pg_tables" \
	"   WHERE schemaname = '%1$s' AND tablename = 'migrations') THEN" \
	"  CREATE TABLE %1$s.migrations" \
	"   (number integer PRIMARY KEY, applied_at timestamptz NOT NULL DEFAULT now());" \
	" END IF; END $$"

static bool
run(struct pg_session *session, const char *sql)
{
	return pg_session_run(session, &(struct pg_statement){ .sql = sql }, 1) == ERROR_NONE;
}

static bool
begin(struct pg_session *session, const struct pg_schema *schema, int64_t *found)
{
	struct arena *arena = task_arena(session->task);
	struct pg_statement batch[] = { { .sql = "BEGIN ISOLATION LEVEL READ COMMITTED" },
		{ .sql = "SELECT " PG_WATCH_CLIENT },
		{ .sql = arena_printf(arena, PREPARE_SQL, schema->name) },
		{ .sql = arena_printf(
		      arena, "SELECT max(number) FROM %s.migrations", schema->name) } };
	struct pg_rows row;

	if (pg_session_run(session, batch, nitems(batch)) != ERROR_NONE)
		return false;
	row = pg_rows(batch[nitems(batch) - 1].rows);
	*found = pg_next_row(&row) ? pg_take_int(&row) : 0;
	if (*found <= schema->count)
		return true;
	session->error = arena_printf(arena,
	    "it has migration %" PRId64 ", and this release knows only %" PRId64
	    "; run a later one",
	    *found, schema->count);
	return false;
}

static bool
apply(struct pg_session *session, const struct pg_schema *schema, int64_t number)
{
	log_info("applying migration %" PRId64, number);
	return run(session,
	    arena_printf(task_arena(session->task),
		"DO $migration$ BEGIN\n%s\nINSERT INTO %s.migrations VALUES (%" PRId64
		"); END $migration$",
		schema->migrations[number - 1], schema->name, number));
}

bool
pg_migrate(struct pg_session *session, const struct pg_schema *schema, int64_t *found)
{
	bool ok;

	*found = 0;
	ok = begin(session, schema, found);
	for (int64_t number = *found + 1; ok && number <= schema->count; number++)
		ok = apply(session, schema, number);
	ok = ok && run(session, "COMMIT");
	pg_session_end(session);
	return ok;
}
