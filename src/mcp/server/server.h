/*
 * An MCP server: what it offers, and the hooks through which the program that
 * hosts it decides who may use what.  Each request runs as a task of its own.
 * Beyond tools, see prompts.h, resources.h, content.h, notify.h and ask.h.
 */
#pragma once

#include "base/json.h"
#include "loop/task.h"
#include "schema/args.h"

struct mcp_server;

/* One request, in its task's arena. */
struct mcp_call {
	struct task *task;
	struct arena *arena;
	struct mcp_server *server;
	void *host; /* the `context' of struct mcp_host */
	struct str method;
	struct str token; /* the bearer token; STR_NONE without one, and on stdio */

	/* Set by the admit hook. */
	struct str principal; /* what a session is tied to */
	struct str account; /* whose quota it draws on, if not the principal's */
	struct str
	    group; /* of principals who together get only one account's share of the server */
	struct str actor; /* who the audit log says it was */
	bool lacks_tool_search; /* so even unlisted tools are listed to this caller */
	void *caller;

	/* For the audit log. */
	bool is_denied; /* so its error is a refusal */
	struct json *notes;

	struct mcp_request *request; /* the protocol's own state */
};

enum mcp_admission {
	MCP_ADMITTED,
	MCP_NO_TOKEN,
	MCP_BAD_TOKEN,
	MCP_INSUFFICIENT_SCOPE,
	MCP_UNVERIFIED, /* the host cannot tell just now, so the client should try again */
};

enum mcp_offer {
	MCP_OFFERED,
	MCP_WITHHELD,
	MCP_UNDECIDED, /* the host cannot tell just now, so the listing fails */
};

struct mcp_tool {
	const char *name, *title, *description;
	const char *alias; /* another name to call it by; may be NULL */
	const struct arg *args;
	const char *output_schema; /* JSON text, or NULL */
	bool read_only, destructive, idempotent, open_world;
	bool is_unlisted; /* so only mcp_tools_offered() shows it */
	const char *app_uri; /* of its page, for clients that show those: see apps.h */

	/* JSON text to advertise in place of `args'.  run() then gets any object, to check itself.
	 */
	const char *input_schema;
	const char
	    *extras; /* JSON text of more members to list, such as icons and _meta; or NULL */

	/* Gets valid arguments only.  Returns one of the mcp_result_*(), or NULL as ask.h says. */
	struct json *(*run)(struct mcp_call *, const struct mcp_tool *, const struct json *args);

	/* Optional: whether it is shown to this caller.  A withheld tool refuses calls by itself.
	 */
	enum mcp_offer (*offers)(struct mcp_call *, const void *data);

	const void *data; /* the host's own */
	void (*release)(const void *data); /* optional; once it is refused, or gone and unused */
};

struct mcp_host {
	const char *name, *version, *instructions;
	void *context;
	int64_t call_timeout_ms; /* the deadline of each request's task, admission included */
	size_t calls_per_principal; /* in flight on HTTP; 0 for no limit */

	/*
	 * Runs first, in the task, and may wait.  Without the hook all are admitted.
	 * `method' is empty for whatever is not a request or a notification.  A large
	 * body is admitted twice, first unread and so with no method.  On stdio, whose
	 * one client started the program, only requests need admission.
	 */
	enum mcp_admission (*admit)(struct mcp_call *);

	/* Optional: this caller's instructions, in place of `instructions'. */
	const char *(*instruct)(struct mcp_call *);

	/* What the host does, and so may be advertised. */
	bool logs; /* calls mcp_log() */
	bool changes_lists; /* adds or removes tools, prompts or resources while serving */
	bool updates_resources; /* calls mcp_server_touch_resource() */
	bool has_apps; /* gives tools a page */

	/*
	 * Clients that open with `initialize' get logs and updates, and can be asked
	 * questions, only in a session.  On HTTP that binds them to one copy of the
	 * program, so sessions are kept only if this, their idle life, is not 0.
	 */
	int64_t session_idle_ms;

	/* Signs what is kept between rounds of questions.  Copies must share it; unset, it is
	 * random. */
	struct str state_key;
};

/* The server copies the structs that it is given, and borrows what they point to. */
struct mcp_server *mcp_server_new(struct reactor *, const struct mcp_host *);
void mcp_server_free(struct mcp_server *);
const struct mcp_host *mcp_server_host(const struct mcp_server *);

/* For the requests to come.  The key that signs states stays. */
void mcp_server_change_host(struct mcp_server *, const struct mcp_host *);

/* False if the name is taken or illegal, or the JSON text is not what the protocol allows. */
bool mcp_server_add_tool(struct mcp_server *, const struct mcp_tool *);

/* False if there is none.  Calls under way go on, and still use what was borrowed. */
bool mcp_server_remove_tool(struct mcp_server *, const char *name);

/* Whether a tool has this name or alias. */
bool mcp_server_has_tool(const struct mcp_server *, struct str name);

/* For tools that lead to others: the listing of each that is offered; NULL if the host cannot tell.
 */
const struct json *mcp_tools_offered(struct mcp_call *);

/* Validate the arguments and run the tool, which must exist.  `arguments' may be NULL. */
struct json *mcp_tool_call(struct mcp_call *, struct str name, const struct json *arguments);

/* End a request for a prompt or a resource with this error, by returning NULL next. */
void mcp_call_fail(struct mcp_call *, const char *text);

/*
 * The call is refused because its token has none of these scopes, a list that ends with NULL.
 * On HTTP a 403 that asks for one then replaces the result, so that the client can get it.
 */
void mcp_call_lack_scope(struct mcp_call *, const char *const *scopes);

/*
 * For the admit hook, once it has set the principal and before it does any work for them.
 * If they have too many requests in flight: false, and the hook returns MCP_ADMITTED at once.
 */
bool mcp_call_take_turn(struct mcp_call *);

/* Add the call's object to its line in the audit log.  Never add what a caller typed. */
void mcp_call_note(struct mcp_call *, const char *key, const struct json *);

/* How often the request has this HTTP header, and its first value. */
size_t mcp_call_header(const struct mcp_call *, const char *name, struct str *value);

/* Whether the request shows that a proxy passed it on. */
bool mcp_call_is_proxied(const struct mcp_call *);

/* Under this key of a request's _meta, facetd tells a child server who is calling. */
#define MCP_CALLER_KEY "facetd/caller"

/* A member of the request's _meta; NULL if it is absent. */
const struct json *mcp_call_meta(const struct mcp_call *, const char *key);

/* A result of one text block. */
struct json *mcp_result_text(struct mcp_call *, struct str text, bool is_error);

/* A failure, as text that begins with "Error: ". */
struct json *mcp_result_error(struct mcp_call *, const char *format, ...) PRINTF_LIKE(2, 3);

/*
 * A text block, and `body' as structuredContent if the revision has it.  Only for a success:
 * clients hold that to the output schema even in an error.
 */
struct json *mcp_result_structured(struct mcp_call *, struct str text, const struct json *body);

/* A text block that holds `body' as indented JSON; with `structured', also as the above. */
struct json *mcp_result_indented(struct mcp_call *, const struct json *body, bool structured);

/* A result of the blocks in the list `content': see content.h. */
struct json *mcp_result_blocks(struct mcp_call *, const struct json *content, bool is_error);

/* The error for the `errors' of args_validate(). */
struct json *mcp_result_invalid(struct mcp_call *, const char *tool, const char *errors);

/* A result that another server made, which must have a list of blocks, fitted to this client. */
struct json *mcp_result_relayed(struct mcp_call *, const struct json *result);
