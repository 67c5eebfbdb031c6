/* From what a caller names, to a dashboard that they may open and the state to see it in. */
#pragma once

#include "superset/model/permalink.h"

struct location {
	struct dashboard *dashboard; /* NULL if it is missing or hidden, or the snapshot failed */
	bool by_permalink; /* nothing but a permalink named it */
	bool wants_permalink;
	const struct permalink *permalink; /* only if it is of this dashboard, and has a state */
};

/* Either text may be empty. */
struct location locate_dashboard(
    struct metadata *, struct str identifier, struct str permalink_key);

/* The dashboard's permalink with this key; NULL if it has none that is usable. */
const struct permalink *locate_permalink(
    struct metadata *, const struct dashboard *, struct str key);

#define LOCATE_TWO_STATES \
	"The permalink and filter_state both give the selections. Send one of them."

/* Whether a caller sent another state than the permalink's own, which may come back with its key.
 */
bool locate_has_two_states(struct arena *, const struct permalink *, const struct json *typed);
