/*
 * Trino's client protocol: POST the statement, then GET each page's nextUri until
 * a page has none.  Trino starts a query only at the first GET, so a call that is
 * interrupted during the POST leaves nothing running; any later one knows a URI to
 * DELETE.  A statement is one SELECT without table functions, so it cannot write.
 */
#include "engine/http_cancel.h"
#include "engine/http_retry.h"
#include "engine/json_cells.h"
#include "engine/trino/cell.h"
#include "engine/trino/dialect.h"
#include "engine/trino/login.h"

#define PAGE_MAX_BYTES ((size_t)32 * 1024 * 1024)
#define COMPLAINT_MAX_CHARACTERS 400

/* Errors that are no fault of the query's, and pass. */
static const char *const busy_errors[] = { "QUERY_QUEUE_FULL", "CLUSTER_OUT_OF_MEMORY",
	"NO_NODES_AVAILABLE", "SERVER_STARTING_UP", "SERVER_SHUTTING_DOWN", NULL };

static const struct error_signs error_names[] = {
	{ ERROR_VALUE,
	    "INVALID_CAST|INVALID_LITERAL|INVALID_FUNCTION_ARG|DIVISION_BY|NUMERIC_VALUE" },
	{ ERROR_STOPPED, "EXCEEDED_TIME|EXCEEDED_CPU|ADMINISTRATIVELY_|USER_CANCELED" },
	{ ERROR_RESOURCES, "EXCEEDED_" },
	{ ERROR_NO_TABLE_OR_COLUMN,
	    "COLUMN_NOT_FOUND|TABLE_NOT_FOUND|SCHEMA_NOT_FOUND|CATALOG_NOT_FOUND" },
	{ ERROR_FUNCTION, "FUNCTION_NOT_FOUND|TYPE_MISMATCH" },
	{ ERROR_PRIVILEGE, "PERMISSION_DENIED" },
	{ ERROR_UNSUPPORTED, "NOT_SUPPORTED|SYNTAX_ERROR" },
	{ ERROR_NONE, NULL },
};

struct trino {
	struct http_client *http;
	const struct trino_login *login;
	struct http_cancels *cancels;
};

struct trino_query {
	const struct trino *trino;
	struct arena *arena; /* for the result */
	struct arena *scratch; /* for one page */
	struct json_rows rows; /* of that page */
	struct arena *uri_arena; /* for the next page's URI */
	struct http_fetch next;
	int64_t connect_ms;
	bool is_running;
	struct json_cells cells;
	struct query_result result;
};

static void *
open_backend(struct arena *arena, const struct backend_request *request, const char **error)
{
	struct trino *trino = ARENA_NEW(arena, struct trino);

	if ((trino->login = trino_login(arena, request, error)) == NULL)
		return NULL;
	trino->http = request->http;
	trino->cancels = http_cancels_new(arena, request->reactor, request->http, "Trino");
	return trino;
}

static bool fail(struct trino_query *, enum error_code, const char *format, ...) PRINTF_LIKE(3, 4);

static bool
fail(struct trino_query *q, enum error_code code, const char *format, ...)
{
	q->result = query_error(code, FORMAT_ARGS(q->arena, format));
	q->result.driver_error = error_is_query_failure(code) ? code : ERROR_NONE;
	return false;
}

/* Trino explains these two in a line of text.  A gateway's page might quote the request. */
static struct str
complaint(const struct http_response *response)
{
	struct str line, rest;

	str_cut(response->body, "\n", &line, &rest);
	if ((response->status != 400 && response->status != 403) || str_contains(line, "<") ||
	    !str_is_utf8(line))
		return STR_NONE;
	return str_first_characters(line, COMPLAINT_MAX_CHARACTERS);
}

/* Before the query runs, a failure is that of the way to Trino. */
static enum error_code
classify_response(const struct trino_query *q, const struct http_response *response)
{
	if (response->is_too_large)
		return ERROR_TOO_LARGE;
	if (response->status == 401 || response->status == 403)
		return ERROR_SIGN_IN;
	if (q->is_running)
		return ERROR_CONNECTION_LOST;
	return response->status == 0 || response->status >= 500 ? ERROR_UNREACHABLE :
								  ERROR_UNSUPPORTED;
}

static bool
fetch_page(struct trino_query *q, struct task *task, const struct json **page)
{
	struct http_response response = http_fetch_retrying(
	    q->trino->http, task, q->scratch, q->next, q->is_running ? 0 : q->connect_ms);
	enum error_code code = classify_response(q, &response);
	struct str text = complaint(&response);
	const char *error = NULL;

	if (response.outcome == HTTP_INTERRUPTED)
		return fail(q, ERROR_INTERRUPTED, "%s", response.cause);
	if (response.outcome != HTTP_ANSWERED)
		return fail(q, code, "no answer from Trino: %s", response.cause);
	if (response.status == 401)
		return fail(q, code, "Trino does not accept the user or the password");
	if (response.status != 200) {
		fail(q, code, "Trino answered HTTP %d%s%.*s", response.status,
		    text.len > 0 ? ": " : "", STR_ARG(text));
		if (response.status == 429 || response.status == 503)
			q->result.error.code = ERROR_BUSY;
		return false;
	}
	*page = json_read_but_rows(q->scratch, response.body, 1, &q->rows, &error);
	if (error == json_too_many_values)
		return fail(q, ERROR_TOO_LARGE, "in a page of Trino's, %s", error);
	return json_is(json_get(*page, "id"), JSON_STRING) ||
	    fail(q, code, "the answer is not a page of Trino's results");
}

static bool
take_error(struct trino_query *q, const struct json *page)
{
	const struct json *error = json_get(page, "error");
	struct str name = json_get_str(error, "errorName");
	struct str message = json_get_str(error, "message");

	if (json_is_nothing(error))
		return true;
	q->is_running = false;
	message = str_first_characters(message, COMPLAINT_MAX_CHARACTERS);
	return fail(q,
	    str_index(name, busy_errors) >= 0 ? ERROR_BUSY : error_of_code(error_names, name),
	    "%.*s: %.*s", STR_ARG(name), STR_ARG(message));
}

static bool
take_next_uri(struct trino_query *q, const struct json *page)
{
	const struct json *uri = json_get(page, "nextUri");

	if (json_is_nothing(uri)) {
		q->is_running = false;
		return true;
	}
	if (!trino_login_covers(q->trino->login, json_str(uri)))
		return fail(q, ERROR_NEEDS_SUPERSET,
		    "Trino's next page is not at %s, and credentials go nowhere else",
		    q->trino->login->origin);
	arena_clear(q->uri_arena);
	q->next.method = "GET";
	q->next.url = arena_cstr(q->uri_arena, json_scalar_text(uri));
	q->next.body = STR_NONE;
	q->is_running = true;
	return true;
}

static bool
take_rows(struct trino_query *q, const struct json *page)
{
	bool has_types = json_cells_take_types(&q->cells, json_get(page, "columns"));
	const char *fault;

	if (!json_is_nothing_or(json_get(page, "data"), JSON_ARRAY) ||
	    (!has_types && (q->rows.count > 0 || !q->is_running)))
		return fail(q, ERROR_UNSUPPORTED, "Trino's result is not columns and rows");
	fault = json_cells_take_rows(&q->cells, arena_child(q->scratch), &q->rows, &q->result);
	return fault == NULL ? !q->result.cut : fail(q, ERROR_UNSUPPORTED, "Trino %s", fault);
}

static void
read_pages(struct trino_query *q, struct task *task)
{
	const struct json *page = NULL;

	while (fetch_page(q, task, &page) && take_error(q, page) && take_next_uri(q, page) &&
	    take_rows(q, page) && q->is_running)
		continue;
	q->next.method = "DELETE";
	if (q->is_running)
		http_cancel(q->trino->cancels, &q->next);
}

static struct query_result
run(void *handle, struct task *task, const struct sql *sql, struct str schema, int64_t connect_ms)
{
	const struct trino *trino = handle;
	const struct trino_login *login = trino->login;
	struct arena *arena = driver_arena(sql, task);
	const char *error = NULL;
	const char *const *headers = trino_login_headers(
	    arena, login, sql->grant != NULL ? grant_user(sql->grant) : NULL, schema, &error);
	struct trino_query q = {
		.trino = trino,
		.arena = arena,
		.scratch = arena_child(arena),
		.uri_arena = arena_child(arena),
		.next = { .method = "POST",
		    .url = arena_printf(arena, "%s/v1/statement", login->origin),
		    .headers = headers,
		    .body = buf_str(&sql->text),
		    .max_bytes = PAGE_MAX_BYTES,
		    .ca_pem = login->ca_pem,
		    .skips_verification = login->skips_verification },
		.connect_ms = connect_ms,
		.cells = json_cells_for(sql, task, trino_cell),
	};

	if (headers == NULL)
		return query_error(ERROR_NEEDS_SUPERSET, error);
	read_pages(&q, task);
	arena_clear(q.scratch);
	return q.result;
}

const struct engine engine_trino = {
	.name = "Trino",
	.schemes = (const char *const[]){ "trino", NULL },
	.error_codes = error_names,
	.needs_time_zone = true,
	.dialect = &dialect_trino,
	.impersonates = true,
	.open = open_backend,
	.run = run,
};
