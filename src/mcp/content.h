/*
 * The blocks of a tool's result or a prompt's message, and the contents of a
 * resource.  A kind that the client's revision lacks is sent as text.
 */
#pragma once

#include "base/json.h"

struct json *mcp_block_text(struct arena *, struct str text);
struct json *mcp_block_image(struct arena *, const char *mime_type, struct str bytes);

struct json *mcp_contents_text(
    struct arena *, struct str uri, const char *mime_type, struct str text);
