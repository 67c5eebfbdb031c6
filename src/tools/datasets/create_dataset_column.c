#include "service/dataset/part_edit.h"

static const struct arg request_fields[] = {
	DATASET_ID_ARG,
	PART_COLUMN_ARGS(ARG_REQUIRED),
	CHANGE_DRY_RUN_ARG,
	{ NULL },
};

static struct reply
run(struct call *call, const struct json *request)
{
	return part_create(call, request, &part_column);
}

const struct tool tool_create_dataset_column = {
	.name = "create_dataset_column",
	.title = "Add a calculated column",
	.description =
	    "Add a calculated column to a dataset. Its SQL gives a value for each row, must not aggregate, and is tried first.",
	.args = IN_REQUEST(ARG_REQUIRED, request_fields),
	PART_TOOL,
	.run = run,
};
