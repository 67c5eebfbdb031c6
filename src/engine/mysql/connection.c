#include <inttypes.h>
#include <stdlib.h>
#include <sys/param.h>

#include <mysqld_error.h>

#include "base/log.h"
#include "engine/mysql/connection.h"
#include "loop/resolve.h"

#define KILL_TIMEOUT_MS 2000
#define GRACE_MS 2000
#define OLDEST_MYSQL 80000
#define OLDEST_MARIADB 100300
#define MARIADB_RENAMED_TX 110101

/* What the last row leaves to Superset is most often a spelling that this server lacks. */
const struct error_signs mysql_error_numbers[] = {
	{ ERROR_VALUE, "1242|1264|1292|1365|1366|1411|1525|1690" },
	{ ERROR_STOPPED, "1205|1213|1317|1969|3024" },
	{ ERROR_UNREACHABLE, "1040|2002|2003|2005" },
	{ ERROR_SIGN_IN, "1045|1129|1130|1251|1698|1820|1862|2026|2059|2061|3118|3159|4151" },
	{ ERROR_CONNECTION_LOST, "1053|1927|2006|2013|2055|4031" },
	{ ERROR_RESOURCES, "1021|1037|1038|1041|1104|1114" },
	{ ERROR_TOO_LARGE, "2020" },
	{ ERROR_NO_TABLE_OR_COLUMN, "1049|1054|1109|1146" },
	{ ERROR_FUNCTION, "1305|1582|1630" },
	{ ERROR_PRIVILEGE, "1044|1142|1143|1227|1370" },
	{ ERROR_DATABASE, "1792" }, /* a write */
	{ ERROR_UNSUPPORTED, "1|2|3|4|5|6|7|8|9" },
	{ ERROR_NONE, NULL },
};

/* Under these, the server would read quotes differently from the dialect. */
static const char *const foreign_modes[] = { "ANSI_QUOTES", "EMPTY_STRING_IS_NULL", "MSSQL",
	"NO_BACKSLASH_ESCAPES", "ORACLE", NULL };

/* Other engines that speak the protocol, and claim a version of MySQL. */
static const char *const imitators[] = { "Doris", "MemSQL", "OceanBase", "SingleStore", "StarRocks",
	"TiDB", "Vitess", NULL };

#define SETTINGS "SET NAMES %s, autocommit = 1, "
#define SERVER_NAME "CONCAT_WS(' ', @@hostname, @@port, @@server_id)"

struct error
mysql_conn_error(const struct mysql_conn *conn)
{
	struct arena *arena = task_arena(conn->io.task);
	unsigned number = mysql_errno(conn->io.handle);
	struct error error = { .for_log = arena_printf(
				   arena, "%s (error %u)", mysql_error(conn->io.handle), number) };

	error.code = task_is_interrupted(conn->io.task) ?
	    ERROR_INTERRUPTED :
	    error_of_code(mysql_error_numbers, str_printf(arena, "%u", number));
	return error;
}

/* The one row of a query, in the connection's arena.  False on failure. */
static bool
ask(struct mysql_conn *conn, const char *query, const char **values, size_t count)
{
	MYSQL_RES *rows;
	MYSQL_ROW row;
	bool is_whole;

	if (!mysql_io_query(&conn->io, str_from(query)) ||
	    (rows = mysql_use_result(conn->io.handle)) == NULL)
		return false;
	row = mysql_io_fetch_row(&conn->io, rows);
	is_whole = row != NULL && mysql_num_fields(rows) == count;
	for (size_t i = 0; is_whole && i < count; i++)
		values[i] = arena_strdup(conn->arena, row[i]);
	is_whole = is_whole && mysql_io_fetch_row(&conn->io, rows) == NULL &&
	    mysql_errno(conn->io.handle) == 0;
	mysql_io_free_result(&conn->io, rows);
	return is_whole;
}

static const char *
why_foreign(const struct mysql_conn *conn, struct str version, struct str modes)
{
	struct arena *arena = task_arena(conn->io.task);

	for (const char *const *name = imitators; *name != NULL; name++)
		if (str_contains(version, *name))
			return arena_printf(arena, "the server is %s, whose SQL differs", *name);
	if (mysql_get_server_version(conn->io.handle) <
	    (conn->is_mariadb ? OLDEST_MARIADB : OLDEST_MYSQL))
		return "the server is older than MySQL 8.0 or MariaDB 10.3";
	for (const char *const *mode = foreign_modes; *mode != NULL; mode++)
		if (str_has_word(modes, ",", str_from(*mode)))
			return arena_printf(arena, "the server's sql_mode has %s", *mode);
	return NULL;
}

/* A reset undoes what init_connect did.  Only its usual use, to name a character set, is redone. */
static bool
survives_reset(struct str init_connect)
{
	struct str rest = str_trim(init_connect, STR_BLANKS ";");

	return rest.len == 0 ||
	    (str_starts_nocase(rest, "SET NAMES ") && !str_contains(rest, ";") &&
		!str_contains(rest, ","));
}

static struct error
examine(struct mysql_conn *conn)
{
	enum {
		VERSION_TEXT,
		MODES,
		SERVER,
		INIT_CONNECT,
		SESSION_ID,
		LIMIT,
		FACTS
	};
	const char *facts[FACTS], *query, *foreign;
	struct error error;

	conn->is_mariadb = mariadb_connection(conn->io.handle);
	query = arena_printf(conn->arena,
	    "SELECT CONCAT_WS(' ', @@version, @@version_comment), @@sql_mode, " SERVER_NAME
	    ", @@init_connect, CONNECTION_ID(), %s",
	    conn->is_mariadb ? "CEIL(@@max_statement_time * 1000)" : "@@max_execution_time");
	if (!ask(conn, query, facts, FACTS)) {
		error = mysql_conn_error(conn);
		if (error.code != ERROR_INTERRUPTED && !error_allows_fallback(error.code))
			error.code = ERROR_UNSUPPORTED;
		return error;
	}
	conn->server = facts[SERVER];
	conn->can_reset = survives_reset(str_from(facts[INIT_CONNECT]));
	conn->is_direct = strtoul(facts[SESSION_ID], NULL, 10) == conn->id;
	conn->own_limit_ms = strtoll(facts[LIMIT], NULL, 10);
	foreign = why_foreign(conn, str_from(facts[VERSION_TEXT]), str_from(facts[MODES]));
	return (
	    struct error){ foreign != NULL ? ERROR_UNSUPPORTED : ERROR_NONE, .for_log = foreign };
}

static struct mysql_conn *
conn_new(struct task *task, const struct mysql_login *login, const char *address, int64_t until)
{
	struct mysql_conn *conn = ARENA_NEW_OWNER(struct mysql_conn);

	conn->io = (struct mysql_io){ .task = task, .until = until };
	conn->login = login;
	conn->address = address != NULL ? arena_strdup(conn->arena, address) : NULL;
	return conn;
}

static struct error
sign_in(struct mysql_conn *conn, const char *database)
{
	struct error error;

	if (mysql_io_connect(&conn->io, conn->login, conn->address, database)) {
		conn->id = mysql_thread_id(conn->io.handle);
		conn->database = database != NULL ? arena_strdup(conn->arena, database) : NULL;
		if (conn->login->tls < TLS_REQUIRED ||
		    mysql_get_ssl_cipher(conn->io.handle) != NULL)
			return (struct error){ .code = ERROR_NONE };
		return (struct error){ ERROR_SIGN_IN, .for_log = "the server offers no TLS" };
	}
	error = mysql_conn_error(conn);
	if (error.code == ERROR_CONNECTION_LOST ||
	    (error.code == ERROR_SIGN_IN && clock_ms() >= conn->io.until))
		error.code = ERROR_UNREACHABLE;
	return error;
}

struct mysql_conn *
mysql_conn_open(struct task *task, const struct mysql_login *login, const char *database,
    int64_t connect_ms, struct error *error)
{
	int64_t patience_ms =
	    connect_ms > 0 ? MIN(connect_ms, login->timeout_ms) : login->timeout_ms;
	const char *const *address = (const char *const[]){ NULL, NULL };

	*error = (struct error){ .code = ERROR_UNREACHABLE };
	if (login->host != NULL &&
	    *(address = resolve_host(
		  task, login->host, clock_ms() + patience_ms, &error->for_log)) == NULL) {
		error->code = task_is_interrupted(task) ? ERROR_INTERRUPTED : ERROR_UNREACHABLE;
		return NULL;
	}
	do {
		struct mysql_conn *conn = conn_new(task, login, *address, clock_ms() + patience_ms);

		if ((*error = sign_in(conn, database)).code == ERROR_NONE &&
		    (*error = examine(conn)).code == ERROR_NONE)
			return conn;
		mysql_conn_close(conn);
	} while (error->code == ERROR_UNREACHABLE && *++address != NULL);
	return NULL;
}

void
mysql_conn_close(struct mysql_conn *conn)
{
	mysql_io_close(&conn->io);
	arena_free(conn->arena);
}

/*
 * For a statement that cannot be killed.  It falls a moment past the deadline, and may only tighten
 * the server's own.  In whole seconds, it is mostly the same as that of the last statement.
 */
static int64_t
time_limit(const struct mysql_conn *conn)
{
	int64_t most = conn->own_limit_ms > 0 ? MIN(conn->own_limit_ms, INT32_MAX) : INT32_MAX;
	int64_t left = MIN(MAX(task_deadline(conn->io.task) - clock_ms(), 0), most);

	return MIN(roundup(left, 1000) + GRACE_MS, most);
}

/* With autocommit, the statement is a transaction of its own. */
static struct str
settings(const struct mysql_conn *conn)
{
	struct task *task = conn->io.task;
	int64_t limit = conn->limit_ms;

	if (!conn->is_mariadb)
		return str_printf(task_arena(task),
		    SETTINGS "transaction_read_only = 1, max_execution_time = %" PRId64,
		    conn->login->charset, limit);
	return str_printf(task_arena(task),
	    SETTINGS "%s_read_only = 1, max_statement_time = %" PRId64 ".%03d",
	    conn->login->charset,
	    mysql_get_server_version(conn->io.handle) < MARIADB_RENAMED_TX ? "tx" : "transaction",
	    limit / 1000, (int)(limit % 1000));
}

/* A stored function may have left a variable or a lock, which the next user must not meet. */
bool
mysql_conn_prepare(struct mysql_conn *conn, struct task *task, const char *database)
{
	conn->io.task = task;
	conn->io.until = CLOCK_NEVER;
	if (conn->needs_reset) {
		if (!mysql_io_reset(&conn->io))
			return false;
		conn->limit_ms = 0;
	}
	if (!str_eq(str_from(database), str_from(conn->database))) {
		if (!mysql_io_select_database(&conn->io, database))
			return false;
		conn->database = arena_strdup(conn->arena, database);
	}
	if (conn->limit_ms == time_limit(conn))
		return true;
	conn->limit_ms = time_limit(conn);
	return mysql_io_query(&conn->io, settings(conn));
}

/* The reset goes behind the statement: ahead of it, the statement would run even if that failed. */
bool
mysql_conn_query(struct mysql_conn *conn, struct str statement)
{
	conn->needs_reset = !conn->is_direct || !conn->can_reset;
	if (conn->needs_reset)
		return mysql_io_query(&conn->io, statement);
	return mysql_io_query_then_reset(&conn->io, statement, settings(conn));
}

/* NULL, or why not.  On another server, the ID would be that of someone else's connection. */
static const char *
kill_from(struct mysql_conn *killer, const struct mysql_conn *victim)
{
	struct error error = sign_in(killer, NULL);
	const char *server;

	if (error.code != ERROR_NONE)
		return error.for_log;
	if (!ask(killer, "SELECT " SERVER_NAME, &server, 1))
		return mysql_conn_error(killer).for_log;
	if (strcmp(server, victim->server) != 0)
		return "a second connection reached another server";
	if (!mysql_io_query(&killer->io, str_printf(killer->arena, "KILL %lu", victim->id)) &&
	    mysql_errno(killer->io.handle) != ER_NO_SUCH_THREAD)
		return mysql_conn_error(killer).for_log;
	return NULL;
}

static void
send_kill(struct task *task, void *arg)
{
	const struct mysql_conn *victim = arg;
	struct mysql_conn *killer = conn_new(task, victim->login, victim->address, CLOCK_NEVER);
	const char *cause = kill_from(killer, victim);

	if (cause != NULL)
		log_warning(
		    "a query runs on until its time limit, since it cannot be cancelled: %s",
		    cause);
	mysql_conn_close(killer);
}

void
mysql_conn_kill(struct mysql_conn *conn)
{
	task_run_shielded(conn->io.task, clock_ms() + KILL_TIMEOUT_MS, send_kill, conn);
}
