#include "service/lists.h"
#include "service/sql/saved_queries.h"

static const char *
check_filter(struct arena *arena, const struct json *filter)
{
	return lists_check_filter(arena, &model_saved_query, filter);
}

/* clang-format off */

static const struct arg request_fields[] = {
	LISTS_COMMON_FIELDS(check_filter, "Part of the label, description or SQL.",
	    "label", "db_id", "schema", "catalog"),
	CALL_COMPACT_ARG,
	CALL_CACHE_ARGS,
	{ NULL },
};

/* clang-format on */

static struct reply
run(struct call *call, const struct json *request)
{
	struct reply refusal = saved_queries_check(call);

	return refusal.is_error ? refusal : lists_run(call, request);
}

const struct tool tool_list_saved_queries = {
	.name = "list_saved_queries",
	.title = "List saved queries",
	.description = "The queries that this user has saved in SQL Lab, 10 to a page.",
	.args = IN_REQUEST(ARG_NULLABLE, request_fields, .check_members = lists_check_search),
	.method = "read",
	.class_name = "SavedQuery",
	.oversize_advice = "Name fewer fields in select_columns.",
	.is_unlisted = true,
	.is_usable = lists_are_usable,
	.model = &model_saved_query,
	.run = run,
};
