/*
 * ClickHouse's HTTP interface: one POST for a statement, with its settings and parameters in the
 * URL.  A server refuses a setting that it lacks, and any at all from a user who is already
 * read-only, so the driver first asks what this user's settings are.
 */
#include <inttypes.h>
#include <stdlib.h>

#include "base/url.h"
#include "base/uuid.h"
#include "engine/clickhouse/cell.h"
#include "engine/clickhouse/dialect.h"
#include "engine/clickhouse/login.h"
#include "engine/clickhouse/reply.h"
#include "engine/http_cancel.h"
#include "engine/json_cells.h"

#define REPLY_MAX_BYTES ((size_t)64 * 1024 * 1024)
#define PROFILE_LIFETIME_MS 60000
#define TIME_LIMIT_MAX_S 86400
#define SETTING_CONSTRAINT_VIOLATION 452
#define POSITIONS_SETTING "enable_positional_arguments"
#define REPLACEMENT_CHARACTER "\xef\xbf\xbd"

static const struct {
	const char *name, *value;
} wanted_settings[] = {
	{ "cancel_http_readonly_queries_on_client_close", "1" },
	{ "date_time_output_format", "simple" }, { POSITIONS_SETTING, "1" },
	{ "output_format_json_quote_denormals", "1" }, /* or NaN would be null */
};

/* What the server's settings for the user allow. */
struct profile {
	int64_t until;
	bool is_read_only;
	bool takes_settings;
	bool knows_positions, reads_positions; /* as in ORDER BY 1 */
	bool lacks[nitems(wanted_settings)]; /* the server has the setting, with another value */
	double time_limit_s; /* 0 for none */
};

struct clickhouse {
	struct http_client *http;
	const struct clickhouse_login *login;
	struct http_cancels *cancels;
	struct profile profile;
};

struct clickhouse_query {
	struct clickhouse *server;
	struct task *task;
	struct arena *scratch;
	const struct sql *sql;
	struct str database;
	int64_t connect_ms;
	struct profile profile; /* a copy, since another task may renew the server's */
	const char *id;
};

static void *
open_backend(struct arena *arena, const struct backend_request *request, const char **error)
{
	struct clickhouse *server = ARENA_NEW(arena, struct clickhouse);

	if ((server->login = clickhouse_login(arena, request, error)) == NULL)
		return NULL;
	server->http = request->http;
	server->cancels = http_cancels_new(arena, request->reactor, request->http, "ClickHouse");
	return server;
}

static struct http_fetch
fetch_of(const struct clickhouse_query *q, const char *options, struct str statement)
{
	const struct clickhouse_login *login = q->server->login;

	return (struct http_fetch){ .method = "POST",
		.url = arena_printf(q->scratch, "%s/%s", login->origin, options),
		.headers = login->headers,
		.body = statement,
		.max_bytes = REPLY_MAX_BYTES,
		.until = CLOCK_NEVER,
		.connect_ms = q->connect_ms,
		.skips_verification = login->skips_verification };
}

static void
take_setting(struct profile *profile, struct str name, struct str value)
{
	if (str_is(name, "readonly")) {
		profile->is_read_only = !str_is(value, "0");
		profile->takes_settings = !str_is(value, "1");
	}
	if (str_is(name, POSITIONS_SETTING)) {
		profile->knows_positions = true;
		profile->reads_positions = str_is(value, "1");
	}
	if (str_is(name, "max_execution_time") && value.ptr != NULL)
		profile->time_limit_s = strtod(value.ptr, NULL);
	for (size_t i = 0; i < nitems(wanted_settings); i++)
		if (str_is(name, wanted_settings[i].name))
			profile->lacks[i] = !str_is(value, wanted_settings[i].value);
}

/* A query is silent until it ends, so only this request can tell a server that hangs. */
static struct error
read_profile(struct clickhouse_query *q)
{
	struct buf text = { .arena = q->scratch };
	struct arena *row_arena = arena_child(q->scratch);
	struct clickhouse_reply reply;
	struct http_response response;
	struct http_fetch fetch;

	buf_puts(&text,
	    "SELECT name, value FROM system.settings WHERE name IN ('readonly', 'max_execution_time'");
	for (size_t i = 0; i < nitems(wanted_settings); i++)
		buf_printf(&text, ", '%s'", wanted_settings[i].name);
	buf_puts(&text, ")\nFORMAT JSONCompact");
	fetch = fetch_of(q, "", buf_str(&text));
	if (q->connect_ms > 0)
		fetch.until = clock_ms() + q->connect_ms;
	response = http_fetch(q->server->http, q->task, q->scratch, &fetch);
	reply = clickhouse_reply_read(q->scratch, &response);
	if (reply.error.code == ERROR_CONNECTION_LOST)
		reply.error.code = ERROR_UNREACHABLE;
	if (reply.error.code != ERROR_NONE)
		return reply.error;
	q->profile = (struct profile){ .until = clock_ms() + PROFILE_LIFETIME_MS };
	for (size_t i = 0; i < reply.rows.count; i++) {
		const struct json *row = json_take_row(row_arena, &reply.rows);

		take_setting(&q->profile, json_str(json_at(row, 0)), json_str(json_at(row, 1)));
	}
	q->server->profile = q->profile;
	return reply.error;
}

/* The time limit is a moment past the deadline, and never raises the user's own. */
static void
add_settings(struct buf *url, const struct clickhouse_query *q)
{
	const struct profile *profile = &q->profile;
	int64_t seconds = (task_deadline(q->task) - clock_ms()) / 1000 + 2;

	if (!profile->is_read_only)
		buf_puts(url, "&readonly=1");
	if (!profile->takes_settings)
		return;
	for (size_t i = 0; i < nitems(wanted_settings); i++)
		if (profile->lacks[i])
			buf_printf(
			    url, "&%s=%s", wanted_settings[i].name, wanted_settings[i].value);
	if (seconds > 0 && seconds <= TIME_LIMIT_MAX_S &&
	    (profile->time_limit_s <= 0 || (double)seconds < profile->time_limit_s))
		buf_printf(url, "&max_execution_time=%" PRId64, seconds);
}

/* ClickHouse reads a parameter as a field of its tab-separated format. */
static void
add_parameter(struct buf *url, size_t number, const char *value)
{
	struct buf field = { .arena = url->arena };

	for (; *value != '\0'; value++) {
		if (strchr("\\\t\n\r", *value) != NULL)
			buf_printf(&field, "\\x%02X", (unsigned)*value);
		else
			buf_putc(&field, *value);
	}
	buf_printf(url, "&param_p%zu=%s", number, url_encode(url->arena, buf_str(&field)));
}

/* With wait_end_of_query, most errors come before any row. */
static struct http_response
send_query(struct clickhouse_query *q, const char *format)
{
	struct buf url = { .arena = q->scratch }, text = { .arena = q->scratch };
	struct http_fetch fetch;

	q->id = arena_printf(q->scratch, PACKAGE_NAME "-%s", uuid_random(q->scratch));
	buf_printf(&url, "?query_id=%s&wait_end_of_query=1", q->id);
	if (q->database.len > 0)
		buf_printf(&url, "&database=%s", url_encode(q->scratch, q->database));
	add_settings(&url, q);
	for (size_t i = 0; i < q->sql->param_count; i++)
		add_parameter(&url, i + 1, q->sql->params[i]);
	buf_add(&text, buf_str(&q->sql->text));
	buf_printf(&text, "\nFORMAT %s", format);
	fetch = fetch_of(q, url.data, buf_str(&text));
	return http_fetch(q->server->http, q->task, q->scratch, &fetch);
}

/* A server that cannot be given the setting for it runs on after its client has gone. */
static void
kill_query(const struct clickhouse_query *q)
{
	struct http_fetch fetch = fetch_of(
	    q, "", str_printf(q->scratch, "KILL QUERY WHERE query_id = '%s' ASYNC", q->id));

	http_cancel(q->server->cancels, &fetch);
}

/* JSON has U+FFFD in place of bytes that are not UTF-8, but this format has them as they are. */
static struct error
check_text(struct clickhouse_query *q)
{
	struct http_response response = send_query(q, "TabSeparated");

	if (response.outcome == HTTP_INTERRUPTED || response.outcome == HTTP_BROKEN)
		kill_query(q);
	if (response.status == 200 && str_is_utf8(response.body))
		return (struct error){ .code = ERROR_NONE };
	return (struct error){ ERROR_NEEDS_SUPERSET, .for_log = "a value may not be UTF-8" };
}

/* A server that reads no positions would sort by the constant 1, and report no error. */
static struct clickhouse_reply
ask(struct clickhouse_query *q)
{
	const struct profile *profile = &q->profile;
	struct clickhouse_reply reply = { .error = { ERROR_NEEDS_SUPERSET,
					      .for_log = "the server lacks " POSITIONS_SETTING
							 ", or its user cannot turn that on" } };
	struct http_response response;

	if (!profile->reads_positions && !(profile->knows_positions && profile->takes_settings))
		return reply;
	response = send_query(q, "JSONCompact");
	reply = clickhouse_reply_read(q->scratch, &response);
	if (reply.may_still_run)
		kill_query(q);
	if (reply.error.code == ERROR_NONE && str_contains(response.body, REPLACEMENT_CHARACTER))
		reply.error = check_text(q);
	return reply;
}

static struct error
read_result(struct clickhouse_query *q, struct query_result *result)
{
	struct json_cells cells = json_cells_for(q->sql, q->task,
	    q->server->login->is_connect ? clickhouse_connect_cell : clickhouse_cell);
	struct clickhouse_reply reply = ask(q);
	const char *fault = "sent a result that is not columns and rows";

	if (reply.exception == SETTING_CONSTRAINT_VIOLATION && q->profile.takes_settings) {
		q->server->profile.takes_settings = q->profile.takes_settings = false;
		reply = ask(q);
	}

	/* The user's settings may have changed, or the server may hang. */
	if (error_allows_fallback(reply.error.code) || reply.may_still_run)
		q->server->profile.until = 0;
	if (reply.error.code != ERROR_NONE)
		return reply.error;
	if (json_cells_take_types(&cells, reply.columns))
		fault = json_cells_take_rows(&cells, arena_child(q->scratch), &reply.rows, result);
	if (fault == NULL)
		return reply.error;
	return (struct error){ ERROR_UNSUPPORTED,
		.for_log = arena_printf(q->scratch, "ClickHouse %s", fault) };
}

/* Where bare names are looked up. */
static struct str
database_for(const struct clickhouse_login *login, const struct sql *sql, struct str schema)
{
	bool uses_schema = login->is_connect && schema.len > 0 && sql->grant != NULL &&
	    grant_user(sql->grant)->release->connects_to_more_schemas;

	return uses_schema ? schema : login->database;
}

static struct query_result
run(void *handle, struct task *task, const struct sql *sql, struct str schema, int64_t connect_ms)
{
	struct clickhouse *server = handle;
	struct arena *arena = driver_arena(sql, task);
	struct clickhouse_query q = { server, task, arena_child(arena), sql,
		.database = database_for(server->login, sql, schema), .connect_ms = connect_ms,
		.profile = server->profile };
	struct query_result result = { .error.code = ERROR_NONE };
	struct error error = { .code = ERROR_NONE };

	if (clock_ms() >= q.profile.until)
		error = read_profile(&q);
	if (error.code == ERROR_NONE)
		error = read_result(&q, &result);
	if (error.code != ERROR_NONE)
		result = (struct query_result){ .error = error_copy(arena, error),
			.driver_error =
			    error_is_query_failure(error.code) ? error.code : ERROR_NONE };
	arena_clear(q.scratch);
	return result;
}

const struct engine engine_clickhouse = {
	.name = "ClickHouse",
	.schemes = (const char *const[]){ "clickhousedb", "clickhouse", NULL },
	.dialect = &dialect_clickhouse,
	.error_codes = clickhouse_error_codes,
	.open = open_backend,
	.run = run,
};
