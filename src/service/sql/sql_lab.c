#include <inttypes.h>
#include <sys/param.h>

#include "base/log.h"
#include "base/uuid.h"
#include "engine/superset/table.h"
#include "service/result_reply.h"
#include "service/sql/sql_lab.h"
#include "service/sql/superset_queue.h"
#include "service/sql/values.h"
#include "superset/api/api.h"

#define STOP_MS 5000
#define STOP_RETRY_MS 250
#define STOP_TRIES 8
#define MESSAGE_MAX_CHARACTERS 2000

struct lab_run {
	struct call *call;
	const struct sql_lab_query *query;
	struct api api;
	const char *client_id;
	int64_t waited_ms;
	bool is_late, is_stopped;
};

bool
sql_lab_is_usable(const struct call *call)
{
	return call->user->options->url != NULL &&
	    user_can(call->user, "execute_sql_query", "SQLLab") &&
	    user_can(call->user, "read", "Query");
}

/* Superset keeps 11 characters, which must differ from those of every earlier query. */
static const char *
new_client_id(struct arena *arena)
{
	const char *random = uuid_random(arena);

	return arena_printf(arena, "%.11s", random + strlen(random) - 11);
}

static const struct json *
request_of(const struct lab_run *run)
{
	const struct sql_lab_query *query = run->query;
	struct json *body = json_new_object(run->api.arena);

	json_put_int(body, "database_id", query->database->id);
	json_put_str(body, "sql", query->sql);
	json_put_str(body, "schema", query->schema);
	if (query->catalog.len > 0)
		json_put_str(body, "catalog", query->catalog);
	json_put_int(body, "queryLimit", (int64_t)query->limit);
	json_put_cstr(body, "client_id", run->client_id);
	json_put_bool(body, "runAsync", false);
	return body;
}

/* Superset cannot stop a query until it has stored it and connected, so this may take tries. */
static void
stop(struct task *task, void *arg)
{
	struct lab_run *run = arg;
	struct api api = { run->api.http, task, task_arena(task), run->api.user };
	struct json *body = json_new_object(api.arena);
	struct api_reply reply;
	int tries = 0;

	json_put_cstr(body, "client_id", run->client_id);
	do
		reply = api_write(&api, "POST", "query/stop", body);
	while (reply.error.code != ERROR_NONE && ++tries < STOP_TRIES &&
	    task_sleep(task, STOP_RETRY_MS));
	run->is_stopped = reply.error.code == ERROR_NONE;
	if (!run->is_stopped)
		log_warning("SQL Lab's query %s may run on, since it could not be stopped: %s",
		    run->client_id, reply.error.for_log);
}

/*
 * An answer that is cut off within its headers comes as a 200 without a body.  With 202 the query
 * went to a Celery worker, and with 502 or 504 a proxy gave up on it.
 */
static bool
may_run_on(const struct api_reply *reply)
{
	if (reply->http_status == 0 || (reply->http_status == 200 && reply->body == NULL))
		return reply->error.code != ERROR_SUPERSET_UNREACHED && !reply->is_too_large;
	return reply->http_status == 202 || reply->http_status == 502 || reply->http_status == 504;
}

static struct api_reply
execute(struct lab_run *run)
{
	struct task *task = run->api.task;
	int64_t began = clock_ms(), deadline = task_deadline(task),
		until = MIN(deadline, began + run->query->timeout_s * 1000 + API_MARGIN_MS);
	struct api_reply reply;

	task_set_deadline(task, until);
	reply = api_write(&run->api, "POST", API_SQL_LAB, request_of(run));
	task_set_deadline(task, deadline);
	run->waited_ms = clock_ms() - began;

	/* The timer that ended the request has a coarser clock. */
	run->is_late = reply.http_status == 0 && clock_ms() + API_MARGIN_MS * 5 / 4 >= until;
	if (may_run_on(&reply))
		task_run_shielded(task, clock_ms() + STOP_MS, stop, run);
	return reply;
}

static const char *
write_warning(const struct lab_run *run)
{
	return run->query->may_write ? " Check whether it wrote before you retry." : "";
}

static struct reply
unfinished(const struct lab_run *run, const struct api_reply *reply)
{
	const char *fate = arena_printf(run->call->arena, "%s%s",
	    run->is_stopped ? "It is no longer running." :
			      "Superset did not confirm that it has stopped, so it may run on.",
	    write_warning(run));

	if (run->is_late)
		return reply_typed_error(run->call, "SQLLAB_TIMEOUT_ERROR",
		    "The query did not end within %" PRId64 " seconds. %s",
		    (run->waited_ms + 500) / 1000, fate);
	if (reply->error.code == ERROR_INTERRUPTED)
		return reply_error(run->call, &reply->error);
	if (reply->http_status == 202)
		return reply_typed_error(run->call, "ASYNC_QUERY_ERROR",
		    "This site runs SQL only in the background (SQLLAB_FORCE_RUN_ASYNC), which"
		    " facetd cannot follow. %s",
		    fate);
	log_warning("no answer to SQL Lab's query %s: %s", run->client_id, reply->error.for_log);
	return reply_typed_error(run->call, "CONNECTION_LOST_ERROR",
	    "The connection to Superset was lost before the query's result came. %s", fate);
}

/* What a driver says when it cannot connect names the host and the login. */
static bool
tells_of_connection(const struct database *database, struct str type, struct str message)
{
	enum error_code code = error_of_message(message, ERROR_DATABASE);
	struct str before, rest, host;

	if (!str_cut(database->uri, "@", &before, &rest))
		str_cut(database->uri, "://", &before, &rest);
	return error_is_outage(code) || str_starts(type, "CONNECTION_") ||
	    str_contains(message, "sqlalche.me") ||
	    str_contains(message, "terminating connection") ||
	    (str_next_word(&rest, ":/?", &host) && str_has_word(message, " \n\"'()=,:/@", host));
}

/* The engine then blames a LIMIT that the caller never wrote. */
static const char *
limit_hint(struct str message)
{
	if (!str_contains(message, "\"LIMIT\"") && !str_contains(message, "'LIMIT") &&
	    !str_contains(message, "multiple LIMIT"))
		return "";
	return " Superset appends a LIMIT of its own, unless the SQL has LIMIT and a plain number above"
	       " 0. Write the limit so, or put the query in a sub-query: SELECT * FROM (...) AS q.";
}

static struct reply
failure_of(const struct lab_run *run, const struct api_reply *reply)
{
	struct call *call = run->call;
	const struct json *error = json_at(json_get(reply->body, "errors"), 0);
	struct str type = json_get_str(error, "error_type"),
		   message = json_get_str(error, "message");
	struct reply failure;

	if (may_run_on(reply))
		return unfinished(run, reply);
	if (reply->is_too_large)
		return reply_typed_error(call, "RESULT_TOO_LARGE_ERROR",
		    "The result is too large to read. Ask for fewer rows or columns.%s",
		    write_warning(run));
	if (message.len == 0 || error_ends_call(reply->error.code)) {
		log_warning("SQL Lab's query %s failed: %s", run->client_id, reply->error.for_log);
		return result_table_failure(call, &reply->error, result_plain_error);
	}
	if (tells_of_connection(run->query->database, type, message))
		return reply_typed_error(call, "DATABASE_CONNECTION_ERROR",
		    "Superset could not connect to the database, or lost its connection. Its log"
		    " has the cause.%s",
		    write_warning(run));
	failure = reply_typed_error(call, type.len > 0 ? type.ptr : "GENERIC_DB_ENGINE_ERROR",
	    "%.*s%s",
	    STR_ARG(str_first_characters(str_trim(message, STR_BLANKS), MESSAGE_MAX_CHARACTERS)),
	    limit_hint(message));
	failure.is_denial = reply->error.code == ERROR_DENIED;
	return failure;
}

/* Superset limits only what it takes for a SELECT, so there may be more rows than were asked for.
 */
static struct sql_lab_result
result_of(const struct lab_run *run, const struct api_reply *reply)
{
	struct arena *arena = run->call->arena;
	const struct json *columns = json_get(reply->body, "columns"),
			  *query = json_get(reply->body, "query");
	struct json *head = json_new_object(arena), *names = json_put_array(head, "colnames"),
		    *types = json_put_array(head, "coltypes");
	struct json_rows rows = reply->rows;
	struct query_result read;

	if (!json_has_text(reply->body, "status", "success"))
		return (struct sql_lab_result){ .failure = reply_typed_error(run->call,
						    "QUERY_STOPPED_ERROR",
						    "The query was stopped in Superset.") };
	JSON_FOREACH (column, columns) {
		json_push(names, json_get(column->value, "column_name"));
		json_push(types, json_get(column->value, "type_generic"));
	}
	rows.count =
	    MIN(MIN(rows.count, run->query->limit), COMPUTED_CELLS_MAX / MAX(json_count(names), 1));
	read = remote_table_read(arena, head, rows, run->query->limit);
	if (read.error.code != ERROR_NONE)
		return (struct sql_lab_result){ .failure = result_table_failure(
						    run->call, &read.error, result_plain_error) };
	sql_values_restore(&read.table, columns);
	return (struct sql_lab_result){ .table = read.table,
		.columns = columns,
		.executed_sql = json_get_str(query, "executedSql"),
		.is_cut = rows.count < reply->rows.count ||
		    json_has_text(query, "limitingFactor", "DROPDOWN") ||
		    json_is_true(json_get(reply->body, "displayLimitReached")) };
}

struct sql_lab_result
sql_lab_run(struct call *call, const struct sql_lab_query *query)
{
	struct lab_run run = { .call = call,
		.query = query,
		.api = { call->metadata->http, call->task, call->arena, call->user },
		.client_id = new_client_id(call->arena) };
	struct user_queue *slot;
	struct error unserved;
	struct api_reply reply;

	/* An error can quote values too, so this holds for SQL that is only tried. */
	if (call->scope.constrains)
		return (struct sql_lab_result){ .failure = reply_out_of_scope(call,
						    "SQL cannot carry the dashboard's filters") };
	if ((slot = superset_queue_enter(call, &unserved)) == NULL)
		return (struct sql_lab_result){ .failure = reply_error(call, &unserved) };
	reply = execute(&run);
	superset_queue_leave(call, slot);
	if (reply.error.code != ERROR_NONE)
		return (struct sql_lab_result){ .failure = failure_of(&run, &reply) };
	return result_of(&run, &reply);
}
