#pragma once

#include "mcp/exchange.h"

/* Log who used which tool, prompt or resource, and how it ended.  No argument or result is told. */
void mcp_audit(const struct mcp_exchange *, const struct json *result);
