#include <string.h>

#include "base/json_diff.h"
#include "base/json_merge.h"
#include "service/changes.h"
#include "superset/write/record.h"

#define ITEMS_MAX 50
#define VALUE_MAX_BYTES 1000
#define CUT_VALUE_BYTES 200

static const char *const json_fields[] = { "params", "position_json", "json_metadata", NULL };

/* They follow from a chart's params. */
static const char *const derived_fields[] = { "query_context", "viz_type", "datasource_id", NULL };

/* A component's `parents' follow from the `children' of the others. */
static const struct json *
without_parents(struct arena *arena, const struct json *layout)
{
	struct json *bare = json_new_object(arena);

	JSON_FOREACH (component, layout) {
		struct json *copy = NULL;

		if (json_get(component->value, "parents") != NULL)
			json_remove(copy = json_copy(arena, component->value), "parents");
		json_add(bare, component->key, copy != NULL ? copy : component->value);
	}
	return bare;
}

/* A chart's columns decide its type and dataset, whatever its params say. */
static const struct json *
with_columns(struct json *params, const struct json *image)
{
	int64_t dataset_id;

	json_remove(params, "slice_id");
	json_remove(params, "viz_type");
	json_remove(params, "datasource");
	json_put_given(params, "viz_type", json_get(image, "viz_type"));
	if (json_to_int(json_get(image, "datasource_id"), &dataset_id))
		dataset_put_in_form(params, dataset_id);
	return params;
}

/* A column's JSON.  An empty one is {}, and one that is unreadable stays text. */
static const struct json *
parse_column(struct arena *arena, const struct json *image, struct str name)
{
	const struct json *text = json_find(image, name);
	struct json *parsed = str_trim(json_str(text), STR_BLANKS).len > 0 ?
	    json_read_object(arena, json_str(text)) :
	    json_new_object(arena);

	if (parsed == NULL)
		return text;
	if (str_is(name, "params"))
		return with_columns(parsed, image);
	return str_is(name, "position_json") ? without_parents(arena, parsed) : parsed;
}

static const struct json *
shown_value(struct arena *arena, const struct json *value, bool hides_details)
{
	struct str text;

	if (hides_details && !json_is_scalar(value))
		return json_string(arena, STR(CHANGE_NOT_SHOWN));
	if (json_excess(value, VALUE_MAX_BYTES) == 0)
		return value;
	text = json_plain_text(arena, value);
	return json_string(arena,
	    str_printf(arena, "%.*s... (%zu bytes)",
		STR_ARG(str_first_bytes(text, CUT_VALUE_BYTES)), text.len));
}

/* A restricted user may not see datasets, columns or SQL, which settings and filters name. */
static void
push_field(const struct call *call, struct arena *arena, struct json *changes,
    const struct history_entry *entry, struct str name)
{
	const struct json *before = json_find(entry->before, name),
			  *after = json_find(entry->after, name);
	struct json *found = json_new_array(arena);
	bool is_params = str_is(name, "params");
	bool hides = user_is_restricted(call->user) && (is_params || str_is(name, "json_metadata"));

	if (str_index(name, derived_fields) >= 0 || (hides && is_params))
		return;
	if (str_index(name, json_fields) >= 0) {
		before = parse_column(arena, entry->before, name);
		after = parse_column(arena, entry->after, name);
		if (hides && !(json_is(before, JSON_OBJECT) && json_is(after, JSON_OBJECT)))
			return;
	}
	json_diff(found, name.ptr, before, after, is_params || hides ? 1 : JSON_MAX_DEPTH);
	JSON_FOREACH (item, found)
		json_push_change(changes, json_get_cstr(item->value, "path"),
		    shown_value(arena, json_get(item->value, "old"), hides),
		    shown_value(arena, json_get(item->value, "new"), hides));
}

static void
push_whole(const struct call *call, struct json *changes, const struct history_entry *entry)
{
	struct json *object = json_new_object(call->arena);
	bool is_new = entry->before == NULL;

	if (!is_new || !call->attempt.is_dry_run)
		json_put_int(object, "id", entry->object_id);
	json_put_str(object, "name", entry->object_name);
	json_push_change(changes, arena_cstr(call->arena, entry->kind), is_new ? NULL : object,
	    is_new ? object : NULL);
}

static void
push_fields(
    const struct call *call, struct json *changes, const struct history_entry *entry, bool of_json)
{
	/* A column may be megabytes, of which little is shown, and a list has many entries. */
	struct arena *scratch = arena_child(call->arena);

	JSON_FOREACH (field, entry->after) {
		struct json *found;

		if ((str_index(field->key, json_fields) >= 0) != of_json)
			continue;
		push_field(call, scratch, found = json_new_array(scratch), entry, field->key);
		json_append(changes, json_compacted(call->arena, scratch, found));
		json_free_in_parts(scratch);
		arena_clear(scratch);
	}
}

void
changes_push(const struct call *call, struct json *changes, const struct history_entry *entry)
{
	if (entry->before == NULL || entry->after == NULL) {
		push_whole(call, changes, entry);
		return;
	}

	/* Plain values come first, since the list may be cut. */
	push_fields(call, changes, entry, false);
	push_fields(call, changes, entry, true);
}

bool
changes_are_reported(const struct tool *tool)
{
	const struct arg *arg = tool->args;

	if (arg != NULL && !tool->is_unwrapped)
		arg = arg->fields;
	for (; arg != NULL && arg->name != NULL; arg++)
		if (strcmp(arg->name, "dry_run") == 0)
			return true;
	return false;
}

const struct json *
changes_add_to_reply(const struct call *call, const struct json *body)
{
	const struct change_record *record = call->attempt.record;
	struct json *result = json_copy(call->arena, body), *changes = json_new_array(call->arena);

	for (size_t i = 0; record != NULL && i < record->saved.count; i++)
		changes_push(call, changes, &record->saved.items[i]);
	if (json_count(changes) > ITEMS_MAX) {
		json_put_int(result, "changes_omitted", (int64_t)json_count(changes) - ITEMS_MAX);
		json_truncate(changes, ITEMS_MAX);
	}

	/* A preview saves nothing, and lists its own. */
	if (record != NULL || json_get(body, "changes") == NULL)
		json_put(result, "changes", changes);
	json_put_cstr(result, "change_id", record != NULL && record->is_kept ? record->id : NULL);
	json_put_bool(result, "dry_run", call->attempt.is_dry_run);
	return result;
}
