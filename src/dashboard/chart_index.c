#include <math.h>
#include <string.h>

#include "dashboard/chart_index.h"
#include "dashboard/layout_walk.h"

#define EXACT_DOUBLE_MAX 9007199254740992.0

static struct chart_container *
find_container(const struct chart_index *index, struct str id)
{
	return (struct chart_container *)hash_find(&index->containers_by_id, id);
}

/* The container at this place, and those around it, take in the newest chart. */
static struct chart_container *
enclose(struct arena *arena, struct chart_index *index, const struct layout_place *place)
{
	struct chart_container *container;

	if (place == NULL)
		return NULL;
	if ((container = find_container(index, place->id)) == NULL) {
		container = ARENA_NEW(arena, struct chart_container);
		container->entry.key = place->id;
		container->number = index->container_count++;
		container->first = index->count - 1;
		container->is_tab = layout_is_a(place->component, "TAB");
		hash_add(&index->containers_by_id, &container->entry);
	}
	container->end = index->count;
	container->parent = enclose(arena, index, place->parent);
	return container;
}

static void
free_tables(void *arg)
{
	struct chart_index *index = arg;

	hash_fini(&index->charts_by_id);
	hash_fini(&index->containers_by_id);
}

const struct chart_index *
chart_index_new(struct arena *arena, const struct json *layout)
{
	struct chart_index *index = ARENA_NEW(arena, struct chart_index);

	index->layout = layout;
	arena_defer(arena, free_tables, index);
	LAYOUT_FOREACH (place, arena, layout) {
		const struct json *id = json_int(arena, place->chart_id);
		struct indexed_chart *chart;

		if (place->chart_id == 0 || chart_index_find(index, json_scalar_text(id)) != NULL)
			continue;
		chart = ARENA_NEW(arena, struct indexed_chart);
		chart->entry.key = json_scalar_text(id);
		chart->id = id;
		chart->number = index->count;
		*ARENA_PUSH(arena, index->charts, index->count) = chart;
		hash_add(&index->charts_by_id, &chart->entry);
		chart->parent = enclose(arena, index, place->parent);
		chart->tab = place->tab != NULL ? find_container(index, place->tab->id) : NULL;
	}
	return index;
}

const struct indexed_chart *
chart_index_find(const struct chart_index *index, struct str id)
{
	return (const struct indexed_chart *)hash_find(&index->charts_by_id, id);
}

const struct indexed_chart *
chart_index_find_number(struct arena *arena, const struct chart_index *index, const struct json *id)
{
	int64_t whole;

	if (!json_is(id, JSON_NUMBER))
		return NULL;
	if (!json_to_int(id, &whole)) {
		double number = json_to_double(id);

		if (fabs(number) >= EXACT_DOUBLE_MAX || number != floor(number))
			return NULL;
		id = json_int(arena, (int64_t)number);
	}
	return chart_index_find(index, json_scalar_text(id));
}

bool *
chart_set_new(struct arena *arena, const struct chart_index *index)
{
	return arena_array(arena, index->count + 1, sizeof(bool));
}

bool *
chart_set_reached(struct arena *arena, const struct chart_index *index, const struct json *scope)
{
	const struct json *roots = json_get(scope, "rootPath");
	bool *set = chart_set_new(arena, index);

	if (json_is_nothing(scope) || json_lists(roots, STR(LAYOUT_ROOT)))
		memset(set, true, index->count);
	JSON_FOREACH (root, json_is(roots, JSON_ARRAY) ? roots : NULL) {
		const struct chart_container *container = json_is(root->value, JSON_STRING) ?
		    find_container(index, json_str(root->value)) :
		    NULL;

		if (container != NULL)
			memset(set + container->first, true, container->end - container->first);
	}
	JSON_FOREACH (id, json_get(scope, "excluded")) {
		const struct indexed_chart *chart =
		    chart_index_find_number(arena, index, id->value);

		if (chart != NULL)
			set[chart->number] = false;
	}
	return set;
}

bool
chart_set_is_within(const struct chart_index *index, const bool *set, struct str id)
{
	const struct chart_container *container = id.ptr != NULL ? find_container(index, id) : NULL;

	return container != NULL &&
	    (set == NULL ||
		memchr(set + container->first, true, container->end - container->first) != NULL);
}

struct json *
chart_index_reached(struct arena *arena, const struct chart_index *index, const struct json *scope)
{
	const bool *set = chart_set_reached(arena, index, scope);
	struct json *ids = json_new_array(arena);

	for (size_t i = 0; i < index->count; i++)
		if (set[i])
			json_push(ids, index->charts[i]->id);
	return ids;
}

struct json *
chart_set_tabs(struct arena *arena, const struct chart_index *index, const bool *set)
{
	bool *seen = arena_array(arena, index->container_count + 1, sizeof(bool));
	struct json *ids = json_new_array(arena);

	for (size_t i = 0; i < index->count; i++)
		for (const struct chart_container *c = set[i] ? index->charts[i]->tab : NULL;
		     c != NULL && !seen[c->number]; c = c->parent) {
			seen[c->number] = true;
			if (c->is_tab)
				json_push_str(ids, c->entry.key);
		}
	return ids;
}
