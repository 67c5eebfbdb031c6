#include <inttypes.h>

#include "extension/registration.h"
#include "mcp/server/resources.h"
#include "schema/args_import.h"
#include "service/size_guard.h"

static void
release(const void *data)
{
	const struct registration *registration = data;

	extension_release(registration->item->extension);
	arena_free(registration->arena);
}

static enum mcp_offer
offers(struct mcp_call *request, const void *data)
{
	const struct registration *registration = data;

	return registration->authorizer != NULL ?
	    registration->authorizer->offers(request, registration->item) :
	    MCP_OFFERED;
}

static bool
is_authorized(const struct registration *registration, struct extension_call *call)
{
	call->item = registration->item;
	call->name = registration->name;
	return registration->authorizer == NULL || registration->authorizer->authorize(call);
}

static bool
has_block(const struct json *element)
{
	const struct json *type = json_get(element, "type");

	return json_is(json_is_text(type, "text") ? json_get(element, "text") : type, JSON_STRING);
}

static bool
has_message(const struct json *element)
{
	const struct json *role = json_get(element, "role");

	return (json_is_text(role, "user") || json_is_text(role, "assistant")) &&
	    has_block(json_get(element, "content"));
}

static bool
has_contents(const struct json *element)
{
	return json_is(json_get(element, "uri"), JSON_STRING) &&
	    (json_is(json_get(element, "text"), JSON_STRING) ||
		json_is(json_get(element, "blob"), JSON_STRING));
}

/* The result, if its list at `key' is well formed.  Otherwise NULL, with the call's error set. */
static const struct json *
serve(struct extension_call *call, const char *key, bool (*is_well_formed)(const struct json *))
{
	struct mcp_call *request = call->request;
	const struct json *result = call->item->serve(call);
	bool is_sound = json_is(json_get(result, key), JSON_ARRAY);

	JSON_FOREACH (element, json_get(result, key))
		is_sound &= is_well_formed(element->value);
	if (is_sound)
		return result;
	if (task_is_interrupted(request->task))
		call->error =
		    arena_printf(request->arena, "MCP tool timed out after %" PRId64 " seconds.",
			mcp_server_host(request->server)->call_timeout_ms / 1000);
	else if (result != NULL || call->error == NULL)
		call->error = arena_printf(
		    request->arena, "Internal error in %s: its answer is malformed.", call->name);
	return NULL;
}

static bool
hint(const struct extension_item *item, const char *name, bool fallback)
{
	const struct json *given = json_get(json_get(item->listing, "annotations"), name);

	return json_is(given, JSON_BOOL) ? json_is_true(given) : fallback;
}

/* The size of the result as text.  Images do not count: their cost does not follow their bytes. */
static size_t
size_of(const struct json *result)
{
	size_t size = 0, structured = json_size(json_get(result, "structuredContent"));

	JSON_FOREACH (block, json_get(result, "content")) {
		const struct json *type = json_get(block->value, "type");

		if (json_is_text(type, "text"))
			size += json_get_str(block->value, "text").len + 1;
		else if (!json_is_text(type, "image"))
			size += json_size(block->value);
	}
	return size > structured ? size - 1 : structured;
}

static struct json *
run_tool(struct mcp_call *request, const struct mcp_tool *tool, const struct json *arguments)
{
	const struct registration *registration = tool->data;
	struct extension_call call = { .request = request };
	const struct json *result;
	const char *errors;

	if (!is_authorized(registration, &call))
		return mcp_result_error(request, "%s", call.error);
	if ((call.arguments = args_validate_root(
		 request->arena, registration->args, arguments, &errors)) == NULL)
		return mcp_result_invalid(request, tool->name, errors);
	if ((result = serve(&call, "content", has_block)) == NULL)
		return mcp_result_error(request, "%s", call.error);
	if (registration->max_bytes == 0 || size_of(result) <= registration->max_bytes)
		return mcp_result_relayed(request, result);
	return mcp_result_error(request, "%s",
	    size_guard_refusal(request->arena, size_of(result), registration->max_bytes,
		WORDS(tool->read_only ?
			"Ask for less." :
			"The tool did run, so check what it changed before asking for less.")));
}

static const struct json *
get_prompt(struct mcp_call *request, const struct mcp_prompt *prompt, const struct json *arguments)
{
	struct extension_call call = { .request = request, .arguments = arguments };
	struct json *messages = json_new_array(request->arena);
	const struct json *result;

	if (!is_authorized(prompt->data, &call) ||
	    (result = serve(&call, "messages", has_message)) == NULL) {
		mcp_call_fail(request, call.error);
		return NULL;
	}
	JSON_FOREACH (message, json_get(result, "messages"))
		mcp_prompt_say(request, messages, json_get_cstr(message->value, "role"),
		    json_get(message->value, "content"));
	return messages;
}

static const struct json *
read_resource(struct mcp_call *request, const struct mcp_resource *resource, struct str uri,
    const struct json *variables)
{
	struct extension_call call = { .request = request, .arguments = variables, .uri = uri };
	const struct json *result;

	if (is_authorized(resource->data, &call) &&
	    (result = serve(&call, "contents", has_contents)) != NULL)
		return json_get(result, "contents");
	mcp_call_fail(request, call.error);
	return NULL;
}

/* One malformed member could make a client drop the whole list, so few are passed on. */
static const char *
extras_of(const struct registration *registration)
{
	struct arena *arena = registration->arena;
	const struct json *given = json_get(registration->item->listing, "_meta");
	struct json *extras = json_new_object(arena), *meta;

	if (!json_is(given, JSON_OBJECT))
		return NULL;
	json_put(extras, "_meta", meta = json_copy(arena, given));
	json_remove(meta, EXTENSION_PROTECT_KEY);
	json_remove(meta, EXTENSION_PERMISSION_KEY);
	return json_count(meta) > 0 ? json_text(arena, extras).ptr : NULL;
}

static bool
add_tool(struct registration *registration)
{
	const struct extension_item *item = registration->item;
	struct arena *arena = registration->arena;
	const struct json *listing = item->listing, *input = json_get(listing, "inputSchema");
	const struct json *output = json_get(listing, "outputSchema");
	const char *title = json_get_cstr(listing, "title");
	bool read_only = extension_item_is_read_only(item);

	registration->args = args_import(arena, input);
	return mcp_server_add_tool(registration->server,
	    &(struct mcp_tool){ .name = registration->name,
		.alias = registration->alias,
		.title = title != NULL ? title :
					 json_get_cstr(json_get(listing, "annotations"), "title"),
		.description = json_get_cstr(listing, "description"),
		.input_schema = input != NULL ? json_text(arena, input).ptr : "",
		.output_schema =
		    json_has_text(output, "type", "object") ? json_text(arena, output).ptr : NULL,
		.extras = extras_of(registration),
		.read_only = read_only,
		.destructive = hint(item, "destructiveHint", !read_only),
		.idempotent = hint(item, "idempotentHint", read_only),
		.open_world = hint(item, "openWorldHint", true),
		.is_unlisted = registration->is_unlisted,
		.run = run_tool,
		.offers = offers,
		.data = registration,
		.release = release });
}

static bool
add_prompt(const struct registration *registration)
{
	const struct extension_item *item = registration->item;
	const struct json *listed = json_get(item->listing, "arguments");
	struct mcp_prompt_arg *args =
	    arena_array(registration->arena, json_count(listed) + 1, sizeof(*args));
	size_t count = 0;

	JSON_FOREACH (element, listed)
		if (json_is(json_get(element->value, "name"), JSON_STRING))
			args[count++] =
			    (struct mcp_prompt_arg){ json_get_cstr(element->value, "name"),
				    json_get_cstr(element->value, "description"),
				    json_is_true(json_get(element->value, "required")) };
	return mcp_server_add_prompt(registration->server,
	    &(struct mcp_prompt){ .name = registration->name,
		.alias = registration->alias,
		.title = json_get_cstr(item->listing, "title"),
		.description = json_get_cstr(item->listing, "description"),
		.args = args,
		.extras = extras_of(registration),
		.get = get_prompt,
		.offers = offers,
		.data = registration,
		.release = release });
}

const char *
registration_uri(const struct extension_item *item)
{
	return json_get_cstr(
	    item->listing, json_get(item->listing, "uri") != NULL ? "uri" : "uriTemplate");
}

static bool
add_resource(const struct registration *registration)
{
	const struct extension_item *item = registration->item;

	return mcp_server_add_resource(registration->server,
	    &(struct mcp_resource){ .uri = registration_uri(item),
		.name = registration->name,
		.title = json_get_cstr(item->listing, "title"),
		.description = json_get_cstr(item->listing, "description"),
		.mime_type = json_get_cstr(item->listing, "mimeType"),
		.extras = extras_of(registration),
		.read = read_resource,
		.offers = offers,
		.data = registration,
		.release = release });
}

bool
registration_add(const struct registration *wanted)
{
	struct arena *arena = arena_new();
	struct registration *copy = ARENA_NEW(arena, struct registration);

	*copy = *wanted;
	copy->arena = arena;
	copy->name = arena_strdup(arena, wanted->name);
	copy->alias = arena_strdup(arena, wanted->alias);
	copy->item->extension->holders++;
	if (copy->item->kind == EXTENSION_TOOL)
		return add_tool(copy);
	return copy->item->kind == EXTENSION_PROMPT ? add_prompt(copy) : add_resource(copy);
}

void
registration_remove(const struct registration *registration)
{
	if (registration->item->kind == EXTENSION_TOOL)
		mcp_server_remove_tool(registration->server, registration->name);
	else if (registration->item->kind == EXTENSION_PROMPT)
		mcp_server_remove_prompt(registration->server, registration->name);
	else
		mcp_server_remove_resource(
		    registration->server, registration_uri(registration->item));
}
