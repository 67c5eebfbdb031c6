/* The components that a dashboard's page shows.  What is missing, repeated or too deep is not. */
#pragma once

#include "base/json.h"

#define LAYOUT_ROOT "ROOT_ID"
#define LAYOUT_MAX_DEPTH 32

static inline bool
layout_is_a(const struct json *component, const char *type)
{
	return json_has_text(component, "type", type);
}

struct layout_place {
	struct str id;
	const struct json *component;
	int64_t chart_id; /* 0 unless it is a chart */
	const struct layout_place *parent; /* NULL for the root */
	const struct layout_place *tab; /* the nearest tab around it, or NULL */
	const struct layout_place *next;
};

/* The root, and after it each component in the page's order.  NULL without a root. */
const struct layout_place *layout_walk(struct arena *, const struct json *layout);

#define LAYOUT_FOREACH(place, arena, layout) \
	for (const struct layout_place *place = layout_walk(arena, layout); (place) != NULL; \
	     (place) = (place)->next)

/* 0 unless the component is a chart. */
int64_t layout_chart_id(const struct json *component);
