#include "service/lists.h"
#include "service/sql/databases.h"

static const char *
check_filter(struct arena *arena, const struct json *filter)
{
	return lists_check_filter(arena, &model_database, filter);
}

/* clang-format off */

static const struct arg request_fields[] = {
	LISTS_COMMON_FIELDS(check_filter, "Part of the name.", "database_name",
	    "expose_in_sqllab", "allow_file_upload", "created_by_fk", "changed_by_fk"),
	CALL_COMPACT_ARG,
	CALL_CACHE_ARGS,
	{ NULL },
};

/* clang-format on */

static struct reply
run(struct call *call, const struct json *request)
{
	struct reply refusal;

	return databases_check(call, &refusal) ? lists_run(call, request) : refusal;
}

static bool
is_usable(const struct call *call)
{
	return lists_are_usable(call) && databases_are_shown(call);
}

const struct tool tool_list_databases = {
	.name = "list_databases",
	.title = "List databases",
	.description = "Find databases and their engines, 10 to a page.",
	.args = IN_REQUEST(ARG_NULLABLE, request_fields, .check_members = lists_check_search),
	.method = "read",
	.class_name = "Database",
	.oversize_advice = "Send a smaller page_size.",
	.is_usable = is_usable,
	.model = &model_database,
	.run = run,
};
