#include "service/deletion.h"
#include "superset/model/chart.h"

static struct deletion_target
find(struct metadata *m, struct str identifier)
{
	const struct saved_chart *found = chart_find_to_change(m, identifier);

	if (found == NULL)
		return (struct deletion_target){ 0 };
	return (struct deletion_target){ found->id, found->is_editor };
}

static struct reply
run(struct call *call, const struct json *request)
{
	return deletion_delete(call, request, "chart", find);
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
