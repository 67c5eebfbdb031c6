#include <inttypes.h>
#include <stdlib.h>

#include "pg/rows.h"
#include "pg/session.h"
#include "warehouse/postgres_index.h"
#include "warehouse/postgres_login.h"
#include "warehouse/time_cell.h"

/* From pg_type; these never change. */
enum type_oid {
	OID_BOOL = 16,
	OID_CHAR = 18,
	OID_NAME = 19,
	OID_INT8 = 20,
	OID_INT2 = 21,
	OID_INT4 = 23,
	OID_TEXT = 25,
	OID_CIDR = 650,
	OID_FLOAT4 = 700,
	OID_FLOAT8 = 701,
	OID_MACADDR = 829,
	OID_INET = 869,
	OID_BPCHAR = 1042,
	OID_VARCHAR = 1043,
	OID_DATE = 1082,
	OID_TIMESTAMP = 1114,
	OID_TIMESTAMPTZ = 1184,
	OID_NUMERIC = 1700,
	OID_UUID = 2950,
	OID_FIRST_USER_DEFINED = 16384,
};

/* $1 is the schema and $2 the time left, which may only tighten the database's own timeout. */
static const char settings_sql[] =
    "SELECT CASE WHEN $1::text <> '' THEN set_config('search_path', quote_ident($1), true) END,"
    " set_config('statement_timeout', least($2::bigint, nullif(1000 *"
    "  extract(epoch FROM current_setting('statement_timeout')::interval), 0))::bigint::text, true),"
    " set_config('extra_float_digits', '3', true), set_config('datestyle', 'ISO', true), " PG_WATCH_CLIENT;

static void
free_pool(void *pool)
{
	pg_pool_free(pool);
}

static void *
open_link(struct arena *arena, const struct link_request *request, const char **cause)
{
	const struct warehouse_options *options = request->options;
	const struct pg_login *login = postgres_login(arena, request, cause);
	struct pg_pool *pool;

	if (login == NULL)
		return NULL;

	/* Queries wait in the queue of their warehouse, which lets in no more than this. */
	pool = pg_pool_new(request->reactor, "warehouse", login,
	    (struct admission_limits){ .seats = (size_t)options->connections });
	arena_defer(arena, free_pool, pool);
	return pool;
}

static struct cell
read_cell(struct arena *arena, Oid type, struct str text, bool by_wall_clock)
{
	switch (type) {
	case OID_BOOL:
		return (struct cell){ .kind = CELL_BOOLEAN, .truth = str_is(text, "t") };
	case OID_INT2:
	case OID_INT4:
	case OID_INT8:
	case OID_FLOAT4:
	case OID_FLOAT8:
	case OID_NUMERIC:
		return (struct cell){ .kind = CELL_NUMBER, .text = text };
	case OID_DATE:
	case OID_TIMESTAMP:
	case OID_TIMESTAMPTZ:
		return time_cell(arena, text.ptr, by_wall_clock);
	case OID_TEXT:
	case OID_VARCHAR:
	case OID_BPCHAR:
	case OID_CHAR:
	case OID_NAME:
	case OID_UUID:
	case OID_INET:
	case OID_CIDR:
	case OID_MACADDR:
		return (struct cell){ .kind = CELL_TEXT, .text = text };
	default:
		/* Superset's driver hands over enums and citext as text. */
		return (
		    struct cell){ .kind = type >= OID_FIRST_USER_DEFINED ? CELL_TEXT : CELL_OTHER,
			.text = text };
	}
}

static void
read_cells(struct arena *arena, const PGresult *result, struct answer *answer)
{
	answer->cells = arena_array(arena, (size_t)PQntuples(result), sizeof(*answer->cells));
	for (struct pg_rows row = pg_rows(result); pg_next_row(&row);) {
		struct cell *cell = &answer->cells[answer->count++];
		struct str text = pg_take_str(&row);

		if (pg_take_bool(&row))
			cell->kind = CELL_OVERSIZED;
		else if (text.ptr == NULL)
			cell->kind = CELL_NULL;
		else
			*cell = read_cell(arena, PQftype(result, 0), text, false);
		answer->cut |= PQnfields(result) > 2 && pg_take_bool(&row);
	}
}

/* A chart shows a time as the warehouse's clock reads it, so that a month starts on its first. */
static void
read_table(struct arena *arena, const PGresult *result, struct answer *answer)
{
	int width = PQnfields(result) - 1;

	answer->cells =
	    arena_array(arena, (size_t)PQntuples(result) * (size_t)width, sizeof(*answer->cells));
	for (struct pg_rows row = pg_rows(result); pg_next_row(&row);) {
		answer->cut |= pg_take_bool(&row);
		for (int i = 1; i <= width; i++) {
			struct str text = pg_take_str(&row);

			answer->cells[answer->count++] = text.ptr != NULL ?
			    read_cell(arena, PQftype(result, i), text, true) :
			    (struct cell){ .kind = CELL_NULL };
		}
	}
}

/* The row that passes the limit comes marked and empty, and is the last. */
static const char *
bounded_table(const struct sql *sql, size_t width)
{
	struct buf out = { .arena = sql->text.arena };

	buf_printf(&out, "SELECT total > %zu", TABLE_MAX_BYTES);
	for (size_t i = 1; i <= width; i++)
		buf_printf(&out, ", CASE WHEN total <= %zu THEN \"#%zu\" END", TABLE_MAX_BYTES, i);
	buf_printf(&out,
	    " FROM (SELECT *, sum(weight) OVER (ROWS UNBOUNDED PRECEDING) AS total"
	    " FROM (SELECT *, octet_length(t::text) + %zu AS weight FROM (%s) AS t) AS weighed)"
	    " AS summed WHERE total - weight <= %zu",
	    width * CELL_OVERHEAD, sql->text.data, TABLE_MAX_BYTES);
	return out.data;
}

/* libpq holds a result whole, so the size of each value is bounded at the server. */
static const char *
bounded(const struct sql *sql)
{
	return arena_printf(sql->text.arena,
	    "SELECT CASE WHEN octet_length(concat(v)) <= %d THEN v END, octet_length(concat(v)) > %d"
	    " FROM (%s) AS options (v)",
	    CELL_MAX_BYTES, CELL_MAX_BYTES, sql->text.data);
}

/* The same, and their sum too: the row that passes the limit comes marked, and is the last. */
static const char *
bounded_bulk(const struct sql *sql)
{
	return arena_printf(sql->text.arena,
	    "SELECT v, huge, total > %zu FROM (SELECT *, sum(weight) OVER (ROWS UNBOUNDED PRECEDING)"
	    " AS total FROM (SELECT *, octet_length(concat(v)) + %d AS weight FROM (%s)"
	    " AS bounded (v, huge)) AS weighed) AS summed WHERE total - weight <= %zu",
	    TABLE_MAX_BYTES, CELL_OVERHEAD, bounded(sql), TABLE_MAX_BYTES);
}

static const char *
statement_of(const struct sql *sql, const struct shape *shape)
{
	if (shape != NULL)
		return bounded_table(sql, shape->width);
	return driver_reads_bulk(sql) ? bounded_bulk(sql) : bounded(sql);
}

static const char *
time_left(struct task *task)
{
	/* A moment past the deadline, so that it is the call that times out. */
	int64_t left = task_deadline(task) - clock_ms();

	left = left < INT32_MAX - 1000 ? left + 1000 : INT32_MAX;
	return arena_printf(task_arena(task), "%" PRId64, left > 0 ? left : 1);
}

static struct answer
run(void *pool, struct task *task, const struct sql *sql, struct str schema)
{
	static const enum answer_status statuses[] = {
		[PG_OK] = ANSWER_ROWS,
		[PG_REJECTED] = ANSWER_FAILED,
		[PG_UNREACHABLE] = ANSWER_FAILED,
		[PG_BUSY] = ANSWER_BUSY,
		[PG_INTERRUPTED] = ANSWER_INTERRUPTED,
	};
	struct arena *arena = driver_reads_bulk(sql) ? sql->arena : task_arena(task);
	struct pg_session session = { .pool = pool, .task = task, .arena = arena };
	const char *settings[] = { arena_cstr(arena, schema), time_left(task) };
	const struct shape *shape = sql->plan != NULL ? sql->plan->shape : NULL;
	struct pg_statement batch[] = {
		{ .sql = "BEGIN READ ONLY" },
		PG_STATEMENT(settings_sql, settings),
		{ .sql = statement_of(sql, shape),
		    .params = sql->params,
		    .param_count = sql->param_count },
		{ .sql = "ROLLBACK" },
	};
	struct answer answer = { .status =
				     statuses[pg_session_run(&session, batch, nitems(batch))] };

	if (answer.status == ANSWER_ROWS && shape != NULL)
		read_table(arena, batch[2].rows, &answer);
	else if (answer.status == ANSWER_ROWS)
		read_cells(arena, batch[2].rows, &answer);
	else
		answer.cause = session.cause;
	pg_session_end(&session);
	return answer;
}

const struct driver driver_postgres = {
	.dialect = &dialect_postgres,
	.open = open_link,
	.run = run,
	.index_advice = postgres_index_advice,
};
