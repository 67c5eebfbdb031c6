#include "base/url.h"
#include "base/yield.h"
#include "engine/mysql/cell.h"
#include "engine/mysql/dialect.h"
#include "engine/mysql/pool.h"
#include "engine/result_bounds.h"

#define FOUR_BYTE_LEAD 0xf0

/* One statement's use of a connection. */
struct mysql_reading {
	struct mysql_conn *conn;
	struct result_bounds bounds;
	struct query_result result;
};

static void *
open_backend(struct arena *arena, const struct backend_request *request, const char **error)
{
	const struct mysql_login *login = mysql_login(arena, request, error);

	return login != NULL ? mysql_pool_new(arena, request->reactor, login) : NULL;
}

static bool
refuse_result(struct mysql_reading *r)
{
	r->result = query_error(ERROR_UNSUPPORTED, "the server's result is not what was asked for");
	return false;
}

static bool
take_row(struct mysql_reading *r, MYSQL_RES *rows, MYSQL_ROW row)
{
	const MYSQL_FIELD *fields = mysql_fetch_fields(rows);
	const unsigned long *lengths = mysql_fetch_lengths(rows);

	if (!result_allows_rows(&r->bounds, &r->result, 1) ||
	    mysql_num_fields(rows) < r->bounds.width)
		return refuse_result(r);
	for (size_t i = 0; i < r->bounds.width; i++) {
		struct cell cell =
		    mysql_cell(r->bounds.arena, &fields[i], (struct str){ row[i], lengths[i] });

		if (!result_add_cell(&r->bounds, &r->result, cell))
			return false;
		yield_at_pass(r->result.count);
	}
	return true;
}

/* Whether the connection's character set has every character of the text. */
static bool
can_carry(const struct mysql_login *login, struct str text)
{
	if (str_is(str_from(login->charset), "utf8mb4"))
		return true;
	for (size_t i = 0; i < text.len; i++)
		if ((unsigned char)text.ptr[i] >= FOUR_BYTE_LEAD)
			return false;
	return true;
}

/* True if the server has sent all that was asked for, so that the connection can serve again. */
static bool
read_result(struct mysql_reading *r, struct str statement)
{
	struct mysql_io *io = &r->conn->io;
	MYSQL_RES *rows =
	    mysql_conn_query(r->conn, statement) ? mysql_use_result(io->handle) : NULL;
	MYSQL_ROW row = NULL;
	bool has_failed;

	while (
	    rows != NULL && (row = mysql_io_fetch_row(io, rows)) != NULL && take_row(r, rows, row))
		continue;
	if ((has_failed = mysql_errno(io->handle) != 0))
		r->result = (struct query_result){ .error = mysql_conn_error(r->conn) };
	else if (rows == NULL)
		return refuse_result(r);
	if (rows != NULL)
		mysql_io_free_result(io, rows);
	return !has_failed && row == NULL;
}

static struct query_result
run(void *pool, struct task *task, const struct sql *sql, struct str schema, int64_t connect_ms)
{
	struct mysql_reading r = { .bounds = result_bounds_for(sql, task) };

	/* Superset asks the server for the encoded name. */
	if (!str_is(schema, url_encode(r.bounds.arena, schema)))
		return query_error(ERROR_NEEDS_SUPERSET,
		    "its schema's name has a character that Superset encodes");
	r.conn = mysql_pool_acquire(pool, task, schema, connect_ms, &r.result.error);
	if (r.conn != NULL && !can_carry(r.conn->login, buf_str(&sql->text))) {
		mysql_pool_release(pool, r.conn, true);
		return query_error(ERROR_NEEDS_SUPERSET,
		    "the query has a character that the charset utf8 lacks; utf8mb4 has all");
	}
	if (r.conn != NULL) {
		bool is_whole = read_result(&r, buf_str(&sql->text));

		if (r.result.cut || r.result.error.code == ERROR_INTERRUPTED ||
		    r.result.error.code == ERROR_TOO_LARGE)
			mysql_conn_kill(r.conn);
		mysql_pool_release(pool, r.conn, is_whole);
	}
	r.result.driver_error = r.result.error.code;
	return r.result;
}

const struct engine engine_mysql = {
	.name = "MySQL",
	.schemes = (const char *const[]){ "mysql", "mariadb", NULL },
	.error_codes = mysql_error_numbers,
	.dialect = &dialect_mysql,
	.open = open_backend,
	.run = run,
};
