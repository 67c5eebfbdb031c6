#include <string.h>

#include "service/changes.h"
#include "service/undo/sight.h"

#define DEFAULT_PAGE_SIZE 10
#define MAX_PAGE_SIZE 50
#define MAX_PAGE 100000

static const char *
check_object(struct arena *arena UNUSED, const struct json *request)
{
	return (json_given(request, "object_type") == NULL) !=
		(json_given(request, "identifier") == NULL) ?
	    "send both object_type and identifier, or neither" :
	    NULL;
}

/* clang-format off */

static const struct arg request_fields[] = {
	{ "object_type", ARG_STRING, ARG_NULLABLE, .choices = WORDS("dashboard", "chart", "dataset") },
	{ "identifier", ARG_IDENTIFIER, ARG_NULLABLE | ARG_SUBJECT | ARG_STRICT, .description = "ID, UUID or slug." },
	{ "page", ARG_INTEGER, ARG_RANGE(1, MAX_PAGE) },
	{ "page_size", ARG_INTEGER, ARG_RANGE(1, MAX_PAGE_SIZE) },
	{ NULL },
};

/* clang-format on */

/* Whether a value at this path may name data: a dataset, a column, SQL, or a value in a row. */
static bool
may_name_data(struct str path, const struct json *value)
{
	static const char *const harmless[] = { "name", "title", "description", "scope",
		"chartsInScope", "tabsInScope", "cascadeParentIds" };
	struct str head, rest;

	if (json_is_nothing_or(value, JSON_BOOL))
		return false;
	if (str_is(path, "sql") || str_ends(path, "].expression"))
		return true;
	if (str_starts(path, "metrics[") || str_starts(path, "columns["))
		return str_ends(path, "]");
	if (str_starts(path, "params"))
		return !json_is(value, JSON_NUMBER);
	if (!str_starts(path, "json_metadata"))
		return false;
	if (str_cut(path, "].", &head, &rest))
		for (size_t i = 0; i < nitems(harmless); i++)
			if (str_starts(rest, harmless[i]))
				return false;
	return !json_is(value, JSON_NUMBER) || memchr(path.ptr, '[', path.len) != NULL;
}

/* Another editor may read other data, and may have used it before this caller became one. */
static const struct json *
changes_of(struct call *call, const struct history_entry *entry)
{
	static const char *const sides[] = { "old", "new" };
	struct json *changes = json_new_array(call->arena);

	changes_push(call, changes, entry);
	if (call->user->is_admin || sight_is_author(call, entry))
		return changes;
	JSON_FOREACH (change, changes) {
		struct json *shown = json_copy(call->arena, change->value);

		for (size_t i = 0; i < nitems(sides); i++)
			if (may_name_data(json_get_str(shown, "path"), json_get(shown, sides[i])))
				json_put_cstr(shown, sides[i], CHANGE_NOT_SHOWN);
		json_set_at(changes, change->index, shown);
	}
	return changes;
}

static void
describe(struct call *call, struct json *item, const struct history_entry *entry, bool is_edited)
{
	json_put_str(item, "change_id", entry->change_id);
	json_put_str(item, "made_at", entry->made_at);
	json_put_str(item, "tool", entry->tool);
	json_put_int(item, "user_id", entry->user_id);
	json_put_bool(item, "is_mine", sight_is_author(call, entry));
	json_put_str(item, "object_type", entry->kind);
	json_put_int(item, "object_id", entry->object_id);
	json_put_str(item, "object_name", entry->object_name);
	json_put_str(item, "undoes", entry->undoes);
	json_put_str(item, "undone_by", entry->undone_by);
	json_put(item, "changes", is_edited ? changes_of(call, entry) : NULL);
}

static struct reply
run(struct call *call, const struct json *request)
{
	struct metadata *m = call->metadata;
	struct str kind = json_get_str(request, "object_type");
	int64_t page = json_int_or(json_get(request, "page"), 1);
	int64_t size = json_int_or(json_get(request, "page_size"), DEFAULT_PAGE_SIZE);
	struct reply refusal = sight_check(call);
	struct json *result = json_new_object(call->arena), *items;
	struct edited_object object = { 0 };
	struct history history;

	if (refusal.is_error)
		return refusal;
	if (kind.len > 0) {
		object = sight_find(call, kind, args_text(request, "identifier"));
		if (object.id == 0 && m->error.code == ERROR_NONE)
			return reply_typed_error(call, "not_found",
			    "The %.*s was not found among those that this user edits.",
			    STR_ARG(kind));
		call_note(call, kind.ptr, object.id);
		history = history_of_object(
		    m, kind.ptr, object.id, object.uuid, (page - 1) * size, size + 1);
	} else {
		history = history_of_user(m, (page - 1) * size, size + 1);
	}
	items = json_put_array(result, "history");
	for (size_t i = 0; i < history.count && i < (size_t)size; i++) {
		const struct history_entry *entry = &history.items[i];
		const char *class_name = sight_class_of(entry->kind);
		bool is_edited = object.uuid.len > 0 || sight_covers(call, entry);

		if (is_edited ||
		    (class_name != NULL && sight_is_author(call, entry) &&
			identity_may(&call->identity, class_name, "read")))
			describe(call, json_push_object(items), entry, is_edited);
	}
	json_put_int(result, "page", page);
	json_put_bool(result, "has_next", history.count > (size_t)size);
	return m->error.code == ERROR_NONE ? reply_ok(result) : reply_metadata_failure(call);
}

const struct tool tool_list_changes = {
	.name = "list_changes",
	.title = "List changes",
	.description = "What was saved through this server in the last 30 days, newest first: to an"
		       " object that you edit, even a deleted one, or without one, by you.",
	.args = (const struct arg[]){ { "request", ARG_OBJECT, .fields = request_fields,
					  .check_members = check_object },
	    { NULL } },
	.is_usable = sight_is_usable,
	.subject_arg = "object_type",
	.is_unlisted = true,
	.run = run,
};
