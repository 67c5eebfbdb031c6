#include <inttypes.h>

#include "core/log.h"
#include "mcp/audit.h"

static const char *
outcome_of(const struct mcp_exchange *ex, const struct json *result)
{
	if (task_is_cancelled(ex->call.task))
		return "cancelled";
	if (result != NULL && !json_is_true(json_get(result, "isError")))
		return "ok";
	return task_is_interrupted(ex->call.task) ? "timeout" : "error";
}

void
mcp_audit(const struct mcp_exchange *ex, const struct json *result)
{
	struct arena *arena = ex->call.arena;

	log_info("audit user=%s method=%.*s name=%s outcome=%s ms=%" PRId64,
	    json_text(arena, json_string(arena, ex->call.actor)).ptr, STR_ARG(ex->message.method),
	    json_text(arena, json_string(arena, ex->subject)).ptr, outcome_of(ex, result),
	    clock_ms() - ex->started_ms);
}
