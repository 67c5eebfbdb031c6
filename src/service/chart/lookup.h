/* Finding the chart that a call names, and Explore's unsaved state of it. */
#pragma once

#include "service/call.h"
#include "superset/model/chart.h"
#include "superset/model/explore.h"

/* What a blank chart is tried with.  A column may have any name, so this one is looked for too. */
#define CHART_ROW_COUNT "COUNT(*)"

#define CHART_OTHER_STATE "The key holds the state of another chart."

/*
 * `*state' is NULL if it is unknown, expired or hidden.  The reply is an error if Superset had to
 * be asked and could not be.  The call may have a new snapshot afterwards.
 */
struct reply chart_lookup_state(struct call *, struct str key, const struct explore_state **state);

/* chart_lookup_state(), for a key that may also be an Explore permalink. */
struct reply chart_lookup_unsaved(
    struct call *, struct str key, const struct explore_state **state, struct str *permalink_key);

/* A guest reaches a chart only through a dashboard, so a NULL `*through' is set to one. */
struct saved_chart *chart_lookup(
    struct metadata *, struct str identifier, const struct dashboard **through);

/* An empty chart with the ID 0, for state that belongs to no saved one. */
struct saved_chart *chart_new_unsaved(struct arena *);

/* Lay the state over the chart.  False if it is another chart's. */
bool chart_take_state(struct saved_chart *, const struct explore_state *);

/* NULL unless the call is confined to a dashboard on screen. */
const struct json *chart_filters_on_screen(struct call *, int64_t chart_id);

/* Add the parts of its dataset that it, the dashboard if any, and the screen name. */
void chart_name_parts(
    struct call *, const struct saved_chart *, const struct dashboard *, struct part_names *);

/* Its dataset, with those parts and the ones that the request names. */
const struct datasets *chart_load_dataset(struct call *, const struct saved_chart *,
    const struct dashboard *, const struct json *request);
