#include <inttypes.h>
#include <stdlib.h>

#include "base/cache.h"
#include "base/metrics.h"
#include "base/yield.h"
#include "engine/postgres/dialect.h"
#include "engine/postgres/index.h"
#include "engine/postgres/login.h"
#include "engine/postgres/skip_scan.h"
#include "engine/postgres/split_probe.h"
#include "engine/time_cell.h"
#include "pg/rows.h"
#include "pg/session.h"

#define HINTS_MAX_BYTES ((size_t)256 * 1024)
#define HINT_LIFETIME_MS 60000

/* So that ALTER ROLE binds within ten seconds. */
#define CONNECTION_LIFETIME_MS 9000

#define QUERY_CANCELED "57014"

static struct metric_family skip_scans = { "facetd_skip_scans_total",
	"Skip scans, by whether they gave the list.", .kind = METRIC_COUNTER, { "outcome" } };

static const struct error_signs sqlstates[] = {
	{ ERROR_VALUE, "22" },
	{ ERROR_STOPPED, "57014|55P03|40" },
	{ ERROR_CONNECTION_LOST, "08|57P" },
	{ ERROR_RESOURCES, "53|54" },
	{ ERROR_NO_TABLE_OR_COLUMN, "42703|42P01|3F000" },
	{ ERROR_FUNCTION, "42883|42804|42846" },
	{ ERROR_PRIVILEGE, "42501" },
	{ ERROR_UNSUPPORTED, "0A|42601|42704|42P18|XX000" },
	{ ERROR_NONE, NULL },
};

struct postgres_server {
	struct pg_pool *pool;
	struct cache *hints; /* by column, and by statement where a quicker way has failed */
};

struct skip_scan_hint {
	bool can_skip_scan;
	int64_t until;
};

/* One statement's use of a connection. */
struct postgres_query {
	struct postgres_server *server;
	struct pg_session session;
	const struct sql *sql;
	const char *schema;
	enum error_code error; /* of its last batch */
};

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

static void *
open_backend(struct arena *arena, const struct backend_request *request, const char **error)
{
	const struct warehouse_options *options = request->options;
	const struct pg_login *login = postgres_login(arena, request, error);
	struct postgres_server *server = ARENA_NEW(arena, struct postgres_server);

	if (login == NULL)
		return NULL;

	/* Queries wait in the queue of their warehouse, which lets in no more than this. */
	server->pool = pg_pool_new(arena, request->reactor, "warehouse", login,
	    (struct fair_queue_limits){ .slots = (size_t)options->connections });
	pg_pool_set_lifetime(server->pool, CONNECTION_LIFETIME_MS);
	server->hints = cache_new(arena, "indexes", HINTS_MAX_BYTES, free);
	return server;
}

static struct cell
read_cell(struct arena *arena, Oid type, struct str text, bool by_wall_clock)
{
	if (text.ptr == NULL)
		return (struct cell){ .kind = CELL_NULL };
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
read_cells(struct arena *arena, const PGresult *rows, struct query_result *result)
{
	result->cells = arena_array(arena, (size_t)PQntuples(rows), sizeof(*result->cells));
	for (struct pg_rows row = pg_rows(rows); pg_next_row(&row);) {
		struct cell *cell = &result->cells[result->count++];
		struct str text = pg_take_str(&row);

		yield_at_pass(result->count);
		if (pg_take_bool(&row))
			cell->kind = CELL_OVERSIZED;
		else
			*cell = read_cell(arena, PQftype(rows, 0), text, false);
		result->cut |= PQnfields(rows) > 2 && pg_take_bool(&row);
	}
}

/* A chart shows a time as the warehouse's clock reads it, so that a month starts on its first. */
static void
read_table(struct arena *arena, const PGresult *rows, struct query_result *result)
{
	int width = PQnfields(rows) - 1;

	result->cells =
	    arena_array(arena, (size_t)PQntuples(rows) * (size_t)width, sizeof(*result->cells));
	for (struct pg_rows row = pg_rows(rows); pg_next_row(&row);) {
		result->cut |= pg_take_bool(&row);
		for (int i = 1; i <= width; i++) {
			yield_at_pass(result->count);
			result->cells[result->count++] =
			    read_cell(arena, PQftype(rows, i), pg_take_str(&row), true);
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
bounded(const struct sql *sql, const char *list)
{
	return arena_printf(sql->text.arena,
	    "SELECT CASE WHEN octet_length(concat(v)) <= %d THEN v END, octet_length(concat(v)) > %d"
	    " FROM (%s) AS options (v)",
	    CELL_MAX_BYTES, CELL_MAX_BYTES, list);
}

/*
 * Like bounded(), and bounds the total too: the row that passes the limit is marked, and is last.
 */
static const char *
bounded_bulk(const struct sql *sql, const char *list)
{
	return arena_printf(sql->text.arena,
	    "SELECT v, huge, total > %zu FROM (SELECT *, sum(weight) OVER (ROWS UNBOUNDED PRECEDING)"
	    " AS total FROM (SELECT *, octet_length(concat(v)) + %d AS weight FROM (%s)"
	    " AS bounded (v, huge)) AS weighed) AS summed WHERE total - weight <= %zu",
	    TABLE_MAX_BYTES, CELL_OVERHEAD, bounded(sql, list), TABLE_MAX_BYTES);
}

static struct pg_statement
statement_of(const struct sql *sql, const char *text)
{
	struct pg_statement statement = { .params = sql->params, .param_count = sql->param_count };

	if (driver_select_list(sql) != NULL)
		statement.sql = bounded_table(sql, driver_select_list(sql)->width);
	else
		statement.sql = (driver_reads_bulk(sql) ? bounded_bulk : bounded)(sql, text);
	return statement;
}

/* A moment past the deadline, so that it is the call that times out. */
static int64_t
time_left(struct task *task)
{
	int64_t left = task_deadline(task) - clock_ms();

	left = left < INT32_MAX - 1000 ? left + 1000 : INT32_MAX;
	return left > 0 ? left : 1;
}

/* An old release, a fork or a revoked function shows in the statements before the query's own. */
static enum error_code
classify(const struct pg_session *session, enum error_code status, bool is_set_up)
{
	enum error_code code = error_of_code(sqlstates, str_from(session->sqlstate));

	if (status == ERROR_UNREACHABLE && session->conn != NULL)
		return ERROR_CONNECTION_LOST;
	if (status == ERROR_UNREACHABLE) {
		code = error_of_message(str_from(session->error), ERROR_UNREACHABLE);
		return error_allows_fallback(code) ? code : ERROR_UNREACHABLE;
	}
	if (status != ERROR_DATABASE)
		return status;
	return is_set_up || code == ERROR_STOPPED || code == ERROR_PRIVILEGE ? code :
									       ERROR_UNSUPPORTED;
}

static enum error_code
run_read_only(struct postgres_query *q, struct pg_statement *statement, int64_t timeout_ms)
{
	const char *settings[] = { q->schema,
		arena_printf(q->session.arena, "%" PRId64, timeout_ms) };
	struct pg_statement batch[] = {
		{ .sql = "BEGIN READ ONLY" },
		{ .sql = settings_sql, .params = settings, .param_count = 2, .prepare = true },
		*statement,
		{ .sql = "ROLLBACK" },
	};
	enum error_code status = pg_session_run(&q->session, batch, nitems(batch));

	statement->rows = batch[2].rows;
	q->error = classify(&q->session, status, batch[1].rows != NULL);
	pg_session_end(&q->session);
	return status;
}

static struct str
hint_key(const struct postgres_query *q, const struct pg_statement *statement, const char *text)
{
	struct buf key = { .arena = q->sql->arena };

	buf_puts(&key, text);
	for (size_t i = 0; i < statement->param_count; i++) {
		buf_putc(&key, '\0');
		buf_puts(&key, statement->params[i]);
	}
	return buf_str(&key);
}

static const struct skip_scan_hint *
find_hint(const struct postgres_query *q, struct str key)
{
	const struct skip_scan_hint *hint = cache_get(q->server->hints, key, NULL);

	return hint != NULL && clock_ms() < hint->until ? hint : NULL;
}

static void
keep_hint(const struct postgres_query *q, struct str key, bool can_skip_scan)
{
	struct skip_scan_hint *hint = xcalloc(1, sizeof(*hint));

	*hint = (struct skip_scan_hint){ can_skip_scan, clock_ms() + HINT_LIFETIME_MS };
	cache_put(q->server->hints, key, hint, sizeof(*hint), NULL);
}

/* A fork of PostgreSQL that rejects the check is taken to have no usable index. */
static enum error_code
look_for_index(struct postgres_query *q, bool *found)
{
	struct pg_statement check = skip_scan_check(q->sql);
	struct str key = hint_key(q, &check, "");
	const struct skip_scan_hint *hint = find_hint(q, key);
	enum error_code status;

	if (hint != NULL) {
		*found = hint->can_skip_scan;
		return ERROR_NONE;
	}
	status = run_read_only(q, &check, time_left(q->session.task));
	if (status != ERROR_NONE && status != ERROR_DATABASE)
		return status;
	keep_hint(q, key, *found = status == ERROR_NONE && PQntuples(check.rows) > 0);
	return ERROR_NONE;
}

static const char *
outcome_of_scan(const struct postgres_query *q, enum error_code status)
{
	if (status == ERROR_NONE)
		return "ok";
	return str_is(str_from(q->session.sqlstate), QUERY_CANCELED) ? "slow" : "failed";
}

static enum error_code
try_skip_scan(struct postgres_query *q, struct pg_statement *scan)
{
	enum error_code status;
	bool has_index = false;
	struct str key;

	if (skip_scan_suits(q->sql) && (status = look_for_index(q, &has_index)) != ERROR_NONE)
		return status;
	if (!has_index)
		return ERROR_DATABASE;
	*scan = statement_of(q->sql, skip_scan_text(q->sql));
	if (find_hint(q, key = hint_key(q, scan, q->sql->text.data)) != NULL)
		return ERROR_DATABASE;
	if ((status = run_read_only(q, scan, skip_scan_patience_ms(q->sql))) == ERROR_DATABASE)
		keep_hint(q, key, false);
	metric_count(&skip_scans, outcome_of_scan(q, status), NULL);
	return status;
}

/* One spelling of a screen's probe, unless it has lately been slow on the same rows. */
static enum error_code
try_probe(
    struct postgres_query *q, struct pg_statement *probe, const char *text, int64_t patience_ms)
{
	struct str key = str_printf(q->sql->arena, "%" PRId64 " ms, %zu columns%.*s", patience_ms,
	    q->sql->plan->values.screen.count, STR_ARG(q->sql->list.rows));
	enum error_code status;

	if (find_hint(q, key) != NULL)
		return ERROR_DATABASE;
	*probe = statement_of(q->sql, text);
	if ((status = run_read_only(q, probe, patience_ms)) == ERROR_DATABASE)
		keep_hint(q, key, false);
	return status;
}

/* ERROR_DATABASE if the plain statement is to run instead. */
static enum error_code
try_quicker(struct postgres_query *q, struct pg_statement *statement)
{
	enum error_code status;

	if (q->sql->list.tests == NULL)
		return try_skip_scan(q, statement);
	if ((status = try_probe(q, statement, q->sql->text.data, SPLIT_PROBE_AFTER_MS)) !=
	    ERROR_DATABASE)
		return status;
	return try_probe(q, statement, split_probe_text(q->sql), split_probe_patience_ms(q->sql));
}

static struct query_result
run(void *handle, struct task *task, const struct sql *sql, struct str schema, int64_t connect_ms)
{
	struct arena *arena = driver_arena(sql, task);
	struct postgres_server *server = handle;
	struct postgres_query query = { server,
		{ .pool = server->pool, .task = task, .arena = arena, .connect_ms = connect_ms },
		sql, arena_cstr(arena, schema), ERROR_NONE };
	struct pg_statement statement = { 0 };
	enum error_code status = try_quicker(&query, &statement);
	struct query_result result;

	if (status == ERROR_DATABASE) {
		statement = statement_of(sql, sql->text.data);
		status = run_read_only(&query, &statement, time_left(task));
	}
	result = (struct query_result){ .error.code = query.error, .driver_error = query.error };
	if (status != ERROR_NONE)
		result.error.for_log = query.session.error;
	else if (driver_select_list(sql) != NULL)
		read_table(arena, statement.rows, &result);
	else
		read_cells(arena, statement.rows, &result);
	return result;
}

const struct engine engine_postgres = {
	.name = "PostgreSQL",
	.schemes = (const char *const[]){ "postgresql", "postgres", NULL },
	.error_codes = sqlstates,
	.dialect = &dialect_postgres,
	.open = open_backend,
	.run = run,
	.index_advice = postgres_index_advice,
};
