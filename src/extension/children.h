/* The MCP servers that a .mcp.json names: started, kept running, and registered. */
#pragma once

#include "extension/options.h"
#include "extension/supervisor.h"

/*
 * Read the file, stop the servers that it no longer names, and restart the rest.  If the file is
 * invalid, nothing changes, and the error is returned in the arena.
 */
const char *children_reload(
    struct supervisor_group *, const struct extension_options *, struct arena *);

/* Wait until each server has been listed or has failed once, or `until' has come. */
void children_await(struct supervisor_group *, struct task *, int64_t until);

/* Call task_cancel_all() first. */
void children_fini(struct supervisor_group *);
