#include "superset/model/placement.h"

#define ROOT "ROOT_ID"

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
