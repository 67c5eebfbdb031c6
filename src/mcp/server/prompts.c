#include "mcp/server/prompts.h"
#include "mcp/server/methods.h"

static void
describe_arguments(struct json *listing, const struct mcp_prompt_arg *args)
{
	struct json *list = json_put_array(listing, "arguments");

	for (; args->name != NULL; args++) {
		struct json *item = json_push_object(list);

		json_put_cstr(item, "name", args->name);
		json_put_given_cstr(item, "description", args->description);
		json_put_bool(item, "required", args->required);
	}
}

bool
mcp_server_add_prompt(struct mcp_server *server, const struct mcp_prompt *prompt)
{
	struct mcp_entry *entry =
	    mcp_entry_new(MCP_PROMPTS, prompt->name, prompt->title, prompt->description);

	entry->prompt = *prompt;
	entry->alias = str_from(prompt->alias);
	entry->offers = prompt->offers;
	entry->release = prompt->release;
	entry->data = prompt->data;
	if (prompt->args != NULL)
		describe_arguments(entry->listing, prompt->args);
	return mcp_registry_add(server, entry, prompt->extras, entry->key.len > 0);
}

bool
mcp_server_remove_prompt(struct mcp_server *server, const char *name)
{
	return mcp_registry_remove(server, MCP_PROMPTS, str_from(name));
}

void
mcp_prompt_say(
    struct mcp_call *call, struct json *messages, const char *role, const struct json *block)
{
	struct json *message = json_push_object(messages);

	json_put_cstr(message, "role", role);
	json_put(message, "content",
	    mcp_revision_fit_block(call->arena, call->request->revision, block));
}

static const char *
arguments_error(struct arena *arena, const struct mcp_prompt_arg *args, const struct json *given)
{
	if (!json_is(given, JSON_OBJECT))
		return "params.arguments must be an object";
	JSON_FOREACH (member, given)
		if (!json_is(member->value, JSON_STRING))
			return "The arguments of a prompt must be strings";
	for (; args != NULL && args->name != NULL; args++)
		if (args->required && json_get(given, args->name) == NULL)
			return arena_printf(arena, "The argument %s is required", args->name);
	return NULL;
}

struct json *
mcp_method_get_prompt(struct mcp_request *req)
{
	struct str name = json_str(mcp_request_param(req, "name"));
	const struct json *arguments = mcp_request_param(req, "arguments"), *messages;
	const struct mcp_entry *entry = mcp_request_claim(
	    req, mcp_registry_find(req->server, MCP_PROMPTS, name), "Unknown prompt");
	struct json *result = json_new_object(req->call.arena);
	const char *error;

	if (entry == NULL)
		return NULL;
	req->subject = entry->key;
	if (arguments == NULL)
		arguments = json_new_object(req->call.arena);
	if ((error = arguments_error(req->call.arena, entry->prompt.args, arguments)) != NULL)
		return mcp_request_bad_params(req, error);
	if ((messages = entry->prompt.get(&req->call, &entry->prompt, arguments)) == NULL)
		return NULL;
	json_put_given_cstr(result, "description", entry->prompt.description);
	json_put(result, "messages", messages);
	return result;
}
