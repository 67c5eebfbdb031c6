#include "dashboard/placements.h"

static size_t
count_children(const struct json *layout, const struct json *component)
{
	size_t count = 0;

	JSON_FOREACH (child, json_get(component, "children"))
		count += json_is(json_find(layout, json_str(child->value)), JSON_OBJECT);
	return count;
}

/* By the children, as the browser does: the saved lists of parents may be stale. */
struct placements
placements_of(struct arena *arena, const struct json *layout)
{
	struct placements all = { .arena = arena, .layout = layout };
	size_t listed = 0, visited = 0;

	LAYOUT_FOREACH (place, arena, layout) {
		listed += count_children(layout, place->component);
		visited += place->parent != NULL;
		if (place->chart_id != 0)
			*ARENA_PUSH(arena, all.charts, all.count) = place;
	}
	all.is_unsure = listed != visited;
	return all;
}

/* The browser's scopes may or may not take an ID in quotes for the chart's. */
static bool
has_plain_id(const struct layout_place *place)
{
	return json_is(json_get(json_get(place->component, "meta"), "chartId"), JSON_NUMBER);
}

struct placement
placements_find(const struct placements *all, int64_t chart_id)
{
	struct placement placement = { chart_id, json_new_array(all->arena), false };

	for (size_t i = 0; i < all->count; i++) {
		if (all->charts[i]->chart_id != chart_id || !has_plain_id(all->charts[i]))
			continue;
		placement.is_placed = !all->is_unsure;
		for (const struct layout_place *up = all->charts[i]->parent; up != NULL;
		     up = up->parent)
			json_push_str(placement.containers, up->id);
	}
	return placement;
}
