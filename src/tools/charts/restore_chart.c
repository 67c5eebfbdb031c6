#include "service/deletion.h"

static struct reply
run(struct call *call, const struct json *request)
{
	return deletion_restore(call, request, "chart");
}

const struct tool tool_restore_chart = {
	.name = "restore_chart",
	.title = "Restore a chart",
	.description =
	    "Bring back a deleted chart, by ID or UUID. `warnings` names what could not return with it.",
	.args = IN_REQUEST(ARG_REQUIRED, deletion_fields),
	.method = "write",
	.class_name = "Chart",
	.title_use = TITLE_UNKNOWN,
	.writes = WRITES_DELETIONS,
	.is_unlisted = true,
	.identity_fields = WORDS("restored_id"),
	.is_usable = deletion_is_usable_on_charts,
	.run = run,
};
