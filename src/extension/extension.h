/*
 * A module, child server or prompt file, as a list of items in MCP's own JSON shapes.  An extension
 * is filled once and then registered; a change makes a new one.
 */
#pragma once

#include "mcp/server/server.h"

/* Keys that a child server may put in an item's _meta. */
#define EXTENSION_PROTECT_KEY "facetd/protect" /* a boolean */
#define EXTENSION_PERMISSION_KEY "facetd/permission" /* {class, method} */

struct extension_call;

enum extension_item_kind {
	EXTENSION_TOOL,
	EXTENSION_PROMPT,
	EXTENSION_RESOURCE,
};

struct extension_item {
	struct extension *extension;
	enum extension_item_kind kind;

	/* The item as MCP lists it, without the prefix.  The registry validates this. */
	const struct json *listing;
	bool is_public; /* needs no signed-in user */
	const char *method, *class_name; /* if set, needs can_<method> on this class */

	/*
	 * Runs in the request's task, and may wait.  Returns the result of tools/call,
	 * prompts/get or resources/read, whose shape is checked; or NULL and an error.
	 */
	const struct json *(*serve)(struct extension_call *);
	const void *data;
};

/* One authorized call of an item. */
struct extension_call {
	const struct extension_item *item;
	const char *name; /* the item's listed name */
	struct mcp_call *request; /* for its task and arena, and mcp_progress() */
	const struct json *arguments; /* validated; for a resource, the URI's variables */
	struct str uri; /* of a resource */

	/* {id, username, email, first_name, last_name, roles}; absent if nobody has signed in. */
	const struct json *caller;

	/*
	 * Runs a request like query_dataset's under the caller's row-level security, and returns
	 * the rows as objects; or NULL and an error.  Unset without Superset, or if the caller may
	 * not read datasets.
	 */
	const struct json *(*query)(struct extension_call *, const struct json *request);

	/* For the caller, to follow "Error: ". Not needed if the task was interrupted. */
	const char *error;
};

struct extension {
	struct arena *arena; /* holds the extension, and all that its items point to */
	size_t holders;
	const char *name; /* kind and name, as in "server acme" */
	const char *prefix; /* put before each item's name, with a dot; may be NULL */
	const char *error; /* for the operator: why it did not load */
	struct extension_item *items;
	size_t count;
};

/* Reference-counted: the caller gets the first reference, and each registration holds one. */
struct extension *extension_new(const char *kind, struct str name);
void extension_release(struct extension *);

/* Fill in the item before adding the next, since the array may move. */
struct extension_item *extension_add_item(
    struct extension *, enum extension_item_kind, const struct json *listing);

/* The result of a prompt that is one text from the user. */
const struct json *extension_prompt_result(struct arena *, struct str text);

/* True for every prompt and resource, and for a tool with readOnlyHint. */
bool extension_item_is_read_only(const struct extension_item *);

/* The action that a token's scopes must allow, on the item's class or on all; NULL for none. */
const char *extension_item_action(const struct extension_item *);
