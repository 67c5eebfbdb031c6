/* The page that hosts with MCP Apps show beside a result.  Its source is in src/app. */
#pragma once

#include "service/call.h"

/* It holds a hash of the page, since hosts keep a page for as long as its URI stays the same. */
const char *app_uri(void);

void app_offer_page(struct mcp_server *);

/* A copy of the reply's body, with what only the page needs as `display'. */
const struct json *app_content(const struct call *, const struct reply *);
