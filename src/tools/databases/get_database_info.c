#include "service/lists.h"
#include "service/sql/databases.h"

/* clang-format off */

static const struct arg request_fields[] = {
	{ "identifier", ARG_IDENTIFIER, ARG_REQUIRED | ARG_STRICT, .aliases = WORDS("id", "database_id"),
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
	const struct visible_database *database;
	const struct json *names, *found;
	struct reply refusal;

	if (!databases_check(call, &refusal) ||
	    (names = lists_select(call, &model_database, request, FIELD_SHOWN, &refusal)) == NULL ||
	    (database = databases_find(call, request, "identifier", &refusal)) == NULL)
		return refusal;
	found = lists_read(call, &model_database,
	    JSON_ARRAY_OF(call->arena, json_int(call->arena, database->stored.id)), names);
	if (found == NULL)
		return reply_metadata_failure(call);
	if (json_count(found) == 0)
		return reply_typed_error(call, "not_found", "The database has just been deleted.");
	return reply_ok(json_at(found, 0));
}

const struct tool tool_get_database_info = {
	.name = "get_database_info",
	.title = "Describe a database",
	.description = "A database's engine, and what Superset allows in it.",
	.args = IN_REQUEST(ARG_REQUIRED, request_fields),
	.method = "read",
	.class_name = "Database",
	.is_unlisted = true,
	.is_usable = databases_are_shown,
	.run = run,
};
