/* Where each chart sits in a layout, from one walk of it. */
#pragma once

#include "dashboard/layout_walk.h"
#include "superset/model/placement.h"

struct placements {
	struct arena *arena;
	const struct json *layout;
	const struct layout_place **charts; /* in the page's order */
	size_t count;
	bool is_unsure; /* the walk passed over a component, so a chart may also be elsewhere */
};

struct placements placements_of(struct arena *, const struct json *layout);

/* A chart that is placed twice has the containers of both places. */
struct placement placements_find(const struct placements *, int64_t chart_id);
