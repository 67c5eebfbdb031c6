/* JSON-RPC 2.0 as MCP uses it: params and results are objects, and an id is never null. */
#pragma once

#include "base/json.h"

#define MCP_KEY(name) "io.modelcontextprotocol/" name

enum mcp_code {
	MCP_PARSE_ERROR = -32700,
	MCP_INVALID_REQUEST = -32600,
	MCP_NO_SUCH_METHOD = -32601,
	MCP_INVALID_PARAMS = -32602,
	MCP_INTERNAL_ERROR = -32603,
	MCP_NO_SUCH_RESOURCE = -32002,
	MCP_HEADER_MISMATCH = -32020,
	MCP_CAPABILITY_MISSING = -32021,
	MCP_VERSION_NOT_SERVED = -32022,

	/* Our own, outside the reserved range. */
	MCP_NOT_ADMITTED = -31001,
	MCP_BUSY = -31002,
	MCP_NO_SUCH_SESSION = -31003,
};

enum mcp_kind {
	MCP_MALFORMED,
	MCP_REQUEST,
	MCP_NOTIFICATION,
	MCP_RESPONSE,
};

/* What is absent or unusable is NULL; a response that is an error has no result. */
struct mcp_message {
	enum mcp_kind kind;
	struct str method;
	const struct json *id, *params, *meta, *result;
};

struct mcp_message mcp_message_read(const struct json *);

/* Whether it can be a request's id or a progress token: a string or an integer. */
bool mcp_id_is_valid(const struct json *);
bool mcp_id_eq(const struct json *, const struct json *);

/*
 * Add to `headers' each Mcp-Param header that the schema asks for with x-mcp-header, and the
 * argument that it repeats; null if that is absent.
 */
void mcp_param_headers(struct json *headers, const struct json *schema, const struct json *args);

/* Each is one line.  Without an id a request is a notification; `params' and `data' may be NULL. */
struct str mcp_message_request(
    struct arena *, const struct json *id, const char *method, const struct json *params);
struct str mcp_message_result(struct arena *, const struct json *id, const struct json *result);
struct str mcp_message_error(struct arena *, const struct json *id, enum mcp_code, const char *text,
    const struct json *data);
