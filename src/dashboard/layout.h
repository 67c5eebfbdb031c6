/* A dashboard's position_json: a tree of components, kept as an object from ID to component. */
#pragma once

#include "base/json.h"

#define LAYOUT_MAX_CHARTS 2000

/*
 * The layout that was sent, as Superset's page needs it: each component has its `children', its
 * `parents', and a `meta' that is merged over the saved one.  Saved text goes only if its ID is
 * sent as null.  `chart_ids' gains the ID of each chart.  Otherwise NULL and `*error'.
 */
const struct json *layout_complete(struct arena *, const struct json *sent,
    const struct json *saved, struct json *chart_ids, const char **error);

/* A copy in which each chart has its UUID, which exports go by.  `uuids' is by chart ID. */
const struct json *layout_with_uuids(
    struct arena *, const struct json *layout, const struct json *uuids);
