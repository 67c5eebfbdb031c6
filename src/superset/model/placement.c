#include "superset/model/placement.h"

#define ROOT "ROOT_ID"
#define DEPTH_MAX 32
#define VISITS_MAX 10000

struct placement_walk {
	const struct json *layout;
	struct placement *placement;
	size_t visits;
};

/* By the children, as the browser does: the saved lists of parents may be stale. */
static bool
find(struct placement_walk *w, const struct json *id, int depth)
{
	const struct json *node;
	bool found = false;

	if (depth > DEPTH_MAX || ++w->visits > VISITS_MAX)
		return false;
	node = json_find(w->layout, json_str(id));
	if (json_has_text(node, "type", "CHART"))
		return json_int_or(json_get(json_get(node, "meta"), "chartId"), -1) ==
		    w->placement->chart_id;
	JSON_FOREACH (child, json_get(node, "children"))
		found |= find(w, child->value, depth + 1);
	if (found)
		json_push(w->placement->containers, id);
	return found;
}

static struct placement
place(struct arena *arena, const struct json *layout, int64_t chart_id)
{
	struct placement placement = { layout, chart_id, json_new_array(arena), false };
	struct placement_walk walk = { layout, &placement, 0 };

	placement.is_placed =
	    find(&walk, json_string(arena, STR(ROOT)), 0) && walk.visits <= VISITS_MAX;
	return placement;
}

bool
placement_load(struct metadata *m, const struct dashboard *dashboard, int64_t chart_id,
    struct placement *placement)
{
	*placement = place(m->arena, dashboard_read_layout(m, dashboard->id), chart_id);
	return m->error.code == ERROR_NONE;
}

struct placement
placement_beside(const struct placement *known, int64_t chart_id)
{
	return place(json_arena(known->containers), known->layout, chart_id);
}

enum reach
placement_reach(const struct placement *placement, const struct json *scope)
{
	struct arena *arena = json_arena(placement->containers);
	const struct json *roots = json_get(scope, "rootPath");

	if (json_contains(arena, json_get(scope, "excluded"), json_int(arena, placement->chart_id)))
		return REACH_MISSES;
	if (json_is_nothing(scope) || json_lists(roots, STR(ROOT)))
		return REACH_HOLDS;
	if (!json_is(roots, JSON_ARRAY) || (!placement->is_placed && json_count(roots) > 0))
		return REACH_UNKNOWN;
	JSON_FOREACH (container, placement->containers)
		if (json_contains(arena, roots, container->value))
			return REACH_HOLDS;
	return REACH_MISSES;
}
