#include "service/lists.h"

#define DEFAULT_PAGE_SIZE 10

static const char *
check_request(struct arena *arena UNUSED, const struct json *request)
{
	struct str query = str_trim(json_get_str(request, "query"), STR_BLANKS);

	return query.len == 0 || str_has_nul(query) ?
	    "send a query that is not blank, and has no NUL character" :
	    NULL;
}

/* clang-format off */

static const struct arg request_fields[] = {
	{ "query", ARG_STRING, ARG_REQUIRED | ARG_UP_TO(200) },
	{ "page_size", ARG_INTEGER, ARG_RANGE(1, LISTS_MAX_PAGE_SIZE) },
	CALL_COMPACT_ARG,
	{ NULL },
};

/* clang-format on */

/* A filter that leaves out the accounts of EXCLUDE_USERS_FROM_LISTS. */
static const struct json *
without_hidden(struct arena *arena, const char *const *hidden)
{
	struct json *filters = json_new_array(arena), *filter;

	if (hidden == NULL)
		return filters;
	filter = json_push_object(filters);
	json_put_cstr(filter, "col", "username");
	json_put_cstr(filter, "opr", "nin");
	json_put(filter, "value", json_words(arena, hidden));
	return filters;
}

static struct reply
run(struct call *call, const struct json *request)
{
	const struct catalog_search search = {
		.model = &model_user,
		.filters = without_hidden(call->arena, call->user->options->hidden_users),
		.text = str_trim(json_get_str(request, "query"), STR_BLANKS),
		.order = model_find(&model_user, STR("username"), FIELD_SORTS),
		.limit = json_int_or(json_get(request, "page_size"), DEFAULT_PAGE_SIZE),
	};
	struct json *out = json_new_object(call->arena);
	struct catalog_page page;
	const struct json *users;

	if (!lists_are_usable(call))
		return lists_undecidable(call);
	if (!catalog_find(call->metadata, &search, &page) ||
	    (users = lists_read(call, &model_user, page.ids,
		 model_names(call->arena, &model_user, call->user, FIELD_BRIEF))) == NULL)
		return reply_metadata_failure(call);
	json_put(out, "users", users);
	json_put_int(out, "count", (int64_t)json_count(users));
	json_put_bool(out, "truncated", page.total > search.limit);
	return reply_ok(out);
}

const struct tool tool_find_users = {
	.name = "find_users",
	.title = "Find users",
	.description = "The IDs of active users, by part of a name, username or email address.",
	.args = IN_REQUEST(ARG_REQUIRED, request_fields, .check_members = check_request),

	/* Superset offers people as owners.  Its later releases do so only to those who may write.
	 */
	.method = "write",
	.class_name = "Dashboard",
	.oversize_advice = "Send a smaller page_size.",
	.is_usable = lists_are_usable,
	.is_unlisted = true,
	.run = run,
};
