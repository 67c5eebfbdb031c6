#include "mcp/server/capability.h"
#include "mcp/server/apps.h"
#include "mcp/server/methods.h"

static bool
has_completions(const struct mcp_server *server)
{
	const struct mcp_entry *entry;

	TAILQ_FOREACH (entry, &server->lists[MCP_PROMPTS], link)
		if (entry->prompt.complete != NULL)
			return true;
	TAILQ_FOREACH (entry, &server->lists[MCP_TEMPLATES], link)
		if (entry->resource.complete != NULL)
			return true;
	return false;
}

/* A list that is empty now counts if it may fill later. */
static bool
has_list(const struct mcp_server *server, enum mcp_list list)
{
	return server->host.changes_lists || !TAILQ_EMPTY(&server->lists[list]);
}

static bool
has_resources(const struct mcp_request *req)
{
	const struct mcp_entry *entry;

	TAILQ_FOREACH (entry, &req->server->lists[MCP_RESOURCES], link)
		if (!entry->resource.is_app || mcp_call_shows_apps(&req->call))
			return true;
	return has_list(req->server, MCP_TEMPLATES);
}

bool
mcp_capability_has(const struct mcp_request *req, enum mcp_capability capability)
{
	const struct mcp_server *server = req->server;
	bool can_follow = mcp_request_is_stateless(req) || req->batch->session != NULL;

	switch (capability) {
	case MCP_HAS_TOOLS:
		return has_list(server, MCP_TOOLS);
	case MCP_HAS_PROMPTS:
		return has_list(server, MCP_PROMPTS);
	case MCP_HAS_RESOURCES:
		return has_resources(req);
	case MCP_HAS_COMPLETIONS:
		return has_completions(server);
	case MCP_HAS_LOGGING:
		return can_follow && server->host.logs;
	case MCP_HAS_LIST_CHANGES:
		return server->host.changes_lists;
	case MCP_HAS_UPDATES:
		return can_follow && server->host.updates_resources;
	default:
		return true;
	}
}

const struct json *
mcp_capability_versions(struct arena *arena)
{
	struct json *versions = json_new_array(arena);

	json_push_cstr(versions, mcp_revision_names[MCP_STATELESS]);
	return versions;
}

static struct json *
put_list(const struct mcp_request *req, struct json *capabilities, const char *name)
{
	struct json *list = json_put_object(capabilities, name);

	if (mcp_capability_has(req, MCP_HAS_LIST_CHANGES))
		json_put_bool(list, "listChanged", true);
	return list;
}

static void
describe(struct mcp_request *req, struct json *result)
{
	const struct mcp_host *host = &req->server->host;
	struct json *capabilities = json_put_object(result, "capabilities");

	if (mcp_capability_has(req, MCP_HAS_TOOLS))
		put_list(req, capabilities, "tools");
	if (mcp_capability_has(req, MCP_HAS_PROMPTS))
		put_list(req, capabilities, "prompts");
	if (mcp_capability_has(req, MCP_HAS_RESOURCES)) {
		struct json *resources = put_list(req, capabilities, "resources");

		if (mcp_capability_has(req, MCP_HAS_UPDATES))
			json_put_bool(resources, "subscribe", true);
	}
	if (mcp_capability_has(req, MCP_HAS_COMPLETIONS) && req->revision >= MCP_2025_03_26)
		json_put_object(capabilities, "completions");
	if (mcp_capability_has(req, MCP_HAS_LOGGING))
		json_put_object(capabilities, "logging");
	if (mcp_call_shows_apps(&req->call))
		json_put_object(json_put_object(capabilities, "extensions"), MCP_APPS_EXTENSION);
	json_put_given_cstr(result, "instructions",
	    host->instruct != NULL ? host->instruct(&req->call) : host->instructions);
}

struct json *
mcp_method_initialize(struct mcp_request *req)
{
	struct json *result = json_new_object(req->call.arena);

	if (!mcp_request_is_handshake(req))
		return mcp_request_bad_params(req, "params.protocolVersion must be a string");
	json_put_cstr(result, "protocolVersion", mcp_revision_names[req->revision]);
	json_put(result, "serverInfo", req->server->identity);
	describe(req, result);
	return result;
}

struct json *
mcp_method_discover(struct mcp_request *req)
{
	struct json *result = json_new_object(req->call.arena);

	json_put(result, "supportedVersions", mcp_capability_versions(req->call.arena));
	describe(req, result);
	return result;
}
