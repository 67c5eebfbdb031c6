#include "service/dataset/part_edit.h"

static const struct arg request_fields[] = {
	DATASET_ID_ARG,
	PART_CHOICE_ARG("column"),
	CHANGE_DRY_RUN_ARG,
	{ NULL },
};

static struct reply
run(struct call *call, const struct json *request)
{
	return part_delete(call, request, &part_column);
}

const struct tool tool_delete_dataset_column = {
	.name = "delete_dataset_column",
	.title = "Delete a calculated column",
	.description =
	    "Delete a dataset's calculated column. It names the charts and filters that break; dry_run shows them first.",
	.args = IN_REQUEST(ARG_REQUIRED, request_fields),
	PART_TOOL,
	.is_destructive = true,
	.run = run,
};
