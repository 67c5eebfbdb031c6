#include <math.h>

#include "mcp/server/capability.h"
#include "mcp/server/methods.h"
#include "mcp/server/notify.h"
#include "mcp/server/session.h"

const char *const mcp_level_names[] = { "debug", "info", "notice", "warning", "error", "critical",
	"alert", "emergency", NULL };

struct json *
mcp_method_set_level(struct mcp_request *req)
{
	int level = str_index(json_str(mcp_request_param(req, "level")), mcp_level_names);

	if (level < 0)
		return mcp_request_bad_params(req, "Unknown log level");
	req->batch->session->level = (enum mcp_level)level;
	return json_new_object(req->call.arena);
}

static bool
wants_level(const struct mcp_request *req, enum mcp_level level)
{
	int least;

	if (!mcp_capability_has(req, MCP_HAS_LOGGING))
		return false;
	if (!mcp_request_is_stateless(req))
		return level >= req->batch->session->level;
	least = str_index(json_get_str(req->message.meta, MCP_KEY("logLevel")), mcp_level_names);
	return least >= 0 && (int)level >= least;
}

void
mcp_log(struct mcp_call *call, enum mcp_level level, const struct json *data)
{
	struct json *params;

	if (!wants_level(call->request, level))
		return;
	params = json_new_object(arena_new());
	json_put_cstr(params, "level", mcp_level_names[level]);
	json_put(params, "data", data);
	mcp_request_notify(call->request, "notifications/message", params);
	arena_free(json_arena(params));
}

static void
put_double(struct json *object, const char *key, double number)
{
	json_put(object, key,
	    json_number(json_arena(object), str_printf(json_arena(object), "%.17g", number)));
}

void
mcp_progress(struct mcp_call *call, double done, double total, const char *message)
{
	struct mcp_request *req = call->request;
	const struct json *token = json_get(req->message.meta, "progressToken");
	struct json *params;

	if (!mcp_id_is_valid(token) || !isfinite(done) ||
	    (req->has_progressed && done <= req->progress))
		return;
	req->has_progressed = true;
	req->progress = done;
	params = json_new_object(arena_new());
	json_put(params, "progressToken", token);
	put_double(params, "progress", done);
	if (isfinite(total) && total > 0)
		put_double(params, "total", total);
	if (message != NULL && req->revision >= MCP_2025_03_26)
		json_put_cstr(params, "message", message);
	mcp_request_notify(req, "notifications/progress", params);
	arena_free(json_arena(params));
}
