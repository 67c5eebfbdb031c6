/* Which filters reach a chart, given its place.  dashboard/placements.h finds that. */
#pragma once

#include "base/json.h"

struct placement {
	int64_t chart_id;
	struct json *containers; /* the IDs of the root, and of the tabs and rows around it */
	bool is_placed; /* else the browser chooses its place */
};

enum reach {
	REACH_MISSES,
	REACH_HOLDS,
	REACH_UNKNOWN,
};

/* `scope' is a filter's or a cross-filter's {rootPath, excluded}. */
enum reach placement_reach(const struct placement *, const struct json *scope);
