/* Where a chart sits in a dashboard's layout, and so which filters reach it. */
#pragma once

#include "superset/model/dashboard.h"

struct placement {
	const struct json *layout;
	int64_t chart_id;
	struct json *containers; /* the IDs of the root, and of the tabs and rows around it */
	bool is_placed; /* else the browser chooses its place */
};

/* False if the snapshot fails. */
bool placement_load(
    struct metadata *, const struct dashboard *, int64_t chart_id, struct placement *);

/* Another chart's place in the same layout. */
struct placement placement_beside(const struct placement *, int64_t chart_id);

enum reach {
	REACH_MISSES,
	REACH_HOLDS,
	REACH_UNKNOWN,
};

/* `scope' is a filter's or a cross-filter's {rootPath, excluded}. */
enum reach placement_reach(const struct placement *, const struct json *scope);
