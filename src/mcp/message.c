#include "mcp/message.h"

bool
mcp_id_is_valid(const struct json *id)
{
	return json_is(id, JSON_STRING) ||
	    (json_is(id, JSON_NUMBER) && str_trim(json_scalar_text(id), "-0123456789").len == 0);
}

bool
mcp_id_eq(const struct json *a, const struct json *b)
{
	return mcp_id_is_valid(a) && json_is(b, json_kind(a)) &&
	    str_eq(json_scalar_text(a), json_scalar_text(b));
}

static enum mcp_kind
kind_of(const struct json *document)
{
	const struct json *id = json_get(document, "id"), *method = json_get(document, "method");
	const struct json *params = json_get(document, "params");
	const struct json *result = json_get(document, "result");
	const struct json *error = json_get(document, "error");

	if (!json_has_text(document, "jsonrpc", "2.0"))
		return MCP_MALFORMED;
	if (method != NULL) {
		/* Some clients write absent params as null. */
		if (!json_is(method, JSON_STRING) ||
		    !(json_is_nothing(params) || json_is(params, JSON_OBJECT)))
			return MCP_MALFORMED;
		if (id == NULL)
			return MCP_NOTIFICATION;
		return mcp_id_is_valid(id) ? MCP_REQUEST : MCP_MALFORMED;
	}
	if (result == NULL ? json_is(error, JSON_OBJECT) :
			     error == NULL && json_is(result, JSON_OBJECT) && mcp_id_is_valid(id))
		return MCP_RESPONSE;
	return MCP_MALFORMED;
}

struct mcp_message
mcp_message_read(const struct json *document)
{
	const struct json *id = json_get(document, "id"), *params = json_get(document, "params");
	struct mcp_message message = { .kind = kind_of(document) };

	message.id = mcp_id_is_valid(id) ? id : NULL;
	if (message.kind == MCP_RESPONSE) {
		message.result = json_get(document, "result");
	} else if (message.kind != MCP_MALFORMED) {
		message.method = json_get_str(document, "method");
		message.params = json_is(params, JSON_OBJECT) ? params : NULL;
		message.meta = json_get(params, "_meta");
	}
	return message;
}

void
mcp_param_headers(struct json *headers, const struct json *schema, const struct json *args)
{
	const char *name = json_get_str(schema, "x-mcp-header").ptr;

	if (name != NULL)
		json_put(headers, arena_printf(json_arena(headers), "Mcp-Param-%s", name), args);
	JSON_FOREACH (property, json_get(schema, "properties"))
		mcp_param_headers(headers, property->value, json_find(args, property->key));
}

static struct json *
envelope(struct arena *arena, const struct json *id)
{
	struct json *message = json_new_object(arena);

	json_put_cstr(message, "jsonrpc", "2.0");
	json_put_given(message, "id", id);
	return message;
}

struct str
mcp_message_request(
    struct arena *arena, const struct json *id, const char *method, const struct json *params)
{
	struct json *message = envelope(arena, id);

	json_put_cstr(message, "method", method);
	json_put_given(message, "params", params);
	return json_text(arena, message);
}

struct str
mcp_message_result(struct arena *arena, const struct json *id, const struct json *result)
{
	struct json *message = envelope(arena, id);

	json_put(message, "result", result);
	return json_text(arena, message);
}

struct str
mcp_message_error(struct arena *arena, const struct json *id, enum mcp_code code, const char *text,
    const struct json *data)
{
	struct json *message = envelope(arena, id);
	struct json *error = json_put_object(message, "error");

	json_put_int(error, "code", code);
	json_put_cstr(error, "message", text);
	json_put_given(error, "data", data);
	return json_text(arena, message);
}
