#include "engine/engine.h"
#include "engine/statement.h"
#include "query/render.h"
#include "service/result_reply.h"
#include "service/sql/databases.h"
#include "service/sql/sql_lab.h"
#include "service/sql/tables.h"
#include "service/sql/values.h"
#include "superset/access/sql_access.h"
#include "template/template.h"

#define DEFAULT_LIMIT 1000
#define DEFAULT_TIMEOUT_S 30
#define ECHO_MAX_CHARACTERS 2000

static const struct arg request_fields[] = {
	{ "database_id", ARG_INTEGER, .flags = ARG_REQUIRED },
	{ "sql", ARG_STRING, ARG_REQUIRED | ARG_RANGE(1, STATEMENT_MAX_BYTES),
	    .aliases = WORDS("query") },
	{ "schema", ARG_STRING, .flags = ARG_NULLABLE | ARG_UP_TO(256) },
	{ "catalog", ARG_STRING, .flags = ARG_NULLABLE | ARG_UP_TO(256) },
	{ "limit", ARG_INTEGER, ARG_NULLABLE | ARG_RANGE(1, 10000),
	    .description = "Rows; default 1000." },
	{ "timeout", ARG_INTEGER, ARG_RANGE(1, 300), .description = "Seconds; default 30." },
	{ "template_params", ARG_OBJECT, ARG_NULLABLE,
	    .description = "Jinja variables; {} renders without any." },
	{ "dry_run", ARG_BOOLEAN, .description = "Only render and check it." },
	{ "force_refresh", ARG_BOOLEAN, .flags = ARG_UNLISTED }, /* nothing is ever cached */
	CALL_COMPACT_ARG,
	{ NULL },
};

static struct reply
denied(struct call *call, const char *type, const char *message)
{
	struct reply reply = reply_typed_error(call, type, "%s", message);

	reply.is_denial = true;
	return reply;
}

static struct reply
check_access(struct call *call, const struct visible_database *database, struct str catalog)
{
	struct error error = sql_access_database(call->metadata, database->stored.id, catalog);

	if (error.code == ERROR_DENIED)
		return denied(call, "DATABASE_SECURITY_ACCESS_ERROR", error.for_caller);
	if (error.code != ERROR_NONE)
		return reply_error(call, &error);
	if (!database->is_in_sql_lab)
		return denied(call, "DATABASE_SECURITY_ACCESS_ERROR",
		    "This database is not exposed in SQL Lab.");
	return reply_ok(NULL);
}

static const struct json *
refuse_macro(void *arg UNUSED, const struct json *question UNUSED, const char **error)
{
	*error = "dataset(), metric() and time ranges are not available here";
	return NULL;
}

static bool
has_templates(const struct call *call)
{
	return call->user->options->features.templates != FEATURE_OFF;
}

/* Superset would render a template after facetd's check, so it is sent only the finished text. */
static struct reply
render(struct call *call, const struct json *params, struct sql_lab_query *query)
{
	struct rendering rendering;

	if (params == NULL || !has_templates(call) || !template_has_markup(query->sql))
		return reply_ok(NULL);
	rendering = template_render(warehouses_templates(call->service->warehouses), call->task,
	    call->arena,
	    &(struct template_job){ .text = query->sql,
		.user = call->user->key,
		.context = render_bare_context(
		    call->arena, call->user, dialect_of(query->database), params),
		.resolve = refuse_macro });
	if (error_has_standard_reply(rendering.error.code))
		return reply_error(call, &rendering.error);
	if (rendering.error.code != ERROR_NONE)
		return reply_typed_error(call, "INVALID_TEMPLATE_PARAMS_ERROR",
		    "The SQL cannot be rendered: %s.", rendering.error.for_log);
	query->sql = rendering.text;
	return reply_ok(NULL);
}

static struct reply
check_verdict(struct call *call, const struct statement_verdict *verdict, bool allows_dml)
{
	const struct tool_options *options = call->service->options;
	const char *obstacle = NULL;
	struct reply reply;
	struct json *body;

	if (verdict->kind == STATEMENT_INVALID) {
		reply = reply_typed_error(call, "INVALID_SQL_ERROR", "%s", verdict->reason);
		reply.body = body = json_copy(call->arena, reply.body);
		if (verdict->position > 0)
			json_put_int(body, "position", (int64_t)verdict->position);
		return reply;
	}
	if (verdict->kind == STATEMENT_FORBIDDEN)
		return denied(call, "DML_NOT_ALLOWED_ERROR", verdict->reason);
	if (verdict->kind != STATEMENT_WRITES)
		return reply_ok(NULL);
	if (!options->sql_writes || options->read_only)
		obstacle = "This server runs only SQL that reads.";
	else if (!identity_may(&call->identity, "Query", "write"))
		return call_deny(call, "write", "Query");
	else if (!allows_dml)
		obstacle = "This database does not allow DML.";
	if (obstacle == NULL)
		return reply_ok(NULL);
	return denied(call, "DML_NOT_ALLOWED_ERROR",
	    arena_printf(call->arena, "%s %s", verdict->reason, obstacle));
}

static struct str
echo(struct arena *arena, struct str sql)
{
	struct str start = str_first_characters(sql, ECHO_MAX_CHARACTERS);

	return start.len < sql.len ? str_printf(arena, "%.*s ...", STR_ARG(start)) : sql;
}

static void
put_statement(struct json *result, const struct json *request, struct str executed_sql)
{
	struct json *statement = json_push_object(json_put_array(result, "statements"));

	json_put_str(
	    statement, "original_sql", echo(json_arena(result), args_text(request, "sql")));
	json_put_str(statement, "executed_sql", executed_sql);
}

static struct reply
reply_with_rows(struct call *call, struct json *result, const struct sql_lab_result *ran)
{
	struct json *described = json_put_array(result, call->is_compact ? "types" : "columns");
	const struct json *warnings = sql_values_warnings(call->arena, &ran->table, ran->columns);
	struct row_target target;
	struct reply reply;

	JSON_FOREACH (item, ran->columns) {
		struct json *column;

		if (call->is_compact) {
			json_push(described, json_get(item->value, "type"));
			continue;
		}
		column = json_push_object(described);
		json_put(column, "name", json_get(item->value, "column_name"));
		json_put(column, "type", json_get(item->value, "type"));
	}
	json_put_bool(result, "truncated", ran->is_cut);
	if (ran->is_cut)
		json_put_printf(result, "warning",
		    "The query has more rows than the %zu that were read. Filter or aggregate.",
		    ran->table.height);
	if (json_count(warnings) > 0)
		json_put(result, "value_warnings", warnings);
	target = result_table_add_target(result, &ran->table);
	reply = result_table_fit(call, result, &target, 1);
	if (target.shown < ran->table.height)
		json_put_bool(result, "truncated", true);
	json_remove(result, "total_rows");
	json_rename(result, "data", "rows", json_get);
	return reply;
}

static struct reply
execute(struct call *call, const struct json *request, const struct sql_lab_query *query,
    const struct statement_verdict *verdict)
{
	struct json *result = json_new_object(call->arena);
	int64_t began = clock_ms();
	struct sql_lab_result ran;

	json_put_bool(result, "success", true);
	if (has_templates(call) && json_given(request, "template_params") == NULL &&
	    template_has_markup(json_get_str(request, "sql")))
		json_put_cstr(result, "template_warning",
		    "Without template_params, {{, {% and {# are plain text. Send it to render them.");
	if (!has_templates(call) && json_count(json_get(request, "template_params")) > 0)
		json_put_cstr(result, "template_warning",
		    "ENABLE_TEMPLATE_PROCESSING is off, so template_params were not used.");
	if (json_is_true(json_get(request, "dry_run"))) {
		json_put_bool(result, "dry_run", true);
		put_statement(result, request, query->sql);
		return reply_ok(result);
	}
	call->attempt.has_written |= query->may_write;
	if ((ran = sql_lab_run(call, query)).failure.is_error)
		return ran.failure;
	if (query->may_write && verdict->is_select)
		json_put_cstr(result, "commit_warning",
		    "Superset may roll back a statement that it takes for a SELECT. Check what was saved.");
	json_put(result, "execution_time",
	    json_number(
		call->arena, str_printf(call->arena, "%.3f", (double)(clock_ms() - began) / 1000)));
	if (!call->is_compact)
		put_statement(result, request, echo(call->arena, ran.executed_sql));
	return reply_with_rows(call, result, &ran);
}

static struct reply
run(struct call *call, const struct json *request)
{
	struct sql_lab_query query = { .sql = json_get_str(request, "sql"),
		.schema = args_text(request, "schema"),
		.catalog = args_text(request, "catalog"),
		.limit = (size_t)json_int_or(json_get(request, "limit"), DEFAULT_LIMIT),
		.timeout_s = json_int_or(json_get(request, "timeout"), DEFAULT_TIMEOUT_S) };
	const struct visible_database *database;
	struct statement_verdict verdict;
	struct reply reply;

	if (!sql_lab_is_usable(call))
		return call->user->options->url == NULL ?
		    reply_text_error(call, "Only Superset can run SQL; set url in [superset].") :
		    reply_denied(call,
			"Permission denied: can_execute_sql_query on SQLLab (tool: %s)",
			call->tool->name);
	if ((database = databases_find(call, request, "database_id", &reply)) == NULL)
		return reply;
	query.database = &database->stored;
	if ((reply = check_access(call, database, query.catalog)).is_error ||
	    (reply = render(call, json_given(request, "template_params"), &query)).is_error)
		return reply;
	verdict = statement_judge_to_run(call->arena, query.database, query.sql);
	if (verdict.kind == STATEMENT_INVALID && template_has_markup(query.sql) &&
	    has_templates(call) && json_given(request, "template_params") == NULL)
		verdict.reason = arena_printf(call->arena,
		    "%s If it is a template, send template_params, even an empty one.",
		    verdict.reason);
	if ((reply = check_verdict(call, &verdict, database->allows_dml)).is_error ||
	    (reply = tables_check_place(call, database->stored.id, query.catalog, query.schema))
		.is_error)
		return reply;
	query.sql = verdict.text;
	query.may_write = verdict.kind == STATEMENT_WRITES;
	return execute(call, request, &query, &verdict);
}

/* With a site's own hooks, sql_access_database() refuses everyone. */
static bool
is_usable(const struct call *call)
{
	return sql_lab_is_usable(call) && call->user->options->hooks != HOOKS_CUSTOM;
}

const struct tool tool_execute_sql = {
	.name = "execute_sql",
	.title = "Run SQL",
	.description =
	    "Run one SQL statement in SQL Lab as the user. It may only read, unless the server allows"
	    " writes; never DROP, TRUNCATE or ALTER. Names: list_databases, list_tables,"
	    " describe_table. `truncated` means there are more rows.",
	.args = IN_REQUEST(ARG_REQUIRED, request_fields),
	.method = "read",
	.class_name = "Query",
	.is_usable = is_usable,
	.may_write_sql = true,
	.run = run,
};
