#include "engine/clickhouse/reply.h"

#define COMPLAINT_MAX_CHARACTERS 400

/* Superset spells a query otherwise, so it may succeed despite an error that is not listed. */
const struct error_signs clickhouse_error_codes[] = {
	{ ERROR_VALUE, "6.|26.|27.|38.|41.|69.|72.|153.|376.|407.|691." },
	{ ERROR_STOPPED, "159.|160.|394." },
	{ ERROR_RESOURCES, "158.|201.|241.|307.|396." },
	{ ERROR_BUSY, "202." },
	{ ERROR_NO_TABLE_OR_COLUMN, "16.|47.|60.|81." },
	{ ERROR_FUNCTION, "42.|43.|44.|46.|53.|386." },
	{ ERROR_SIGN_IN, "192.|193.|194.|195.|516." },
	{ ERROR_PRIVILEGE, "164.|291.|497." },
	{ ERROR_UNSUPPORTED, "1|2|3|4|5|6|7|8|9" },
	{ ERROR_NONE, NULL },
};

static struct clickhouse_reply
failure(enum error_code code, bool may_still_run, const char *for_log)
{
	return (struct clickhouse_reply){ .error = { code, .for_log = for_log },
		.may_still_run = may_still_run };
}

/* `text' starts at an exception, as in "Code: 60. DB::Exception: ...". */
static bool
read_exception(struct arena *arena, struct str text, struct clickhouse_reply *reply)
{
	struct str rest = text, digits, line;
	enum error_code code;
	int64_t number;

	if (!str_take_prefix(&rest, "Code: ") || !str_next_word(&rest, ".,", &digits) ||
	    !str_to_int(digits, &number) || number <= 0)
		return false;
	code = error_of_code(clickhouse_error_codes, str_printf(arena, "%.*s.", STR_ARG(digits)));
	str_cut(text, "\n", &line, &rest);
	line = str_first_characters(line, COMPLAINT_MAX_CHARACTERS);
	*reply = failure(code, false,
	    code == ERROR_SIGN_IN ? "ClickHouse does not accept the user or the password" :
				    arena_cstr(arena, line));
	reply->exception = number;
	return true;
}

/*
 * Once rows have gone out, a server appends its exception to them.  A row may look like one too,
 * so the last is taken.
 */
static struct str
last_exception(struct str body)
{
	struct str found = STR_NONE, before, rest = body;

	while (str_cut(rest, "Code: ", &before, &rest))
		found = str_slice(body, body.len - rest.len - strlen("Code: "), body.len);
	return found;
}

static struct clickhouse_reply
unanswered(struct arena *arena, const struct http_response *response)
{
	const char *cause = arena_printf(arena, "no answer from ClickHouse: %s", response->cause);

	if (response->outcome == HTTP_INTERRUPTED)
		return failure(ERROR_INTERRUPTED, true, response->cause);
	if (response->outcome == HTTP_UNREACHED)
		return failure(ERROR_UNREACHABLE, false, cause);
	return failure(
	    response->is_too_large ? ERROR_TOO_LARGE : ERROR_CONNECTION_LOST, true, cause);
}

/* A gateway's page might quote the request, so it stays out of the log. */
static struct clickhouse_reply
from_gateway(struct arena *arena, int status)
{
	enum error_code code = status >= 500 ? ERROR_UNREACHABLE : ERROR_UNSUPPORTED;

	if (status == 401 || status == 403)
		code = ERROR_SIGN_IN;
	if (status == 429)
		code = ERROR_BUSY;
	return failure(
	    code, status >= 500, arena_printf(arena, "ClickHouse answered HTTP %d", status));
}

struct clickhouse_reply
clickhouse_reply_read(struct arena *arena, const struct http_response *response)
{
	struct clickhouse_reply reply = { .error.code = ERROR_NONE };
	const char *unreadable = NULL;
	const struct json *page;

	if (response->outcome != HTTP_ANSWERED)
		return unanswered(arena, response);
	page = json_read_but_rows(arena, response->body, 1, &reply.rows, &unreadable);
	reply.columns = json_get(page, "meta");
	if (response->status == 200 && json_get(page, "exception") == NULL &&
	    json_is(json_get(page, "data"), JSON_ARRAY))
		return reply;
	if (unreadable == json_too_many_values)
		return failure(ERROR_TOO_LARGE, false,
		    arena_printf(arena, "in ClickHouse's result, %s", unreadable));
	if (read_exception(arena, json_get_str(page, "exception"), &reply) ||
	    read_exception(arena, response->body, &reply) ||
	    read_exception(arena, last_exception(response->body), &reply))
		return reply;
	if (response->status != 200)
		return from_gateway(arena, response->status);
	return failure(ERROR_UNSUPPORTED, true, "the answer is not a whole result of ClickHouse's");
}
