#include "service/deletion.h"

static struct reply
run(struct call *call, const struct json *request)
{
	return deletion_delete(call, request, "dashboard");
}

const struct tool tool_delete_dashboard = {
	.name = "delete_dashboard",
	.title = "Delete a dashboard",
	.description =
	    "Delete a dashboard by ID, UUID or slug. Its charts stay. restore_dashboard brings it back.",
	.args = IN_REQUEST(ARG_REQUIRED, deletion_fields),
	.method = "write",
	.class_name = "Dashboard",
	.writes = WRITES_DELETIONS,
	.is_destructive = true,
	.identity_fields = WORDS("deleted_id"),
	.is_usable = deletion_is_usable_on_dashboards,
	.run = run,
};
