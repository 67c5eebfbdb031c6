/* The built-in tools that the settings leave on. */
#pragma once

#include "service/options.h"
#include "service/tool.h"

/* Start `*position' at 0; NULL after the last. */
const struct tool *tool_registry_next(const struct tool_options *, size_t *position);
const struct tool *tool_registry_find(const struct tool_options *, struct str name);

/* Whether the tool is on, and call_may_use() allows it. */
bool tool_registry_offers(const struct call *, const char *name);

/* Whether tools/list leaves it to search_tools, for the callers who have that. */
bool tool_registry_is_unlisted(const struct tool_options *, const struct tool *);

/* The name that was meant, of any built-in tool; NULL if none is near. */
const char *tool_registry_nearest(struct str typed);
