/* Resources: documents that a client reads by URI. */
#pragma once

#include "mcp/server/prompts.h"

struct mcp_resource {
	const char *uri; /* a template if it has variables: see uri_template.h */
	const char *name, *title, *description, *mime_type;
	const char *extras; /* as for a tool */
	bool is_app; /* so it is listed only to clients that show pages */

	/*
	 * `variables' is an object of strings.  Returns a list of mcp_contents_text(),
	 * which is empty if there is no such resource; or NULL as ask.h says.
	 */
	const struct json *(*read)(struct mcp_call *, const struct mcp_resource *, struct str uri,
	    const struct json *variables);

	/* Optional, as for a prompt. */
	const struct json *(*complete)(
	    struct mcp_call *, const struct mcp_resource *, const struct mcp_completion *);
	enum mcp_offer (*offers)(struct mcp_call *, const void *data);
	const void *data; /* the host's own */
	void (*release)(const void *data); /* as for a tool */
};

/* As for tools. */
bool mcp_server_add_resource(struct mcp_server *, const struct mcp_resource *);
bool mcp_server_remove_resource(struct mcp_server *, const char *uri);

/* Tell those who subscribed to it that the resource has changed. */
void mcp_server_touch_resource(struct mcp_server *, struct str uri);
