/* Taking one change out of a dashboard's layout and settings, which may have been edited since. */
#pragma once

#include "base/json_diff.h"

/* A layout without its components' `parents', which follow from the `children' of the others. */
const struct json *reversal_bare_layout(struct arena *, const struct json *layout);

/*
 * json_reverse() of a position_json and of a json_metadata.  What only follows from the rest
 * causes no conflict: the layout comes without `parents', and a filter has its present
 * chartsInScope and tabsInScope, or none if its scope changes.
 */
struct json_reversal reversal_of_layout(
    struct arena *, const struct json *before, const struct json *after, const struct json *now);
struct json_reversal reversal_of_settings(
    struct arena *, const struct json *before, const struct json *after, const struct json *now);

/* Any part may be absent. */
struct reversal_state {
	const struct json *layout, *settings;
	const struct json *chart_ids;
};

/*
 * A reference that `result' breaks, as "FIELD: why"; or NULL.  One that is broken `now', or was
 * in what is known of the state `before' the change, does not count.
 */
const char *reversal_find_fault(struct arena *, const struct reversal_state *result,
    const struct reversal_state *now, const struct reversal_state *before);
