#include "service/lists.h"

static const char *
check_filter(struct arena *arena, const struct json *filter)
{
	return lists_check_filter(arena, &model_role, filter);
}

/* clang-format off */

static const struct arg request_fields[] = {
	LISTS_COMMON_FIELDS(check_filter, "Part of the name.", "name"),
	CALL_COMPACT_ARG,
	CALL_CACHE_ARGS,
	{ NULL },
};

/* clang-format on */

const struct tool tool_list_roles = {
	.name = "list_roles",
	.title = "List roles",
	.description = "The names and IDs of roles, 10 to a page, for manage_dashboard_roles.",
	.args = IN_REQUEST(ARG_NULLABLE, request_fields, .check_members = lists_check_search),

	/* Superset shows the names of roles in the form that edits a dashboard. */
	.method = "write",
	.class_name = "Dashboard",
	.oversize_advice = "Send a smaller page_size.",
	.is_unlisted = true,
	.is_usable = lists_are_usable,
	.model = &model_role,
	.run = lists_run,
};
