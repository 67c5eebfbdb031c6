/* The extension MCP Apps, with which a host shows a server's page beside a tool's result. */
#pragma once

#include "mcp/server/server.h"

#define MCP_APPS_EXTENSION "io.modelcontextprotocol/ui"
#define MCP_APP_MIME_TYPE "text/html;profile=mcp-app"

/* Whether a client with these capabilities shows pages. */
bool mcp_apps_declared(const struct json *capabilities);

/* Whether the server has a page, and the call's client has declared that it shows them. */
bool mcp_call_shows_apps(const struct mcp_call *);

/* Name the page in a copy of a tool's listing. */
void mcp_apps_attach(struct json *listing, const char *uri);
