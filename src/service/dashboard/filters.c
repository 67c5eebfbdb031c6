#include "service/dashboard/filters.h"
#include "base/json_merge.h"
#include "service/dashboard/filter_definition.h"
#include "service/dashboard/filter_trial.h"
#include "superset/model/controls.h"

#define ECHO_CHARACTERS 100
#define READ_AHEAD_MAX 8 /* datasets, which are read before the request is judged */
#define TO_REMOVE "filters are merged by ID, and only remove_filter_ids removes one"

static struct str
id_of(const struct json *entry)
{
	return json_get_str(entry, "id");
}

static const struct json *
find(const struct json *list, struct str id)
{
	JSON_FOREACH (entry, json_is(list, JSON_ARRAY) ? list : NULL)
		if (str_eq(id_of(entry->value), id))
			return entry->value;
	return NULL;
}

bool
filters_refuse(struct dashboard_edit *e, struct str id, const char *error)
{
	return edit_refuse(e, "InvalidRequest", "Filter \"%.*s\": %s. Nothing was changed.",
	    STR_ARG(str_first_characters(id, ECHO_CHARACTERS)), error);
}

static bool
refuse_entry(struct dashboard_edit *e, const struct filters_change *change,
    const struct json *entry, const char *error)
{
	return filters_refuse(e, change->goes_by_name ? filter_label(entry) : id_of(entry), error);
}

/* Each item that was sent, merged into the saved one of its ID. */
static bool
revise_all(struct dashboard_edit *e, const struct filters_change *change, struct json *revised)
{
	const struct json *sent = change->sent, *saved = change->saved;
	const char *key = change->key;

	if (json_count(sent) > FILTER_CHANGES_MAX)
		return edit_refuse(
		    e, "InvalidRequest", "Send at most %d filters.", FILTER_CHANGES_MAX);
	JSON_FOREACH (item, sent) {
		struct str id = id_of(item->value);
		struct filter_definition d = { .call = e->call,
			.edit = e,
			.layout = change->layout,
			.is_customization = strcmp(key, CUSTOMIZATIONS) == 0,
			.saved = find(saved, id) };
		const char *error;

		if (id.len == 0)
			return edit_refuse(e, "InvalidRequest",
			    "Each item of %s needs an id, such as NATIVE_FILTER-region.", key);
		if (find(revised, id) != NULL || json_lists(change->removed_ids, id))
			return filters_refuse(e, id, "it is named twice");
		if ((error = definition_revise(&d, item->value)) != NULL)
			return refuse_entry(e, change, d.merged, error);
		json_push(revised, d.merged);
	}
	return true;
}

static const struct json *
without_parents(struct arena *arena, const struct json *entry, const struct json *removed_ids)
{
	const struct json *parents = json_get(entry, "cascadeParentIds");
	struct json *kept = json_new_array(arena), *copy;

	JSON_FOREACH (parent, parents)
		if (!json_lists(removed_ids, json_str(parent->value)))
			json_push(kept, parent->value);
	if (json_count(kept) == json_count(parents))
		return entry;
	json_put(copy = json_copy(arena, entry), "cascadeParentIds", kept);
	return copy;
}

/* New items go last, unless every item was sent, which then gives their order. */
static struct json *
arrange(const struct json *saved, struct json *revised, const struct json *removed_ids)
{
	struct json *all = json_new_array(json_arena(revised));
	size_t unsent = 0;

	JSON_FOREACH (entry, json_is(saved, JSON_ARRAY) ? saved : NULL) {
		struct str id = id_of(entry->value);
		const struct json *newer = find(revised, id);

		if (json_lists(removed_ids, id))
			continue;
		if (newer != NULL && find(saved, id) != entry->value)
			newer = NULL;
		unsent += newer == NULL;
		json_push(all, newer != NULL ? newer : entry->value);
	}
	JSON_FOREACH (entry, revised)
		if (find(saved, id_of(entry->value)) == NULL)
			json_push(all, entry->value);
	if (unsent == 0)
		all = json_copy(json_arena(revised), revised);
	for (size_t i = 0; i < json_count(all); i++)
		json_set_at(all, i, without_parents(json_arena(all), json_at(all, i), removed_ids));
	return all;
}

static const char *
check_parents(const struct filter_node *entry)
{
	if (entry->parent_count != json_count(json_get(entry->filter->saved, "cascadeParentIds")))
		return "cascadeParentIds names a filter that the dashboard lacks";
	for (size_t i = 0; i < entry->parent_count; i++) {
		enum filter_kind kind = entry->parents[i]->filter->kind;

		if (kind != FILTER_SELECT && kind != FILTER_RANGE && kind != FILTER_TIME)
			return "only a value, range or time range filter can be a parent";
	}
	return NULL;
}

/* The shortest cycle through the filter, as "A → B → A" from parent to child; or NULL. */
static const char *
spell_cycle(struct arena *arena, const struct filter_graph *graph, struct str id)
{
	struct arena *scratch = arena_new();
	struct json *by_id = json_new_object(scratch);
	struct buf text = { .arena = arena };

	for (size_t i = 0; i < graph->count; i++)
		json_add(by_id, graph->nodes[i].filter->id, graph->nodes[i].filter->saved);
	JSON_FOREACH (step, controls_find_cycle(scratch, by_id, id)) {
		struct str label = filter_label(json_find(by_id, json_str(step->value)));

		buf_join(
		    &text, " → ", "%.*s", STR_ARG(str_first_characters(label, ECHO_CHARACTERS)));
	}
	arena_free(scratch);
	return text.len > 0 ? buf_str(&text).ptr : NULL;
}

struct filter_graph *
filters_graph(struct dashboard_edit *e, const struct json *list)
{
	struct arena *arena = e->call->arena;
	struct filter *filters = arena_array(arena, json_count(list) + 1, sizeof(*filters));
	struct dashboard *after = ARENA_NEW(arena, struct dashboard);
	struct filter_graph *graph = ARENA_NEW(arena, struct filter_graph);

	/* It lends only the datasets of the filters that it had when it was opened. */
	after->id = e->dashboard->id;
	after->access = e->dashboard->access;
	after->filters = filters;
	JSON_FOREACH (entry, list)
		if (json_is(entry->value, JSON_OBJECT))
			filter_read(&filters[after->filter_count++], entry->value);
	return filter_graph_init(graph, arena, after) ? graph : NULL;
}

/* Only the cascades that this call changes are judged. */
static const char *
check_cascade(struct arena *arena, const struct filter_graph *graph, const struct json *revised,
    const struct json *saved)
{
	const struct json *parents = json_get(revised, "cascadeParentIds");
	const struct filter_node *entry;
	const char *error;

	if (json_count(parents) == 0 ||
	    json_equal(arena, parents, json_get(saved, "cascadeParentIds")))
		return NULL;
	if (graph == NULL)
		return FILTER_GRAPH_BAD_IDS;
	if ((entry = filter_graph_find(graph, id_of(revised))) == NULL)
		return "a divider has no parents";
	if ((error = check_parents(entry)) != NULL ||
	    (error = spell_cycle(arena, graph, entry->filter->id)) == NULL)
		return error;
	return arena_printf(arena, "its parents would depend on it in turn: %s", error);
}

static bool
check_dropdowns(struct dashboard_edit *e, const struct filters_change *change,
    const struct json *all, const struct json *revised)
{
	struct filter_graph *graph = filters_graph(e, all);
	const struct filter_node *closed;

	JSON_FOREACH (item, revised) {
		const struct json *saved = find(change->saved, id_of(item->value));
		const char *error = check_cascade(e->call->arena, graph, item->value, saved);

		/* Without a graph no default can be tried. */
		if (graph == NULL &&
		    json_given(json_get(json_get(item->value, "defaultDataMask"), "filterState"),
			"value") != NULL &&
		    !json_equal(e->call->arena, item->value, saved))
			error = FILTER_GRAPH_BAD_IDS;
		if (error != NULL)
			return refuse_entry(e, change, item->value, error);
	}
	if (graph == NULL || (closed = filter_trials_add_defaults(e, graph, change->saved)) == NULL)
		return true;
	return refuse_entry(e, change, closed->filter->saved,
	    "only a user who can read its dataset may choose its default");
}

static bool
check_dataset_count(struct dashboard_edit *e, const struct json *all)
{
	struct json *ids = json_new_object(e->call->arena);

	JSON_FOREACH (entry, all)
		JSON_FOREACH (target, json_get(entry->value, "targets")) {
			const struct json *id = json_get(target->value, "datasetId");

			if (json_is(id, JSON_NUMBER))
				json_set(ids, json_scalar_text(id), id);
			if (json_count(ids) > DATASETS_MAX)
				return edit_refuse(e, "InvalidRequest",
				    "Filters may target at most %d datasets.", DATASETS_MAX);
		}
	return true;
}

const struct json *
filters_revise(struct dashboard_edit *e, const struct filters_change *change)
{
	struct json *revised = json_new_array(e->call->arena), *all;

	if (!revise_all(e, change, revised))
		return NULL;
	all = arrange(change->saved, revised, change->removed_ids);
	if (json_count(revised) == 0)
		return all;
	return check_dataset_count(e, all) &&
		(strcmp(change->key, FILTERS) != 0 || check_dropdowns(e, change, all, revised)) ?
	    all :
	    NULL;
}

static bool
merge_list(struct dashboard_edit *e, const struct settings_change *change, const char *key,
    struct json *settings)
{
	const struct filters_change list = { key, json_get(dashboard_settings(e->dashboard), key),
		json_get(change->overrides, key), change->removed_ids, .layout = change->layout };
	bool removes = json_count(list.removed_ids) > 0;
	const struct json *all;

	if (list.sent == NULL && (!removes || !json_is(list.saved, JSON_ARRAY)))
		return true;
	if (json_count(list.sent) == 0 && json_count(list.saved) > 0 && !removes)
		return edit_refuse(e, "InvalidRequest", "%s is empty, but " TO_REMOVE ".", key);
	if ((all = filters_revise(e, &list)) != NULL)
		json_put(settings, key, all);
	return all != NULL;
}

bool
filters_merge(struct dashboard_edit *e, const struct settings_change *change, struct json *settings)
{
	const struct json *saved = dashboard_settings(e->dashboard);

	JSON_FOREACH (id, change->removed_ids)
		if (find(json_get(saved, FILTERS), json_str(id->value)) == NULL &&
		    find(json_get(saved, CUSTOMIZATIONS), json_str(id->value)) == NULL)
			return filters_refuse(e, json_str(id->value),
			    "it cannot be removed, since no filter has this ID; get_dashboard_info lists them");
	return merge_list(e, change, FILTERS, settings) &&
	    merge_list(e, change, CUSTOMIZATIONS, settings);
}

void
filters_read_ahead(struct call *call, const struct dashboard *dashboard, const struct json *sent)
{
	struct json *asked = json_new_object(call->arena);

	if (json_count(sent) > FILTER_CHANGES_MAX)
		return;
	JSON_FOREACH (item, json_is(sent, JSON_ARRAY) ? sent : NULL) {
		struct filter_definition d = { .call = call,
			.saved = find(json_get(dashboard->summary, FILTERS), id_of(item->value)) };
		int64_t id = json_is(item->value, JSON_OBJECT) ?
		    definition_dataset_needed(&d, item->value) :
		    0;
		const struct json *number = json_int(call->arena, id);

		if (id <= 0 || json_find(asked, json_scalar_text(number)) != NULL ||
		    json_count(asked) == READ_AHEAD_MAX)
			continue;
		json_add(asked, json_scalar_text(number), number);
		access_load_datasets(call->metadata, &id, 1);
	}
}
