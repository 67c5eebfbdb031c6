/* A built-in tool.  Each has one file in src/tools, and one line in service/registry.c. */
#pragma once

#include "schema/args.h"
#include "service/reply.h"
#include "superset/store/metadata.h"

/* The `args' of most tools: one object, `request'.  More members of its arg may follow `fields'. */
/* clang-format off */
#define IN_REQUEST(flags, ...) \
	(const struct arg[]){ { "request", ARG_OBJECT, flags, .fields = __VA_ARGS__ }, { NULL } }
/* clang-format on */

/* What of a URL's state would change a tool's answer.  It refuses what it cannot apply of that. */
enum state_use {
	STATE_UNUSED, /* it changes or describes the saved object */
	STATE_SELECTIONS,
	STATE_SELECTIONS_AND_PARAMS, /* it builds a chart's queries, whose templates read those */
};

/* What a tool does with a title in place of an ID. */
enum title_use {
	TITLE_UNLESS_WRITING, /* a tool that writes objects refuses it, and gives the IDs */
	TITLE_TAKEN, /* whatever it needs to write, it saves no object */
	TITLE_UNKNOWN, /* its subject is deleted, so the title could only find another object */
};

/* What a tool is to the page that hosts with MCP Apps show. */
enum app_use {
	APP_UNUSED,
	APP_CALLED, /* the page calls it, and reads its structured content */
	APP_SHOWN, /* its result also opens the page */
};

struct tool {
	const char *name, *title, *description;
	const struct arg *args;
	bool is_unwrapped; /* its arguments are not inside `request' */

	/*
	 * It needs can_<method> on <class_name>, by role and by scope.  With a method alone it
	 * needs the scope for that on everything; with neither, only a signed-in user.
	 */
	const char *method, *class_name;
	const struct model *model; /* what lists_run() lists */
	const char *subject_arg; /* the argument with its ARG_SUBJECT's kind, if not `class_name' */
	enum state_use state_use;
	enum title_use title_use;
	enum app_use app;

	/*
	 * Optional: false if the tool would refuse this caller whatever they asked, so that it is
	 * not offered.  It decides from the user and the settings, and reads nothing.
	 */
	bool (*is_usable)(const struct call *);

	bool serves_guests;
	bool is_gateway; /* it only leads to other tools */
	bool relays_calls; /* to other tools, so it writes if any of them does */
	bool is_always_listed; /* even with `search' on */
	bool is_unlisted; /* seldom needed, so left to search_tools even with `search' off */
	bool lacks_output_schema; /* its result may be no object, and so no structured content */
	enum writes writes; /* it is offered only if facetd's metadata role may write that */
	bool may_write_links; /* if asked to, and it is offered even where it cannot */
	bool may_write_sql; /* to a warehouse, if `sql_writes' is on */
	bool is_destructive; /* it can overwrite what was there */
	bool needs_data_model; /* so it refuses a restricted user */
	bool needs_no_metadata; /* it runs even while that database cannot be read */
	const char
	    *oversize_advice; /* with it, a result that is too large is refused, not shrunk */
	const char *const *identity_fields; /* which shrinking leaves whole; ended by NULL */

	struct reply (*run)(struct call *, const struct json *request);
};
