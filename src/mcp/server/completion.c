#include "mcp/limits.h"
#include "mcp/server/methods.h"

static struct mcp_entry *
find_referent(const struct mcp_server *server, const struct json *ref)
{
	struct str uri = json_get_str(ref, "uri");
	struct mcp_entry *template;

	if (json_has_text(ref, "type", "ref/prompt"))
		return mcp_registry_find(server, MCP_PROMPTS, json_get_str(ref, "name"));
	if (!json_has_text(ref, "type", "ref/resource"))
		return NULL;
	template = mcp_registry_find(server, MCP_TEMPLATES, uri);
	return template != NULL ? template : mcp_registry_find(server, MCP_RESOURCES, uri);
}

static const struct json *
suggest(struct mcp_call *call, const struct mcp_entry *entry, const struct mcp_completion *asked)
{
	if (entry->list == MCP_PROMPTS && entry->prompt.complete != NULL)
		return entry->prompt.complete(call, &entry->prompt, asked);
	if (entry->list == MCP_TEMPLATES && entry->resource.complete != NULL)
		return entry->resource.complete(call, &entry->resource, asked);
	return json_new_array(call->arena);
}

struct json *
mcp_method_complete(struct mcp_request *req)
{
	const struct json *argument = mcp_request_param(req, "argument"), *all;
	const struct mcp_completion asked = { .name = json_get_str(argument, "name"),
		.value = json_get_str(argument, "value"),
		.context = json_get(mcp_request_param(req, "context"), "arguments") };
	struct json *result = json_new_object(req->call.arena), *completion, *values;
	const struct mcp_entry *entry;

	if (asked.name.ptr == NULL || asked.value.ptr == NULL)
		return mcp_request_bad_params(req, "params.argument needs a name and a value");
	entry = mcp_request_claim(req, find_referent(req->server, mcp_request_param(req, "ref")),
	    "params.ref names no prompt or resource");
	if (entry == NULL || (all = suggest(&req->call, entry, &asked)) == NULL)
		return NULL;
	values = json_copy(req->call.arena, all);
	json_truncate(values, MCP_MAX_COMPLETIONS);
	completion = json_put_object(result, "completion");
	json_put(completion, "values", values);
	json_put_int(completion, "total", (int64_t)json_count(all));
	json_put_bool(completion, "hasMore", json_count(all) > json_count(values));
	return result;
}
