/* A dashboard's position_json: a tree of components, kept as an object from ID to component. */
#pragma once

#include "superset/model/layout_tree.h"

#define LAYOUT_GRID "GRID_ID"

#define LAYOUT_MAX_CHARTS 2000
#define LAYOUT_COLUMNS 12
#define LAYOUT_MAX_HEIGHT 10000

/* How much an error repeats of an ID or a text, and of how many components. */
#define LAYOUT_ECHO(text) STR_ARG(str_first_characters(text, 60))
#define LAYOUT_ECHO_COMPONENTS 40

bool layout_may_hold(const struct json *parent, const struct json *child);

/* Put in a component's `meta' what Superset's editor gives a new one of its type. */
void layout_fill_meta(const struct json *component, struct json *meta);

/*
 * The layout that was sent, as Superset's page needs it: each component has its `children', its
 * `parents', and a `meta' that is merged over the saved one.  Saved text goes only if its ID is
 * sent as null.  `chart_ids' gains the ID of each chart.  Otherwise NULL and `*error'.
 */
const struct json *layout_complete(struct arena *, const struct json *sent,
    const struct json *saved, struct json *chart_ids, const char **error);
