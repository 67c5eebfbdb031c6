#include "service/deletion.h"

static struct reply
run(struct call *call, const struct json *request)
{
	return deletion_delete(call, request, "chart");
}

const struct tool tool_delete_chart = {
	.name = "delete_chart",
	.title = "Delete a chart",
	.description =
	    "Delete a chart by ID or UUID. Its dashboards then show a notice in its place. restore_chart brings it back.",
	.args = IN_REQUEST(ARG_REQUIRED, deletion_fields),
	.method = "write",
	.class_name = "Chart",
	.writes = WRITES_DELETIONS,
	.is_destructive = true,
	.identity_fields = WORDS("deleted_id"),
	.is_usable = deletion_is_usable_on_charts,
	.run = run,
};
