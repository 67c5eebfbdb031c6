/* The dashboard that a URL names, and the selections that its page would open with. */
#pragma once

#include "service/call.h"
#include "superset/model/page_url.h"

/* Both return false and set `*failure'.  A hidden dashboard is reported as a missing one. */
bool url_find_dashboard(struct call *, const struct page_url *, int64_t *id, struct reply *failure);

/*
 * Set `*key' to what permalink_find() knows the URL's state by, for the rest of this attempt; it is
 * empty if the URL has none.  `text' is the URL.  The call may have a new snapshot afterwards.
 */
bool url_load_state(struct call *, const struct page_url *, struct str text, int64_t dashboard_id,
    struct str *key, struct reply *failure);

bool url_has_state(const struct page_url *);
