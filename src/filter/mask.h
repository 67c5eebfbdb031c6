/* The masks that a browser would save for the selections that a caller makes. */
#pragma once

#include "filter/graph.h"

/*
 * `selection' holds one of values, range, time_range and time_grain.  The graph
 * must be bound.  Returns NULL and `*error' if the filter cannot take it.
 */
const struct json *mask_new(
    struct arena *, const struct filter_node *, const struct json *selection, const char **error);

/*
 * The mask for a valid filterState.value, also of an inverse filter, which `excludes'
 * it or not.  NULL if the filter cannot take it.
 */
const struct json *mask_of_value(
    struct arena *, const struct filter_node *, const struct json *value, bool excludes);

/*
 * A filter's defaultDataMask, from a filterState that is yet to be checked; or NULL and `*error'.
 * If a caller typed the value, a time range means what a person means by it.
 */
const struct json *mask_of_default(struct arena *, const struct filter_node *,
    const struct json *filter_state, bool is_typed, const char **error);

/* What the page will draw wrongly of this mask, or NULL. */
const char *mask_warning(struct arena *, const struct filter *, const struct json *mask);

/* Add that of each mask in a link's state to the result's `warning'. */
void mask_put_warnings(const struct filter_graph *, const struct json *state, struct json *result);

/* The most that the state of a link may take. */
#define MASKS_MAX_BYTES 262144
#define MASKS_TOO_LARGE "The selections take more than 256 KiB. Nothing was applied."
