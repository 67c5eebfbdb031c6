#include "service/dataset/part_edit.h"

static const struct arg request_fields[] = {
	DATASET_ID_ARG,
	PART_METRIC_ARGS(ARG_REQUIRED),
	CHANGE_DRY_RUN_ARG,
	{ NULL },
};

static struct reply
run(struct call *call, const struct json *request)
{
	return part_create(call, request, &part_metric);
}

const struct tool tool_create_dataset_metric = {
	.name = "create_dataset_metric",
	.title = "Add a metric",
	.description =
	    "Add a saved metric to a dataset. Its SQL must aggregate, as SUM(revenue) does, and is tried first.",
	.args = IN_REQUEST(ARG_REQUIRED, request_fields),
	PART_TOOL,
	.run = run,
};
