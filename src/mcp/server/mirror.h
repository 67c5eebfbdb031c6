/*
 * A stateless HTTP request repeats parts of its body in headers, for proxies to
 * route and filter by.  If the two could differ, a proxy's rule could be evaded.
 */
#pragma once

#include "mcp/server/request.h"

/* Whether the schema's x-mcp-header marks follow the protocol's rules. */
bool mcp_mirror_check_schema(struct arena *, const struct json *schema);

/* Both pass on stdio, and set an error if false.  `subject' is the param in Mcp-Name, or NULL. */
bool mcp_mirror_check_version(struct mcp_request *, struct str version);
bool mcp_mirror_check(struct mcp_request *, const char *subject);
