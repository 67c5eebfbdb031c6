/* Prompts: messages that a user picks by name, and fills in. */
#pragma once

#include "mcp/server/server.h"

/* A request for the values that an argument or a variable might take. */
struct mcp_completion {
	struct str name;
	struct str value; /* what has been typed so far */
	const struct json *context; /* the other arguments, or NULL */
};

struct mcp_prompt_arg {
	const char *name; /* NULL ends a table */
	const char *description;
	bool required;
};

struct mcp_prompt {
	const char *name, *title, *description;
	const struct mcp_prompt_arg *args;
	const char *alias, *extras; /* as for a tool */

	/*
	 * Gets an object of strings that has the required ones.  Returns a list
	 * filled by mcp_prompt_say(), or NULL as ask.h says.
	 */
	const struct json *(*get)(
	    struct mcp_call *, const struct mcp_prompt *, const struct json *);

	/* Optional.  Returns a list of strings, best first. */
	const struct json *(*complete)(
	    struct mcp_call *, const struct mcp_prompt *, const struct mcp_completion *);

	/* Optional.  To its caller, a withheld prompt does not exist. */
	enum mcp_offer (*offers)(struct mcp_call *, const void *data);
	const void *data; /* the host's own */
	void (*release)(const void *data); /* as for a tool */
};

/* As for tools. */
bool mcp_server_add_prompt(struct mcp_server *, const struct mcp_prompt *);
bool mcp_server_remove_prompt(struct mcp_server *, const char *name);

/* `role' is "user" or "assistant"; `block' is from content.h. */
void mcp_prompt_say(
    struct mcp_call *, struct json *messages, const char *role, const struct json *block);
