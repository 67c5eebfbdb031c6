#include "superset/model/controls.h"
#include "base/yield.h"

struct json *
controls_by_id(struct arena *arena, const struct json *list)
{
	struct json *controls = json_new_object(arena);

	JSON_FOREACH (control, list)
		if (json_get_str(control->value, "id").len > 0)
			json_set(controls, json_get_str(control->value, "id"), control->value);
	return controls;
}

const struct json *
controls_find_cycle(struct arena *arena, const struct json *by_id, struct str id)
{
	struct json *child_of = json_new_object(arena), *queue = json_new_array(arena), *cycle;
	struct str at = id;

	json_push_str(queue, id);
	for (size_t i = 0; json_find(child_of, id) == NULL; i++) {
		const struct json *child = json_at(queue, i);

		if (i == json_count(queue))
			return NULL;
		yield_point();
		JSON_FOREACH (
		    parent, json_get(json_find(by_id, json_str(child)), "cascadeParentIds")) {
			struct str name = json_str(parent->value);

			if (name.len == 0 || json_find(child_of, name) != NULL)
				continue;
			json_add(child_of, name, child);
			json_push_str(queue, name);
		}
	}
	json_push_str(cycle = json_new_array(arena), id);
	do {
		json_push_str(cycle, at = json_str(json_find(child_of, at)));
	} while (!str_eq(at, id));
	return cycle;
}

/* Superset's releases put a customization's dataset at different depths. */
static void
collect_datasets(struct json *found, const struct json *value)
{
	int64_t id;

	JSON_FOREACH (member, value) {
		if (str_is(member->key, "datasetId") && json_to_int_or_text(member->value, &id)) {
			const struct json *number = json_int(json_arena(found), id);

			json_set(found, json_scalar_text(number), number);
		}
		collect_datasets(found, member->value);
	}
}

const struct json *
controls_datasets(struct arena *arena, const struct json *value)
{
	struct json *found = json_new_object(arena), *ids = json_new_array(arena);

	collect_datasets(found, value);
	json_append(ids, found);
	return ids;
}

struct root_search {
	const struct json *before, *after; /* without `before', any component may be lost */
	struct json *lost;
};

static void PRINTF_LIKE(3, 4)
    search_scope(const struct root_search *s, const struct json *owner, const char *path, ...)
{
	JSON_FOREACH (root, json_get(json_get(owner, "scope"), "rootPath")) {
		struct str id = json_str(root->value);
		struct json *item;

		if (id.len == 0 || json_find(s->after, id) != NULL ||
		    (s->before != NULL ? json_find(s->before, id) == NULL : str_is(id, "ROOT_ID")))
			continue;
		item = json_push_object(s->lost);
		json_put_cstr(item, "path", FORMAT_ARGS(json_arena(item), path));
		json_put(item, "root", root->value);
	}
}

static const struct json *
search_scopes(struct arena *arena, const struct json *settings, const struct json *before,
    const struct json *after)
{
	static const char *const lists[] = { CONTROL_LISTS };
	const struct root_search s = { before, after, json_new_array(arena) };

	for (size_t i = 0; i < nitems(lists); i++)
		JSON_FOREACH (control, json_get(settings, lists[i]))
			search_scope(&s, control->value, "%s[%.*s]", lists[i],
			    STR_ARG(json_get_str(control->value, "id")));
	JSON_FOREACH (chart, json_get(settings, "chart_configuration"))
		search_scope(&s, json_get(chart->value, "crossFilters"),
		    "chart_configuration.%.*s.crossFilters", STR_ARG(chart->key));
	search_scope(
	    &s, json_get(settings, "global_chart_configuration"), "global_chart_configuration");
	return s.lost;
}

const struct json *
controls_lost_roots(struct arena *arena, const struct json *settings, const struct json *before,
    const struct json *after)
{
	return before != NULL ? search_scopes(arena, settings, before, after) :
				json_new_array(arena);
}

const struct json *
controls_missing_roots(struct arena *arena, const struct json *settings, const struct json *layout)
{
	return search_scopes(arena, settings, NULL, layout);
}
