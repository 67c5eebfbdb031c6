#include "mcp/server/methods.h"
#include "mcp/server/audit.h"
#include "mcp/server/capability.h"
#include "mcp/server/client_request.h"
#include "mcp/server/mirror.h"
#include "mcp/server/notify.h"

enum trait {
	HANDSHAKE_ONLY = 1 << 0,
	STATELESS_ONLY = 1 << 1,
	CACHEABLE = 1 << 2,
	MAY_ASK = 1 << 3,
};

struct method {
	const char *name;
	struct json *(*run)(struct mcp_request *);
	enum mcp_capability needs;
	unsigned traits;
	const char *subject; /* the param that names what it acts on */
};

static struct json *
ping(struct mcp_request *req)
{
	return json_new_object(req->call.arena);
}

static const struct method methods[] = {
	{ "tools/call", mcp_method_call_tool, MCP_HAS_TOOLS, MAY_ASK, "name" },
	{ "tools/list", mcp_method_list, MCP_HAS_TOOLS, CACHEABLE, NULL },
	{ "initialize", mcp_method_initialize, MCP_HAS_CORE, HANDSHAKE_ONLY, NULL },
	{ "ping", ping, MCP_HAS_CORE, HANDSHAKE_ONLY, NULL },
	{ "server/discover", mcp_method_discover, MCP_HAS_CORE, STATELESS_ONLY | CACHEABLE, NULL },
	{ "subscriptions/listen", mcp_method_listen, MCP_HAS_CORE, STATELESS_ONLY, NULL },
	{ "prompts/list", mcp_method_list, MCP_HAS_PROMPTS, CACHEABLE, NULL },
	{ "prompts/get", mcp_method_get_prompt, MCP_HAS_PROMPTS, MAY_ASK, "name" },
	{ "resources/list", mcp_method_list, MCP_HAS_RESOURCES, CACHEABLE, NULL },
	{ "resources/templates/list", mcp_method_list, MCP_HAS_RESOURCES, CACHEABLE, NULL },
	{ "resources/read", mcp_method_read_resource, MCP_HAS_RESOURCES, CACHEABLE | MAY_ASK,
	    "uri" },
	{ "resources/subscribe", mcp_method_subscribe, MCP_HAS_UPDATES, HANDSHAKE_ONLY, NULL },
	{ "resources/unsubscribe", mcp_method_unsubscribe, MCP_HAS_UPDATES, HANDSHAKE_ONLY, NULL },
	{ "completion/complete", mcp_method_complete, MCP_HAS_COMPLETIONS, 0, NULL },
	{ "logging/setLevel", mcp_method_set_level, MCP_HAS_LOGGING, HANDSHAKE_ONLY, NULL },
};

static const struct method *
find_method(struct str name)
{
	for (size_t i = 0; i < nitems(methods); i++)
		if (str_is(name, methods[i].name))
			return &methods[i];
	return NULL;
}

static bool
is_served(const struct mcp_request *req, const struct method *method)
{
	unsigned barred = mcp_request_is_stateless(req) ? HANDSHAKE_ONLY : STATELESS_ONLY;

	return method != NULL && !(method->traits & barred) &&
	    mcp_capability_has(req, method->needs);
}

static void
refuse_version(struct mcp_request *req, const struct json *requested)
{
	struct json *data = json_new_object(req->call.arena);

	json_put(data, "supported", mcp_capability_versions(req->call.arena));
	json_put(data, "requested", requested);
	mcp_request_fail(req, 400, MCP_VERSION_NOT_SERVED, "Unsupported protocol version");
	req->error.data = data;
}

/* A stateless request must describe itself.  The protocol fixes the order of these checks. */
static bool
check_description(struct mcp_request *req, const struct method *method)
{
	const struct json *version = json_get(req->message.meta, MCP_KEY("protocolVersion"));

	if (!json_is(version, JSON_STRING) ||
	    !json_is(json_get(req->message.meta, MCP_KEY("clientCapabilities")), JSON_OBJECT)) {
		mcp_request_fail(req, 400, MCP_INVALID_PARAMS,
		    "params._meta needs " MCP_KEY("protocolVersion") " and " MCP_KEY(
			"clientCapabilities"));
		return false;
	}
	if (!mcp_mirror_check_version(req, json_str(version)))
		return false;
	if (!json_is_text(version, mcp_revision_names[MCP_STATELESS])) {
		refuse_version(req, version);
		return false;
	}
	return mcp_mirror_check(req, method != NULL ? method->subject : NULL);
}

static struct json *
run_stateless(struct mcp_request *req, const struct method *method)
{
	const struct json *level = json_get(req->message.meta, MCP_KEY("logLevel"));
	struct json *result;

	if (!json_is_nothing(level) && str_index(json_str(level), mcp_level_names) < 0)
		return mcp_request_bad_params(req, "Unknown log level");
	if ((method->traits & MAY_ASK) && !client_requests_resume(req))
		return NULL;
	if ((result = method->run(req)) != NULL && (method->traits & CACHEABLE)) {
		/* What is offered may differ by caller, and from one call to the next. */
		json_put_int(result, "ttlMs", 0);
		json_put_cstr(result, "cacheScope", "private");
	}
	return result;
}

void
mcp_methods_stamp(const struct mcp_request *req, struct json *result)
{
	const struct json *given = json_get(result, "_meta");
	struct arena *arena = req->call.arena;
	struct json *meta =
	    json_is(given, JSON_OBJECT) ? json_copy(arena, given) : json_new_object(arena);

	if (json_get(result, "resultType") == NULL)
		json_put_cstr(result, "resultType", "complete");
	json_put(meta, MCP_KEY("serverInfo"), req->server->identity);
	json_put(result, "_meta", meta);
}

struct json *
mcp_methods_run(struct mcp_request *req)
{
	const struct method *method = find_method(req->message.method);
	bool stateless = mcp_request_is_stateless(req);
	struct json *result;

	if (stateless && !check_description(req, method))
		return NULL;

	/* After a handshake, 404 would tell the client that its session has died. */
	if (!is_served(req, method))
		return mcp_request_fail(
		    req, stateless ? 404 : 200, MCP_NO_SUCH_METHOD, "Method not found");

	result = stateless ? run_stateless(req, method) : method->run(req);
	if (result == NULL && req->error.status == 0)
		result = client_requests_outcome(req);
	if (method->subject != NULL)
		mcp_audit(req, result);
	if (result != NULL && stateless)
		mcp_methods_stamp(req, result);
	return result;
}
