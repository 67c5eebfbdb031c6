/* One item, as an entry of an MCP server.  Private to the registry. */
#pragma once

#include "extension/registry.h"

struct registration {
	const struct extension_item *item;
	struct mcp_server *server;
	const struct extension_authorizer *authorizer; /* NULL lets anyone call */
	const char *name, *alias; /* the listed name, and another that can be called */
	bool is_unlisted;
	size_t max_bytes;

	/* Set only in the server's copy. */
	struct arena *arena; /* holds the copy */
	const struct arg *args;
};

/* The server gets a copy, which holds a reference to the extension.  False if it is refused. */
bool registration_add(const struct registration *);
void registration_remove(const struct registration *);

/* A resource's URI or URI template; NULL if it has neither. */
const char *registration_uri(const struct extension_item *);
