/*
 * The extensions that a program serves.  The registry names their items, refuses those that collide
 * or are malformed, and adds the rest to MCP servers.  For each call it asks the authorizer,
 * validates the arguments, and limits the result's size.  It knows nothing of Superset.
 */
#pragma once

#include "extension/extension.h"

/* The host's rules on who may see and call an item. */
struct extension_authorizer {
	enum mcp_offer (*offers)(struct mcp_call *, const struct extension_item *);

	/* Sets the call's `caller' and `query'.  To refuse, sets its error and returns false. */
	bool (*authorize)(struct extension_call *);
};

struct extension_registry_options {
	struct mcp_server *server;
	const struct extension_authorizer *authorizer;
	struct mcp_server *public_server; /* gets only the public items; may be NULL */

	bool lists_dots; /* else a listed name has _ for each dot; either can be called */
	bool lists_tools; /* on `server'; else they are only found by search */
	bool read_only; /* leave out the tools that do not say that they only read */
	const char *const *disabled; /* names of tools, ended by NULL; may be NULL */
	bool (*is_reserved)(struct str name); /* a built-in tool's name; may be NULL */
	size_t max_bytes; /* of a tool's result; 0 for no limit */
};

struct extension_registry;

/* Free the registry before its servers. */
struct extension_registry *extension_registry_new(const struct extension_registry_options *);
void extension_registry_free(struct extension_registry *);

/* Register everything again under new options, which must name the same servers. */
void extension_registry_reconfigure(
    struct extension_registry *, const struct extension_registry_options *);

/* Takes the caller's reference, and replaces any extension of that name.  Errors are logged. */
void extension_registry_put(struct extension_registry *, struct extension *);
void extension_registry_remove(struct extension_registry *, const char *extension_name);
void extension_registry_remove_all(struct extension_registry *, const char *name_start);

/*
 * [{name, error, tools, prompts, resources, refused, off}]; the last five are lists of texts.
 * Valid until the registry changes.
 */
const struct json *extension_registry_describe(const struct extension_registry *, struct arena *);
