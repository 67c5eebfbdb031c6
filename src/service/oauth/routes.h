/* The paths of the sign-in server. */
#pragma once

#include "http/request.h"
#include "mcp/transport/oauth.h"
#include "service/call.h"

#define OAUTH_MAX_ROUTES 8

/* It outlasts every service and task.  Initialize with only the first three set. */
struct oauth_routes {
	struct reactor *reactor;
	struct http_client *http;
	struct oauth_documents *documents;
	size_t in_flight[OAUTH_MAX_ROUTES];
};

/* False, with the request untouched, if the path is another's or sign-in is off. */
bool oauth_routes_serve(
    struct oauth_routes *, struct service *, const struct mcp_oauth *, struct http_request *);
