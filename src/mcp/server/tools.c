#include "base/yield.h"
#include "mcp/content.h"
#include "mcp/server/methods.h"
#include "mcp/server/mirror.h"

#define MAX_NAME 128
#define NAME_BYTES STR_LETTERS STR_DIGITS "_.-"

static bool
put_schema(struct mcp_entry *entry, const char *key, const char *text)
{
	const struct json *schema = json_read(entry->arena, str_from(text), NULL);

	json_put(entry->listing, key, schema);
	return json_has_text(schema, "type", "object");
}

static const struct json *
annotations_of(struct arena *arena, const struct mcp_tool *tool)
{
	struct json *hints = json_new_object(arena);

	json_put_given_cstr(hints, "title", tool->title);
	json_put_bool(hints, "readOnlyHint", tool->read_only);
	json_put_bool(hints, "destructiveHint", tool->destructive);
	if (!tool->read_only) /* the protocol gives the hint no meaning otherwise */
		json_put_bool(hints, "idempotentHint", tool->idempotent);
	json_put_bool(hints, "openWorldHint", tool->open_world);
	return hints;
}

static bool
describe_tool(struct mcp_entry *entry, const struct mcp_tool *tool)
{
	struct json *listing = entry->listing;

	if (tool->input_schema == NULL)
		json_put(listing, "inputSchema", args_schema(entry->arena, tool->args));
	else if (!put_schema(entry, "inputSchema", tool->input_schema) ||
	    !mcp_mirror_check_schema(entry->arena, json_get(listing, "inputSchema")))
		return false;
	if (tool->output_schema != NULL && !put_schema(entry, "outputSchema", tool->output_schema))
		return false;
	json_put(listing, "annotations", annotations_of(entry->arena, tool));
	return true;
}

bool
mcp_server_add_tool(struct mcp_server *server, const struct mcp_tool *tool)
{
	/* The title goes in the annotations alone, where clients of every revision look. */
	struct mcp_entry *entry = mcp_entry_new(MCP_TOOLS, tool->name, NULL, tool->description);

	entry->tool = *tool;
	entry->alias = str_from(tool->alias);
	entry->offers = tool->offers;
	entry->release = tool->release;
	entry->data = tool->data;
	return mcp_registry_add(server, entry, tool->extras,
	    entry->key.len <= MAX_NAME && str_is_made_of(tool->name, NAME_BYTES) &&
		describe_tool(entry, tool));
}

bool
mcp_server_remove_tool(struct mcp_server *server, const char *name)
{
	return mcp_registry_remove(server, MCP_TOOLS, str_from(name));
}

bool
mcp_server_has_tool(const struct mcp_server *server, struct str name)
{
	return mcp_registry_find(server, MCP_TOOLS, name) != NULL;
}

struct json *
mcp_result_blocks(struct mcp_call *call, const struct json *content, bool is_error)
{
	struct json *result = json_new_object(call->arena);
	struct json *fitted = json_put_array(result, "content");

	JSON_FOREACH (block, content)
		json_push(fitted,
		    mcp_revision_fit_block(call->arena, call->request->revision, block->value));
	json_put_bool(result, "isError", is_error);
	return result;
}

struct json *
mcp_result_text(struct mcp_call *call, struct str text, bool is_error)
{
	struct json *content = JSON_ARRAY_OF(call->arena, mcp_block_text(call->arena, text));

	return mcp_result_blocks(call, content, is_error);
}

static struct json *
with_structure(const struct mcp_call *call, struct json *result, const struct json *body)
{
	if (body != NULL && call->request->revision >= MCP_2025_06_18)
		json_put(result, "structuredContent", body);
	return result;
}

struct json *
mcp_result_structured(struct mcp_call *call, struct str text, const struct json *body)
{
	return with_structure(call, mcp_result_text(call, text, false), body);
}

struct json *
mcp_result_indented(struct mcp_call *call, const struct json *body, bool structured)
{
	return mcp_result_structured(
	    call, json_indented(call->arena, body), structured ? body : NULL);
}

struct json *
mcp_result_error(struct mcp_call *call, const char *format, ...)
{
	const char *cause = FORMAT_ARGS(call->arena, format);

	return mcp_result_text(call, str_printf(call->arena, "Error: %s", cause), true);
}

struct json *
mcp_result_invalid(struct mcp_call *call, const char *tool, const char *errors)
{
	return mcp_result_error(call, "Validation error in %s: %s", tool, errors);
}

struct json *
mcp_result_relayed(struct mcp_call *call, const struct json *result)
{
	const struct json *structured = json_get(result, "structuredContent");
	struct json *fitted = mcp_result_blocks(
	    call, json_get(result, "content"), json_is_true(json_get(result, "isError")));

	return with_structure(call, fitted, json_is(structured, JSON_OBJECT) ? structured : NULL);
}

struct json *
mcp_tool_call(struct mcp_call *call, struct str name, const struct json *arguments)
{
	const struct mcp_entry *entry =
	    mcp_entry_hold(mcp_registry_find(call->request->server, MCP_TOOLS, name), call->arena);
	const struct mcp_tool *tool = &entry->tool;
	const char *errors;
	bool allowed;

	call->request->subject = entry->key;
	call->request->may_write = !tool->read_only;
	if (tool->input_schema != NULL)
		return tool->run(call, tool,
		    json_is_nothing(arguments) ? json_new_object(call->arena) : arguments);
	allowed = yield_allow_implicit(true);
	arguments = args_validate(call->arena, tool->args, arguments, &errors);
	yield_allow_implicit(allowed);
	if (arguments != NULL)
		return tool->run(call, tool, arguments);
	return mcp_result_invalid(call, tool->name, errors);
}

struct json *
mcp_method_call_tool(struct mcp_request *req)
{
	const struct json *name = mcp_request_param(req, "name");
	const struct json *arguments = mcp_request_param(req, "arguments");

	if (!json_is(name, JSON_STRING))
		return mcp_request_bad_params(req, "params.name must be a string");
	if (arguments != NULL && !json_is(arguments, JSON_OBJECT))
		return mcp_request_bad_params(req, "params.arguments must be an object");
	if (!mcp_server_has_tool(req->server, json_str(name)))
		return mcp_request_bad_params(req, "Unknown tool; tools/list names them");
	return mcp_tool_call(&req->call, json_str(name), arguments);
}
