#include "service/lists.h"

static const char *
check_filter(struct arena *arena, const struct json *filter)
{
	return lists_check_filter(arena, &model_tag, filter);
}

/* clang-format off */

static const struct arg request_fields[] = {
	LISTS_COMMON_FIELDS(check_filter, "Part of the name.", "name", "type"),
	CALL_COMPACT_ARG,
	CALL_CACHE_ARGS,
	{ NULL },
};

/* clang-format on */

const struct tool tool_list_tags = {
	.name = "list_tags",
	.title = "List tags",
	.description =
	    "The names and IDs of tags, 10 to a page. update_dashboard takes those of type custom.",
	.args = IN_REQUEST(ARG_NULLABLE, request_fields, .check_members = lists_check_search),
	.method = "read",
	.class_name = "Tag",
	.oversize_advice = "Send a smaller page_size.",
	.is_unlisted = true,
	.is_usable = lists_are_usable,
	.model = &model_tag,
	.run = lists_run,
};
