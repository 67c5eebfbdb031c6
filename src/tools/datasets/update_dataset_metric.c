#include "service/dataset/part_edit.h"

static const struct arg request_fields[] = {
	DATASET_ID_ARG,
	PART_CHOICE_ARG("metric"),
	PART_METRIC_ARGS(0),
	CHANGE_DRY_RUN_ARG,
	{ NULL },
};

static struct reply
run(struct call *call, const struct json *request)
{
	return part_update(call, request, &part_metric);
}

const struct tool tool_update_dataset_metric = {
	.name = "update_dataset_metric",
	.title = "Change a metric",
	.description =
	    "Change or rename a dataset's saved metric. Fields left out are kept, and null clears one. It names the charts and filters affected.",
	.args = IN_REQUEST(ARG_REQUIRED, request_fields),
	PART_TOOL,
	.is_destructive = true,
	.run = run,
};
