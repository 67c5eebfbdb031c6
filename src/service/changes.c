#include <string.h>

#include "base/json_diff.h"
#include "base/json_merge.h"
#include "dashboard/layout_walk.h"
#include "dashboard/reversal.h"
#include "service/changes.h"
#include "superset/model/controls.h"
#include "superset/write/dataset.h"
#include "superset/write/record.h"

#define ITEMS_MAX 50
#define VALUE_MAX_BYTES 1000
#define CUT_VALUE_BYTES 200

static const char *const json_fields[] = { "params", "position_json", "json_metadata", NULL };

/* They follow from a chart's params. */
static const char *const derived_fields[] = { "query_context", "viz_type", "datasource_id", NULL };

static const char *const control_lists[] = { CONTROL_LISTS, NULL };

/* The page derives these lists from a `scope' beside them, at most `depth' levels down. */
static const struct json *
without_scope_lists(struct arena *arena, const struct json *value, int depth)
{
	struct json *bare;

	if (depth < 0 || json_count(value) == 0)
		return value;
	bare = json_is(value, JSON_ARRAY) ? json_new_array(arena) : json_new_object(arena);
	JSON_FOREACH (member, value)
		if (!str_is(member->key, "chartsInScope") && !str_is(member->key, "tabsInScope"))
			json_add(bare, member->key,
			    without_scope_lists(arena, member->value, depth - 1));
	return bare;
}

static const struct json *
bare_settings(struct json *settings)
{
	static const struct {
		const char *key;
		int depth;
	} owners[] = { { FILTERS, 1 }, { CUSTOMIZATIONS, 1 }, { "global_chart_configuration", 0 },
		{ "chart_configuration", 2 } };

	for (size_t i = 0; i < nitems(owners); i++)
		json_put_given(settings, owners[i].key,
		    without_scope_lists(
			json_arena(settings), json_get(settings, owners[i].key), owners[i].depth));
	return settings;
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
	return str_is(name, "position_json") ? reversal_bare_layout(arena, parsed) :
					       bare_settings(parsed);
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

/* The parts of a control that name no dataset, column, metric or SQL. */
static const struct json *
readable_control(struct arena *arena, const struct json *control)
{
	struct json *out = json_new_object(arena), *switches = json_new_object(arena);
	const struct json *value =
	    json_get(json_get(json_get(control, "defaultDataMask"), "filterState"), "value");

	JSON_FOREACH (member, control)
		if (str_index(member->key,
			WORDS("id", "type", "filterType", "name", "title", "description", "scope",
			    "cascadeParentIds")) >= 0)
			json_add(out, member->key, member->value);
	JSON_FOREACH (member, json_get(control, "controlValues"))
		if (member->key.ptr != NULL && json_is(member->value, JSON_BOOL))
			json_add(switches, member->key, member->value);
	json_put(out, "controlValues", switches);
	if (!json_is_nothing(value) &&
	    str_index(json_get_str(control, "filterType"),
		WORDS("filter_select", "filter_range", "filter_time", "filter_timegrain")) >= 0)
		json_put(json_put_object(json_put_object(out, "defaultDataMask"), "filterState"),
		    "value", value);
	return out;
}

static const struct json *
readable_controls(struct arena *arena, const struct json *controls)
{
	struct json *list = json_new_array(arena);

	JSON_FOREACH (control, controls)
		json_push(list, readable_control(arena, control->value));
	return list;
}

static void
push_found(struct json *changes, const struct json *found, bool hides_details)
{
	struct arena *arena = json_arena(changes);

	JSON_FOREACH (item, found)
		json_push_change(changes, json_get_cstr(item->value, "path"),
		    shown_value(arena, json_get(item->value, "old"), hides_details),
		    shown_value(arena, json_get(item->value, "new"), hides_details));
}

/* For a restricted user: the readable parts, and only the names of the others that changed. */
static void
push_controls(
    struct json *changes, const char *path, const struct json *before, const struct json *after)
{
	struct arena *arena = json_arena(changes);
	const struct json *old_by_id = controls_by_id(arena, before);
	const struct json *hidden = json_string(arena, STR(CHANGE_NOT_SHOWN));
	struct json *found = json_new_array(arena);

	json_diff(found, path, readable_controls(arena, before), readable_controls(arena, after),
	    JSON_MAX_DEPTH);
	push_found(changes, found, false);
	JSON_FOREACH (control, controls_by_id(arena, after)) {
		const struct json *old = json_find(old_by_id, control->key), *was, *is;

		if (old == NULL)
			continue;
		was = readable_control(arena, old);
		is = readable_control(arena, control->value);
		json_diff(found = json_new_array(arena), "", old, control->value, 1);
		JSON_FOREACH (item, found) {
			const char *key = json_get_cstr(item->value, "path");

			if (json_equal(arena, json_get(was, key), json_get(is, key)))
				json_push_change(changes,
				    arena_printf(
					arena, "%s[%.*s].%s", path, STR_ARG(control->key), key),
				    hidden, hidden);
		}
	}
}

static void
push_restricted_settings(struct json *changes, const struct json *before, const struct json *after)
{
	struct arena *arena = json_arena(changes);
	struct json *old = json_copy(arena, before), *new = json_copy(arena, after);
	struct json *found = json_new_array(arena);

	for (const char *const *key = control_lists; *key != NULL; key++) {
		if (!json_is_nothing_or(json_get(before, *key), JSON_ARRAY) ||
		    !json_is_nothing_or(json_get(after, *key), JSON_ARRAY))
			continue;
		push_controls(changes, arena_printf(arena, "json_metadata.%s", *key),
		    json_get(before, *key), json_get(after, *key));
		json_remove(old, *key);
		json_remove(new, *key);
	}
	json_diff(found, "json_metadata", old, new, 1);
	push_found(changes, found, true);
}

const char *
changes_path(struct arena *arena, struct str key, const struct json *value)
{
	const struct dataset_part_kind *kind = dataset_part_kind_of(key);

	if (kind == NULL)
		return arena_cstr(arena, key);
	return arena_printf(
	    arena, "%s[%.*s]", kind->list_name, STR_ARG(json_get_str(value, kind->name_field)));
}

static const struct json *
bare_part(struct arena *arena, const struct json *part)
{
	struct json *bare = json_new_object(arena);

	JSON_FOREACH (member, part)
		if (!json_is_nothing(member->value) && !str_is(member->key, "uuid"))
			json_add(bare, member->key, member->value);
	return json_is_nothing(part) ? NULL : bare;
}

static void
push_part(struct json *changes, struct str key, const struct json *before, const struct json *after)
{
	struct arena *arena = json_arena(changes);
	struct json *found = json_new_array(arena);

	json_diff(found, changes_path(arena, key, json_is_nothing(after) ? before : after),
	    bare_part(arena, before), bare_part(arena, after), 1);
	push_found(changes, found, false);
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
	if (dataset_part_kind_of(name) != NULL) {
		push_part(changes, name, before, after);
		return;
	}
	if (str_index(name, json_fields) >= 0) {
		before = parse_column(arena, entry->before, name);
		after = parse_column(arena, entry->after, name);
	}
	if (!hides) {
		json_diff(found, name.ptr, before, after, is_params ? 1 : JSON_MAX_DEPTH);
		push_found(changes, found, false);
	} else if (json_is(before, JSON_OBJECT) && json_is(after, JSON_OBJECT)) {
		push_restricted_settings(changes, before, after);
	}
}

static void
push_name(struct json *list, struct str name)
{
	json_push_str(list, str_first_bytes(name, CUT_VALUE_BYTES));
}

/* The names of a dashboard's tabs, charts and filters.  A tab has its own charts. */
static void
put_outline(struct json *object, const struct json *image)
{
	struct arena *arena = json_arena(object);
	struct json *tabs = json_put_array(object, "tabs");
	struct json *charts = json_put_array(object, "charts");
	struct json *filters = json_put_array(object, "filters"), *by_tab = json_new_object(arena);
	struct json **lists = NULL;
	size_t count = 0;

	LAYOUT_FOREACH (place, arena, parse_column(arena, image, STR("position_json"))) {
		if (layout_is_a(place->component, "TAB")) {
			struct json *tab = json_push_object(tabs);

			json_put_str(tab, "name",
			    str_first_bytes(layout_tab_name(place->component), CUT_VALUE_BYTES));
			json_set(by_tab, place->id, json_int(arena, (int64_t)count));
			*ARENA_PUSH(arena, lists, count) = json_put_array(tab, "charts");
		} else if (layout_is_a(place->component, "CHART")) {
			push_name(place->tab != NULL && lists != NULL ?
				lists[json_int_or(json_find(by_tab, place->tab->id), 0)] :
				charts,
			    layout_chart_name(place->component));
		}
	}
	JSON_FOREACH (filter, json_get(parse_column(arena, image, STR("json_metadata")), FILTERS))
		if (!json_has_text(filter->value, "type", "DIVIDER"))
			push_name(filters, json_get_str(filter->value, "name"));
}

static void
push_whole(const struct call *call, struct json *changes, const struct history_entry *entry)
{
	struct json *object = json_new_object(call->arena);
	bool is_new = entry->before == NULL;

	if (!is_new || !call->attempt.is_dry_run)
		json_put_int(object, "id", entry->object_id);
	json_put_str(object, "name", entry->object_name);
	if (is_new && call->attempt.is_dry_run && json_get(entry->after, "position_json") != NULL)
		put_outline(object, entry->after);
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
	return args_find(arg, "dry_run") != NULL;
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
