#include <stdlib.h>

#include "base/yield.h"
#include "dashboard/layout.h"
#include "schema/display_text.h"
#include "schema/suggest.h"
#include "service/dashboard/filter_item.h"
#include "service/dashboard/filter_items.h"
#include "service/dashboard/filters.h"

#define VALUES_MAX 1000
#define NAME_CHARACTERS 60 /* of a name in an error */

static const char *
check_against(struct arena *arena, const struct arg *fields, const struct json *item)
{
	const char *errors = NULL;

	return args_validate(arena, fields, item, &errors) != NULL ? NULL : errors;
}

/* clang-format off */

static const struct arg scalar = { .type = ARG_SCALAR };
static const struct arg id_or_name = { NULL, ARG_STRING, ARG_RANGE(1, 500) };

static const struct arg pre_filter_fields[] = {
	{ "column", .type = ARG_STRING },
	{ "op", .type = ARG_STRING },
	{ "value", ARG_SCALAR, .item = &scalar },
	{ "sql", ARG_STRING, .check_text = display_text_check_verbatim },
	{ "clause", ARG_STRING, ARG_UNLISTED, .choices = WORDS("WHERE", "HAVING") },
	{ NULL },
};

static const char *
check_pre_filter(struct arena *arena, const struct json *item)
{
	return check_against(arena, pre_filter_fields, item);
}

#define SWITCH(key) { key, ARG_BOOLEAN, .flags = ARG_NULLABLE }

#define SETTINGS \
	{ "description", ARG_STRING, ARG_NULLABLE, .check_text = display_text_check_verbatim }, \
	{ "dataset_id", ARG_INTEGER, .flags = ARG_NULLABLE | ARG_DATASET | ARG_OR_URL | ARG_STRICT }, \
	{ "column", ARG_STRING, ARG_NULLABLE, .description = "Select and range." }, \
	SWITCH("multi_select"), \
	SWITCH("default_to_first_item"), \
	{ "enable_empty_filter", ARG_BOOLEAN, ARG_NULLABLE, .description = "A value is required." }, \
	SWITCH("search_all_options"), \
	SWITCH("inverse_selection"), \
	SWITCH("sort_ascending"), \
	{ "sort_metric", ARG_STRING, .flags = ARG_NULLABLE }, \
	{ "default_value", ARG_LIST, ARG_NULLABLE | ARG_UP_TO(VALUES_MAX), .item = &scalar, \
	  .description = "Offered values, [low, high], [grain] or [column]." }, \
	{ "default_time_range", ARG_STRING, .flags = ARG_NULLABLE }, \
	{ "parents", ARG_LIST, ARG_NULLABLE | ARG_UP_TO(FILTER_ITEMS_MAX), .item = &id_or_name, \
	  .description = "IDs or names of all the filters that narrow it." }, \
	{ "pre_filters", ARG_LIST, ARG_NULLABLE | ARG_UP_TO(100), \
	  .item = &(const struct arg){ .type = ARG_OBJECT, .check_members = check_pre_filter }, \
	  .description = "{column, op, value} or {sql}." }, \
	{ "pre_filter_time_range", ARG_STRING, .flags = ARG_NULLABLE }, \
	{ "time_column", ARG_STRING, ARG_NULLABLE, .description = "For that, or a time parent." }, \
	{ "scope_tabs", ARG_LIST, ARG_NULLABLE | ARG_UP_TO(FILTER_ITEMS_MAX), .item = &id_or_name }, \
	{ "scope_chart_ids", ARG_LIST, ARG_NULLABLE | ARG_UP_TO(LAYOUT_MAX_CHARTS), \
	  .item = &(const struct arg){ .type = ARG_IDENTIFIER, .flags = ARG_CHART | ARG_STRICT }, \
	  .description = "IDs or names." }

static const struct arg new_fields[] = {
	{ "filter_type", ARG_STRING, ARG_REQUIRED,
	  .choices = WORDS("filter_select", "filter_range", "filter_time", "filter_timegrain",
			   "filter_timecolumn", "divider") },
	{ "name", ARG_STRING, ARG_REQUIRED, .check_text = display_text_check_title },
	SETTINGS,
	{ NULL },
};

/* filter_type and targets may come back as they were read. */
static const struct arg change_fields[] = {
	{ "id", ARG_STRING, .flags = ARG_REQUIRED },
	{ "filter_type", ARG_STRING, .flags = ARG_NULLABLE },
	{ "targets", ARG_ANY, .flags = ARG_UNLISTED },
	{ "name", ARG_STRING, ARG_NULLABLE, .check_text = display_text_check_title },
	SETTINGS,
	{ NULL },
};

/* clang-format on */

static const char *
check_new(struct arena *arena, const struct json *item)
{
	return check_against(arena, new_fields, item);
}

static const char *
check_change(struct arena *arena, const struct json *item)
{
	return check_against(arena, change_fields, item);
}

const struct arg filter_item_new = { .type = ARG_OBJECT, .fields = new_fields };
const struct arg filter_item_brief = {
	.type = ARG_OBJECT, .check_members = check_new, .unlisted_fields = new_fields
};
const struct arg filter_item_change = {
	.type = ARG_OBJECT, .check_members = check_change, .unlisted_fields = change_fields
};

/* An item whose schema has no fields was checked, but is still spelled as it was sent. */
static const struct json *
cleaned(struct arena *arena, const struct arg *fields, const struct json *item)
{
	const char *errors;

	return args_validate(arena, fields, item, &errors);
}

static const struct json *
find(const struct json *list, struct str id)
{
	return json_is(list, JSON_ARRAY) ? json_item_with(list, "id", id) : NULL;
}

static struct str
name_of(const struct json *saved)
{
	return json_get_str(saved, json_has_text(saved, "type", "DIVIDER") ? "title" : "name");
}

static void
push_label(struct json *labels, const struct json *saved)
{
	json_push_str(labels,
	    str_printf(json_arena(labels), "%.*s [%.*s]",
		STR_ARG(str_first_characters(name_of(saved), NAME_CHARACTERS)),
		STR_ARG(json_get_str(saved, "id"))));
}

static bool
refuse_unknown(struct dashboard_edit *e, const struct json *saved, struct str typed)
{
	struct arena *arena = e->call->arena;
	struct json *all = json_new_array(arena), *near = json_new_array(arena);

	JSON_FOREACH (entry, saved) {
		const struct json *id = json_get(entry->value, "id");

		if (json_str(id).len == 0)
			continue;
		push_label(all, entry->value);
		if (suggest_nearest(arena, typed,
			JSON_ARRAY_OF(arena, id, json_string(arena, name_of(entry->value)))) !=
		    NULL)
			push_label(near, entry->value);
		yield_point();
	}
	return filters_refuse(e, typed,
	    arena_printf(arena,
		"no filter has this ID, and none or several have this name (%s: %s)",
		json_count(near) > 0 ? "nearest" : "available",
		suggest_list(arena, json_count(near) > 0 ? near : all)));
}

/* Only for finding by name, which dividers have too.  NULL if the IDs are bad. */
static const struct filter_graph *
graph_of_names(struct dashboard_edit *e, const struct json *filters)
{
	struct json *names = json_new_array(e->call->arena);

	JSON_FOREACH (entry, filters) {
		struct json *out = json_push_object(names);

		json_put(out, "id", json_get(entry->value, "id"));
		json_put_str(out, "name", name_of(entry->value));
	}
	return filters_graph(e, names);
}

/* Replace the names in a list of names, or of items with an `id', by IDs. */
static bool
take_names(struct dashboard_edit *e, const struct json **list, const struct json *saved)
{
	struct arena *arena = e->call->arena;
	const struct filter_graph *graph = NULL;
	struct json *out = json_copy(arena, *list), *copy;
	const char *error;

	JSON_FOREACH (entry, *list) {
		bool is_item = json_is(entry->value, JSON_OBJECT);
		struct str typed = json_str(is_item ? json_get(entry->value, "id") : entry->value);
		const struct filter_node *node;

		if (find(saved, typed) != NULL)
			continue;
		if ((graph == NULL && (graph = graph_of_names(e, saved)) == NULL) ||
		    (node = filter_graph_find_named(graph, typed, &error)) == NULL)
			return refuse_unknown(e, saved, typed);
		if (is_item) {
			json_put_str(copy = json_copy(arena, entry->value), "id", node->filter->id);
			json_set_at(out, entry->index, copy);
		} else {
			json_set_at(out, entry->index, json_string(arena, node->filter->id));
		}
		yield_point();
	}
	if (graph != NULL)
		*list = out;
	return true;
}

static bool
check_ids(struct dashboard_edit *e, struct filter_items *items, const struct json *saved)
{
	if (!take_names(e, &items->remove, saved) || !take_names(e, &items->update, saved) ||
	    !take_names(e, &items->reorder, saved))
		return false;
	JSON_FOREACH (item, items->update) {
		struct str id = json_get_str(item->value, "id");
		struct str label = filter_label(find(saved, id));

		if (find(items->update, id) != item->value)
			return filters_refuse(e, label, "it is updated twice");
		if (json_lists(items->remove, id))
			return filters_refuse(e, label, "it is both updated and removed");
	}
	return true;
}

static const struct json *
new_ids(struct arena *arena, const struct json *items, const struct json *saved)
{
	struct json *ids = json_new_array(arena);

	while (json_count(ids) < json_count(items)) {
		bool is_divider =
		    json_has_text(cleaned(arena, new_fields, json_at(items, json_count(ids))),
			"filter_type", "divider");
		struct str id = str_printf(
		    arena, "NATIVE_FILTER%s-%08x", is_divider ? "_DIVIDER" : "", arc4random());

		if (find(saved, id) == NULL && !json_lists(ids, id))
			json_push_str(ids, id);
	}
	return ids;
}

struct item_list {
	struct filter_item *items; /* the updates in saved order, then the new ones */
	size_t count;
	struct json *names; /* {id, name, type} of each filter that there will be */
};

static void
add_name(struct item_list *list, struct str id, const struct json *saved, const struct json *sent)
{
	struct json *out = json_push_object(list->names);
	struct str name = json_get_str(sent, "name");

	json_put_str(out, "id", id);
	json_put(out, "type", json_get(saved, "type"));
	if (json_has_text(sent, "filter_type", "divider"))
		json_put_cstr(out, "type", "DIVIDER");
	json_put_str(out, "name",
	    name.len > 0 ? display_text_clean(json_arena(out), name) : json_get_str(saved, "name"));
}

static struct item_list
collect(struct arena *arena, const struct filter_items *items, const struct json *saved)
{
	struct item_list list = { .names = json_new_array(arena) };

	JSON_FOREACH (entry, saved) {
		struct str id = json_get_str(entry->value, "id");
		const struct json *sent = find(items->update, id);

		if (id.len == 0 || json_lists(items->remove, id))
			continue;
		add_name(&list, id, entry->value, sent);
		if (sent != NULL && find(saved, id) == entry->value)
			*ARENA_PUSH(arena, list.items, list.count) = (struct filter_item){ .id = id,
				.saved = entry->value,
				.sent = cleaned(arena, change_fields, sent) };
	}
	JSON_FOREACH (item, items->add) {
		struct str id = json_str(json_at(items->added_ids, item->index));

		add_name(&list, id, NULL, item->value);
		*ARENA_PUSH(arena, list.items, list.count) = (struct filter_item){ .id = id,
			.sent = cleaned(arena, new_fields, item->value) };
	}
	return list;
}

static bool
refuse_item(const struct filter_item *item, const char *error)
{
	return filters_refuse(
	    item->edit, filter_label(item->saved != NULL ? item->saved : item->sent), error);
}

static bool
translate_all(struct dashboard_edit *e, const struct item_list *list, const struct json *layout,
    struct json *patches)
{
	const struct filter_graph *graph = filters_graph(e, list->names);
	const struct chart_index *charts = chart_index_new(e->call->arena, layout);
	const char *error;

	if (graph == NULL && list->count > 0)
		return edit_refuse(
		    e, "InvalidRequest", "Nothing was changed, since " FILTER_GRAPH_BAD_IDS ".");
	for (struct filter_item *item = list->items; json_count(patches) < list->count; item++) {
		item->edit = e;
		item->charts = charts;
		item->graph = graph;
		if ((error = filter_item_translate(item)) != NULL)
			return refuse_item(item, error);
		json_push(patches, item->patch);
	}
	return true;
}

static bool
check_all(struct dashboard_edit *e, const struct item_list *list, const struct json *all)
{
	const struct filter_graph *graph = filters_graph(e, all);
	const char *error;

	for (size_t i = 0; graph != NULL && i < list->count; i++) {
		const struct filter_node *node = filter_graph_find(graph, list->items[i].id);

		if (node != NULL && (error = filter_item_check(&list->items[i], node)) != NULL)
			return refuse_item(&list->items[i], error);
	}
	return true;
}

static void
warn_of_same_names(struct dashboard_edit *e, const struct item_list *list, const struct json *all)
{
	const struct filter_graph *graph = graph_of_names(e, all);
	const char *error;

	for (size_t i = 0; graph != NULL && i < list->count; i++) {
		struct str name = json_get_str(list->items[i].patch, "name");

		if (name.len > 0 && filter_graph_find_named(graph, name, &error) == NULL)
			edit_warn(e,
			    arena_printf(e->call->arena,
				"Several filters are now named \"%.*s\", so only an ID tells them apart.",
				STR_ARG(name)));
		yield_point();
	}
}

/* NULL once the reply is set.  What has no ID cannot be named, and stays behind the others. */
static const struct json *
reordered(struct dashboard_edit *e, const struct filter_items *items, const struct json *all)
{
	struct arena *arena = e->call->arena;
	struct json *old = json_new_object(arena), *labels = json_new_array(arena);
	struct json *rest = json_new_array(arena), *out = json_new_array(arena);

	JSON_FOREACH (entry, all) {
		struct str id = json_get_str(entry->value, "id");

		if (id.len == 0 || str_has_nul(id) || json_lists(items->added_ids, id) ||
		    json_find(old, id) != NULL) {
			json_push(rest, entry->value);
		} else {
			json_add(old, id, entry->value);
			push_label(labels, entry->value);
		}
	}
	JSON_FOREACH (id, items->reorder) {
		const struct json *entry = json_find(old, json_str(id->value));

		if (!json_is_nothing(entry)) {
			json_push(out, entry);
			json_set(old, json_str(id->value), NULL);
		}
	}
	if (json_count(out) != json_count(labels) ||
	    json_count(out) != json_count(items->reorder)) {
		edit_refuse(e, "InvalidRequest",
		    "reorder must name, once each, the filters and dividers that stay: %s."
		    " Nothing was changed.",
		    suggest_list(arena, labels));
		return NULL;
	}
	json_append(out, rest);
	return out;
}

bool
filter_items_apply(struct dashboard_edit *e, struct filter_items *items, const struct json *layout,
    struct json *settings)
{
	struct arena *arena = e->call->arena;
	const struct json *saved = json_get(settings, FILTERS), *all;
	struct json *patches = json_new_array(arena);
	struct item_list list;

	if (!json_is_nothing_or(saved, JSON_ARRAY))
		return edit_refuse(
		    e, "InvalidRequest", "Nothing was changed, since " FILTERS " is not a list.");
	if (!check_ids(e, items, saved))
		return false;
	if (items->added_ids == NULL)
		items->added_ids = new_ids(arena, items->add, saved);
	list = collect(arena, items, saved);
	if (!translate_all(e, &list, layout, patches))
		return false;
	all = filters_revise(e,
	    &(struct filters_change){
		FILTERS, saved, patches, items->remove, layout, .goes_by_name = true });
	if (all == NULL || !check_all(e, &list, all) ||
	    (!json_is_nothing(items->reorder) && (all = reordered(e, items, all)) == NULL))
		return false;
	warn_of_same_names(e, &list, all);
	json_put(settings, FILTERS, all);
	return true;
}

static bool
may_need_dataset(const struct json *item)
{
	JSON_FOREACH (field, item)
		if (!json_is_nothing(field->value) && !str_starts(field->key, "scope_") &&
		    str_index(field->key, WORDS("id", "name", "description")) < 0)
			return true;
	return false;
}

/* A change is given a default, so that the dataset that it has now is read. */
void
filter_items_read_ahead(
    struct call *call, const struct dashboard *dashboard, const struct filter_items *items)
{
	struct json *patches = json_new_array(call->arena);

	JSON_FOREACH (list, JSON_ARRAY_OF(call->arena, items->add, items->update))
		JSON_FOREACH (item, list->value) {
			const struct json *dataset_id = json_given(item->value, "dataset_id");
			struct json *patch;

			if (!may_need_dataset(item->value))
				continue;
			json_put_given(
			    patch = json_push_object(patches), "id", json_get(item->value, "id"));
			json_put_bool(patch, "defaultDataMask", true);
			if (dataset_id != NULL)
				json_put(json_push_object(json_put_array(patch, "targets")),
				    "datasetId", dataset_id);
		}
	filters_read_ahead(call, dashboard != NULL ? dashboard : &(struct dashboard){ 0 }, patches);
}
