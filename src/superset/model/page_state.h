/* The state that Superset's pages keep under a key, where its caches are in its own database. */
#pragma once

#include "superset/store/metadata.h"

/* Both give NULL if it is unknown, expired or closed to the user, or if the snapshot fails. */

/* The entry of a form_data_key.  Access to its dataset is not checked. */
const struct json *page_state_of_explore(struct metadata *, struct str key);

/* The entry of a native_filters_key.  The user must be able to open the dashboard. */
const struct json *page_state_of_dashboard(struct metadata *, int64_t dashboard_id, struct str key);
