/* Asking Superset for a page's state, which a site may keep in Redis. */
#pragma once

#include "service/call.h"

/*
 * GET the key under the API's `path', as the user.  `*entry' is NULL if it is unknown, expired or
 * hidden, or if there is no Superset to ask.  The reply is an error if Superset failed.  The call
 * may have a new snapshot afterwards.
 */
struct reply state_api_get(
    struct call *, const char *path, struct str key, const struct json **entry);
