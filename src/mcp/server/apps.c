#include "mcp/server/apps.h"
#include "mcp/server/session.h"

bool
mcp_apps_declared(const struct json *capabilities)
{
	const struct json *apps =
	    json_get(json_get(capabilities, "extensions"), MCP_APPS_EXTENSION);

	return json_lists(json_get(apps, "mimeTypes"), STR(MCP_APP_MIME_TYPE));
}

bool
mcp_call_shows_apps(const struct mcp_call *call)
{
	const struct mcp_request *req = call->request;

	/* A page draws from structuredContent, which earlier revisions lack. */
	if (!req->server->host.has_apps || req->revision < MCP_2025_06_18)
		return false;
	if (mcp_request_is_stateless(req))
		return mcp_apps_declared(
		    json_get(req->message.meta, MCP_KEY("clientCapabilities")));
	if (mcp_request_is_handshake(req))
		return mcp_apps_declared(mcp_request_param(req, "capabilities"));
	return req->batch->session != NULL ? req->batch->session->shows_apps :
					     req->batch->shows_apps;
}

void
mcp_apps_attach(struct json *listing, const char *uri)
{
	struct json *meta = json_copy(json_arena(listing), json_get(listing, "_meta"));

	json_put_cstr(json_put_object(meta, "ui"), "resourceUri", uri);
	json_put_cstr(meta, "ui/resourceUri", uri); /* where older hosts look */
	json_put(listing, "_meta", meta);
}
