#include "service/host.h"
#include "base/fold.h"
#include "base/log.h"
#include "mcp/server/apps.h"
#include "service/app.h"
#include "service/model_schema.h"
#include "service/prompts.h"
#include "service/registry.h"
#include "superset/model/api_key.h"
#include "superset/model/stored_token.h"

static bool
has_stored_token(const struct service *service, const struct mcp_call *request)
{
	return service->stored_tokens != NULL && str_starts(request->token, STORED_TOKEN_PREFIX);
}

static enum mcp_admission
identify(const struct service *service, struct mcp_call *request, struct identity *identity)
{
	struct task *task = request->task;

	if (service->fixed_user != NULL) {
		*identity = (struct identity){ .name = str_from(service->fixed_user) };
		return MCP_ADMITTED;
	}

	/* A call that is stuck before its token is confirmed can be cancelled for as long as it
	 * lasts. */
	if (has_stored_token(service, request))
		return stored_token_identify(service->stored_tokens, task, request->token,
		    service->options->call_timeout * 1000, identity);
	if (auth_is_api_key(service->auth, request->token))
		return api_key_identify(service->superset, task, request->token, identity);
	return auth_identify(service->auth, task, request->arena, request->token, identity);
}

static enum mcp_admission
confirm_token(struct call *call)
{
	for (;;) {
		enum mcp_admission admission = stored_token_confirm(call->service->stored_tokens,
		    call->metadata, call->request->token, &call->identity);

		if (!call->metadata->is_outdated)
			return admission;
		call_reopen(call);
		if (call->metadata->error.code == ERROR_NO_USER)
			return MCP_BAD_TOKEN;
	}
}

static enum mcp_admission
admit_to(const struct service *service, struct mcp_call *request)
{
	struct identity identity;
	enum mcp_admission admission = identify(service, request, &identity);
	struct call *call;

	if (admission != MCP_ADMITTED)
		return admission;
	if (request->token.ptr == NULL && mcp_call_is_proxied(request)) {
		log_rate_limited(LOG_LEVEL_WARNING,
		    "dev_user does not serve a request that came through a proxy");
		return MCP_NO_TOKEN;
	}

	/* Guests may share a name, with one another or with a user. */
	request->principal =
	    identity.guest != NULL ? request->token : arena_str(request->arena, identity.name);
	request->actor = identity.guest != NULL ? STR("a guest") : request->principal;
	if (identity.guest == NULL)
		request->account = fold_lower(request->arena, identity.name);
	else
		request->group = STR("Guests"); /* no account has a capital letter */
	request->lacks_tool_search = identity.guest != NULL && !service->options->search;

	/* A cancellation must get through even when the database is what is stuck. */
	if (str_starts(request->method, "notifications/") || !mcp_call_take_turn(request))
		return MCP_ADMITTED;
	request->caller = call = call_new(service, request->task, &identity);
	call->request = request;
	if (identity.guest == NULL && call->metadata->error.code == ERROR_NONE)
		request->actor = arena_str(request->arena, call->user->username);
	if (call->metadata->error.code != ERROR_NO_USER)
		return has_stored_token(service, request) ? confirm_token(call) : MCP_ADMITTED;
	log_rate_limited(LOG_LEVEL_INFO, "refused \"%.*s\": %s", STR_ARG(identity.name),
	    call->metadata->error.for_log);
	return MCP_BAD_TOKEN;
}

/* A stream may last for days, and must not keep old settings and their connections alive. */
static enum mcp_admission
admit(struct mcp_call *request)
{
	struct service *service = ((struct host *)request->host)->service;
	struct arena *hold = arena_child(request->arena);
	enum mcp_admission admission;

	service_hold(service, hold);
	admission = admit_to(service, request);
	if (request->method.len == 0 || str_is(request->method, "subscriptions/listen")) {
		if (request->caller != NULL)
			metadata_close(((struct call *)request->caller)->metadata);
		request->caller = NULL;
		arena_clear(hold);
	}
	return admission;
}

static enum mcp_offer
offers(struct mcp_call *request, const void *data)
{
	const struct call *call = request->caller;
	const struct tool *tool = data;

	if (call->metadata->error.code != ERROR_NONE) {
		log_error("cannot read Superset's metadata: %s", call->metadata->error.for_log);
		return MCP_UNDECIDED;
	}
	return call_may_use(call, tool) ? MCP_OFFERED : MCP_WITHHELD;
}

struct call *
host_call(struct mcp_call *request)
{
	struct call *call = request->caller;
	struct str scope;
	size_t scopes = mcp_call_header(request, SCOPE_HEADER, &scope);

	if (scopes > 0)
		call->scope_error = scopes > 1 ? "it is repeated" : scope_read(scope, &call->scope);
	return call;
}

static struct json *
run(struct mcp_call *request, const struct mcp_tool *tool, const struct json *args)
{
	const struct tool *built_in = tool->data;
	struct call *call = host_call(request);
	bool is_drawn = built_in->app != APP_UNUSED && mcp_call_shows_apps(request);
	struct reply reply;

	call->display = is_drawn ? json_new_object(call->arena) : NULL;
	reply = call_run(call, built_in, args);
	if (reply.relayed != NULL)
		return reply.relayed;
	request->is_denied = reply.is_denial;
	if (reply.body == NULL)
		return mcp_result_text(request, str_from(reply.text), reply.is_error);
	if (is_drawn && !reply.is_error)
		return mcp_result_structured(request, reply.printed, app_content(call, &reply));
	if (tool->output_schema == NULL || reply.is_error)
		return mcp_result_text(request, reply.printed, reply.is_error);
	return mcp_result_structured(request, reply.printed, reply.body);
}

static struct mcp_tool
describe(const struct tool_options *options, const struct tool *tool)
{
	bool passes_writes = (tool->relays_calls || (tool->may_write_sql && options->sql_writes)) &&
	    !options->read_only;
	bool read_only = tool->writes == WRITES_NOTHING && !passes_writes &&
	    !(tool->may_write_links && !options->read_only);

	return (struct mcp_tool){
		.name = tool->name,
		.title = tool->title,
		.description = tool->description,
		.args = tool->args,
		.output_schema = options->structured_output && !tool->lacks_output_schema ?
		    "{\"type\":\"object\"}" :
		    NULL,
		.read_only = read_only,
		.destructive = tool->is_destructive || passes_writes,
		.is_unlisted = tool_registry_is_unlisted(options, tool),
		.app_uri = tool->app == APP_SHOWN ? app_uri() : NULL,
		.run = run,
		.offers = offers,
		.data = tool,
	};
}

static void
offer_tools(struct mcp_server *server, const struct tool_options *options)
{
	const struct tool *tool;

	for (size_t position = 0;
	     (tool = tool_registry_next(&(struct tool_options){ 0 }, &position)) != NULL;) {
		struct mcp_tool offer = describe(options, tool);

		mcp_server_remove_tool(server, tool->name);
		if (tool_registry_find(options, str_from(tool->name)) != NULL)
			mcp_server_add_tool(server, &offer);
	}
	model_schema_offer_resources(
	    server, tool_registry_find(options, STR("get_schema")) != NULL);
}

void
host_serve(struct host *host, struct reactor *reactor, struct service *service)
{
	const struct tool_options *options = service->options;
	const struct mcp_host terms = {
		.name = arena_printf(service->arena, "%s MCP Server", options->app_name),
		.version = PACKAGE_VERSION,
		.instruct = prompts_instruct,
		.context = host,
		.call_timeout_ms = options->call_timeout * 1000,
		.calls_per_principal = (size_t)options->calls_per_user,
		.admit = admit,
		.changes_lists = service->has_extensions,
		.has_apps = true,
	};

	if (host->server == NULL) {
		prompts_add(host->server = mcp_server_new(reactor, &terms));
		app_offer_page(host->server);
	} else {
		mcp_server_change_host(host->server, &terms);
	}
	host->service = service;
	offer_tools(host->server, options);
}
