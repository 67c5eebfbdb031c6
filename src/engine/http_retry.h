#pragma once

#include "http/client.h"

/*
 * As http_fetch(), but it backs off and asks again while the server or its gateway says to come
 * back.  It is for a request that is answered within seconds, and does no harm twice.  The response
 * is the last one, and the arena is cleared before each.  Unless it is 0, `timeout_ms' bounds each
 * attempt.
 */
struct http_response http_fetch_retrying(struct http_client *, struct task *, struct arena *scratch,
    struct http_fetch, int64_t timeout_ms);
