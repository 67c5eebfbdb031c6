#include "service/deletion.h"

static struct reply
run(struct call *call, const struct json *request)
{
	return deletion_restore(call, request, "dashboard");
}

const struct tool tool_restore_dashboard = {
	.name = "restore_dashboard",
	.title = "Restore a dashboard",
	.description =
	    "Bring back a deleted dashboard, by ID or UUID. `warnings` names what could not return with it.",
	.args = IN_REQUEST(ARG_REQUIRED, deletion_fields),
	.method = "write",
	.class_name = "Dashboard",
	.title_use = TITLE_UNKNOWN,
	.writes = WRITES_DELETIONS,
	.is_unlisted = true,
	.identity_fields = WORDS("restored_id"),
	.is_usable = deletion_is_usable_on_dashboards,
	.run = run,
};
