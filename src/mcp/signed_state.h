/* State that a client keeps for us: it can read it, but not change it or use it elsewhere. */
#pragma once

#include "base/json.h"

#define MCP_RANDOM_BYTES 24 /* of a key or an ID that must not be guessed */

/* mcp_state_verify() must be given the same `purpose', though its keys may be in any order. */
struct str mcp_state_sign(struct arena *, struct str key, const struct json *purpose,
    const struct json *state, int64_t life_s);

/* NULL if it is altered, expired or for another purpose. */
const struct json *mcp_state_verify(
    struct arena *, struct str key, const struct json *purpose, struct str signed_text);
