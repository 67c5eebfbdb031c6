#include "service/lists.h"
#include "service/sql/saved_queries.h"
#include "superset/model/saved_queries.h"

/* clang-format off */

static const struct arg request_fields[] = {
	{ "identifier", ARG_IDENTIFIER, ARG_REQUIRED | ARG_STRICT, .aliases = WORDS("id"),
	  .description = "ID or UUID." },
	LISTS_SELECT_ARG,
	CALL_COMPACT_ARG,
	CALL_CACHE_ARGS,
	{ NULL },
};

/* clang-format on */

static struct reply
run(struct call *call, const struct json *request)
{
	struct reply refusal = saved_queries_check(call);
	const struct json *names, *found;
	int64_t id;

	if (refusal.is_error ||
	    (names = lists_select(call, &model_saved_query, request, FIELD_DETAIL, &refusal)) ==
		NULL)
		return refusal;
	id = saved_queries_find_id(call->metadata, args_text(request, "identifier"));
	if (id == 0 && call->metadata->error.code == ERROR_NONE)
		return reply_typed_error(call, "not_found",
		    "The saved query was not found. Send an ID from list_saved_queries.");
	found = lists_read(
	    call, &model_saved_query, JSON_ARRAY_OF(call->arena, json_int(call->arena, id)), names);
	return found != NULL ? reply_ok(json_at(found, 0)) : reply_metadata_failure(call);
}

const struct tool tool_get_saved_query_info = {
	.name = "get_saved_query_info",
	.title = "Describe a saved query",
	.description = "The SQL, database and link of a query that this user has saved in SQL Lab.",
	.args = IN_REQUEST(ARG_REQUIRED, request_fields),
	.method = "read",
	.class_name = "SavedQuery",
	/* SQL that was cut short might still run, and mean something else. */
	.oversize_advice = "Leave `sql` out of select_columns, and have the user open its `url`.",
	.is_unlisted = true,
	.is_usable = lists_are_usable,
	.run = run,
};
