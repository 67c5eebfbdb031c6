#include "superset/store/own_schema.h"

#define QUEUE_LENGTH 4096
#define QUEUE_TIMEOUT_MS 10000

/* The last migration that changed the tables of sign-in. */
#define SIGN_IN_SINCE 1

EMBED_TEXT(own_migration_001, "superset/store/migrations/001.sql");
EMBED_TEXT(own_migration_002, "superset/store/migrations/002.sql");

static const char *const migrations[] = { own_migration_001, own_migration_002 };

const struct pg_schema own_schema_definition = { "facetd", migrations, nitems(migrations) };

/* It reads no table of ours, so it cannot fail.  Sign-in does not need the history. */
static const char presence_sql[] =
    "SELECT bool_or(c.relname = 'migrations'), bool_and(has_schema_privilege(n.oid, 'USAGE')"
    "  AND has_table_privilege(c.oid, 'SELECT') AND (c.relname = 'migrations'"
    "   OR has_table_privilege(c.oid, 'INSERT') AND has_table_privilege(c.oid, 'UPDATE')"
    "   AND has_table_privilege(c.oid, 'DELETE'))),"
    " pg_is_in_recovery() OR current_setting('default_transaction_read_only')::boolean"
    " FROM pg_namespace n JOIN pg_class c ON c.relnamespace = n.oid"
    " WHERE n.nspname = 'facetd' AND c.relkind = 'r' AND c.relname <> 'history'";

static const char version_sql[] = "SELECT max(number) FROM facetd.migrations";

static const char *const problems[] = {
	[OWN_SCHEMA_ABSENT] = "the schema facetd has not been made; run `facetd migrate`",
	[OWN_SCHEMA_OLDER] = "the schema facetd is of an earlier release; run `facetd migrate`",
	[OWN_SCHEMA_NEWER] = "the schema facetd is of a later release; upgrade facetd",
	[OWN_SCHEMA_FORBIDDEN] = "facetd's role may not use the tables of its schema; grant them",
	[OWN_SCHEMA_READ_ONLY] = "the metadata database is read-only for facetd's role",
	[OWN_SCHEMA_BUSY] = "the metadata database is too busy; try again",
	[OWN_SCHEMA_FAILED] =
	    "the metadata database cannot be used just now; the log has the cause",
};

struct own_schema *
own_schema_new(struct arena *arena, struct superset *superset, int64_t connections)
{
	struct own_schema *schema = ARENA_NEW(arena, struct own_schema);

	schema->superset = superset;
	fair_queue_init(&schema->queue,
	    (struct fair_queue_limits){ .slots = connections > 1 ? (size_t)connections / 2 : 1,
		.queue_length = QUEUE_LENGTH,
		.wait_ms = QUEUE_TIMEOUT_MS });
	return schema;
}

bool
own_schema_serves_sign_in(int64_t version)
{
	return version >= SIGN_IN_SINCE && version <= own_schema_definition.count;
}

static enum own_schema_state
read_state(struct metadata *m)
{
	struct pg_rows row = metadata_query_cached(m, (struct pg_statement){ .sql = presence_sql });
	int64_t version;

	if (!pg_next_row(&row))
		return OWN_SCHEMA_FAILED;
	if (!pg_take_bool(&row))
		return OWN_SCHEMA_ABSENT;
	if (!pg_take_bool(&row))
		return OWN_SCHEMA_FORBIDDEN;
	if (pg_take_bool(&row))
		return OWN_SCHEMA_READ_ONLY;
	row = metadata_query_cached(m, (struct pg_statement){ .sql = version_sql });
	if (!pg_next_row(&row))
		return OWN_SCHEMA_FAILED;
	if (own_schema_serves_sign_in(version = pg_take_int(&row)))
		return OWN_SCHEMA_READY;
	return version < own_schema_definition.count ? OWN_SCHEMA_OLDER : OWN_SCHEMA_NEWER;
}

bool
own_schema_begin(
    struct own_transaction *t, struct own_schema *schema, struct task *task, const char *kind)
{
	*t = (struct own_transaction){ .schema = schema, .state = OWN_SCHEMA_BUSY };
	if ((t->turn = fair_queue_enter(&schema->queue, task, str_from(kind), JOB_SHORT)) == NULL)
		return false;
	t->metadata = metadata_open_anonymous(schema->superset, task);
	return (t->state = read_state(t->metadata)) == OWN_SCHEMA_READY;
}

void
own_schema_end(struct own_transaction *t)
{
	if (t->turn == NULL)
		return;
	metadata_close(t->metadata);
	fair_queue_leave(&t->schema->queue, t->turn);
	t->turn = NULL;
	if (t->metadata->error.code != ERROR_NONE)
		t->state = OWN_SCHEMA_FAILED;
}

const char *
own_schema_problem(enum own_schema_state state)
{
	return problems[state];
}

const char *
own_schema_cause(const struct own_transaction *t)
{
	return t->state == OWN_SCHEMA_FAILED ? t->metadata->error.for_log : problems[t->state];
}
