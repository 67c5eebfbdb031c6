#pragma once

#include "mcp/server.h"
#include "tools/call.h"

/* An MCP server that offers the built-in tools.  It borrows the service, and names in the arena. */
struct mcp_server *host_new(struct reactor *, struct arena *, struct service *);

/* Of an admitted request, with its scope header read. */
struct call *host_call(struct mcp_call *);
