#include "service/deletion.h"

static struct reply
run(struct call *call, const struct json *request)
{
	return deletion_restore(call, request, "dataset");
}

const struct tool tool_restore_dataset = {
	.name = "restore_dataset",
	.title = "Restore a dataset",
	.description =
	    "Bring back a deleted dataset, by ID or UUID. `warnings` names what could not return with it.",
	.args = IN_REQUEST(ARG_REQUIRED, deletion_fields),
	.method = "write",
	.class_name = "Dataset",
	.title_use = TITLE_UNKNOWN,
	.writes = WRITES_DATASETS,
	.is_unlisted = true,
	.identity_fields = WORDS("restored_id"),
	.is_usable = deletion_is_usable_on_datasets,
	.run = run,
};
