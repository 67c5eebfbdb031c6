/*
 * Questions for the client, from a tool, a prompt or a resource.
 *
 * In a session mcp_ask() waits for the answer.  The stateless revision cannot:
 * there the call ends with its questions, and is made again, from the top, with
 * the answers.  One way of writing serves both: ask before changing anything,
 * and return NULL if an answer is NULL.  The client is then sent the questions,
 * or told why there is no answer.  NULL for any other cause is an internal error.
 */
#pragma once

#include "mcp/server/server.h"

enum mcp_question {
	MCP_ASK_FORM, /* {message, requestedSchema} gives {action, content?}; never for secrets */
	MCP_ASK_MODEL, /* {messages, maxTokens} gives {role, content, model} */
	MCP_ASK_ROOTS, /* NULL gives {roots} */
};

bool mcp_can_ask(const struct mcp_call *, enum mcp_question);

/* `key' names the question within the call.  Only the outline of the answer is checked. */
const struct json *mcp_ask(
    struct mcp_call *, const char *key, enum mcp_question, const struct json *params);
