/* The built-in prompts. */
#pragma once

#include "mcp/server/server.h"

/* The server's callers must be `struct call'. */
void prompts_add(struct mcp_server *);

/* The server's instructions: the shortest route for each common job that this caller can do. */
const char *prompts_instruct(struct mcp_call *);
