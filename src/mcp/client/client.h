/*
 * The client's side of MCP, in either era, over a program's standard streams or
 * Streamable HTTP.  One task, the owner, opens a client, watches it and closes it,
 * as often as it likes.  Any number of tasks make requests.  None is ever sent twice.
 *
 * An error is text that follows the server's name, as in "has ended", and holds nothing
 * that only the operator may know.
 */
#pragma once

#include "base/json.h"
#include "http/client.h"
#include "process/child.h"

struct mcp_client;

struct mcp_outgoing_request {
	const char *method;
	const struct json *params; /* may be NULL; the protocol's part of _meta is added */
	const struct json *input_schema; /* of a tool, for the arguments that headers repeat */
	int64_t until; /* the task's deadline binds too */
	int64_t patience_ms; /* past a call's deadline, after which a silent program has hung */

	/* Gets the params of a notice of progress, from the event loop.  May be NULL. */
	void (*on_progress)(void *context, const struct json *params);
	void *context;
};

/* Exactly one member is set. */
struct mcp_reply {
	const struct json *result;
	const struct json *rpc_error; /* the error object that the server sent */
	const char *error; /* why there is no reply */
};

/* `name' is for the log.  The program is borrowed; `headers' are as http_fetch() takes them. */
struct mcp_client *mcp_client_of_program(
    struct reactor *, const char *name, const struct child_program *);
struct mcp_client *mcp_client_of_url(struct reactor *, struct http_client *, const char *name,
    const char *url, const char *const *headers);

/* Drop a reference.  The owner must close the client first.  Accepts NULL. */
void mcp_client_release(struct mcp_client *);

/* Start or reach the server, and agree on a revision.  Close it afterwards, even if false. */
bool mcp_client_open(struct mcp_client *, struct task *owner, int64_t until);

/*
 * Kill a program that has failed, or stop a sound one, and wait for its end unless the
 * owner is interrupted.  Returns the error with what else is known, for the operator.
 */
const char *mcp_client_close(struct mcp_client *, struct arena *);

/* NULL while it is open and sound.  The owner is woken when that ends. */
const char *mcp_client_error(const struct mcp_client *);

/* Give the server up, unless it has failed already.  Requests that wait on a program fail. */
void mcp_client_fail(struct mcp_client *, const char *error);

/* Whether a list may have changed since this was last asked.  The owner is woken by that too. */
bool mcp_client_take_change(struct mcp_client *);

/* The reply belongs to the arena.  If the wait ends early, the request is cancelled. */
struct mcp_reply mcp_client_request(
    struct mcp_client *, struct task *, struct arena *, const struct mcp_outgoing_request *);

/* {tools, prompts, resources, resourceTemplates}, through all pages; or NULL and an error. */
const struct json *mcp_client_list(
    struct mcp_client *, struct arena *, int64_t until, const char **error);
