#include "service/dataset/users.h"
#include "service/deletion.h"
#include "superset/write/dataset.h"

static struct reply
run(struct call *call, const struct json *request)
{
	const struct saved_dataset *dataset =
	    dataset_find_to_change(call->metadata, args_text(request, "identifier"));
	struct dataset_users users;
	struct json *result, *warnings;
	size_t dashboard_count;
	struct reply reply;

	if (dataset == NULL || !dataset->is_editor)
		return deletion_delete(call, request, "dataset");
	users = dataset_users_find(call, dataset->id, NULL, NULL);
	dashboard_count = dataset_users_count_dashboards(call, dataset->id);
	if ((reply = deletion_delete(call, request, "dataset")).is_error)
		return reply;
	result = json_copy(call->arena, reply.body);
	json_put(
	    result, "warnings", warnings = json_copy(call->arena, json_get(result, "warnings")));
	json_put_int(result, "affected_chart_count", (int64_t)users.seen_chart_count);
	json_put_int(result, "affected_dashboard_count", (int64_t)dashboard_count);
	dataset_users_put(result, &users);
	dataset_users_warn(warnings, &users, "the dataset");
	return reply_ok(result);
}

const struct tool tool_delete_dataset = {
	.name = "delete_dataset",
	.title = "Delete a dataset",
	.description =
	    "Delete a dataset by ID or UUID. Its table stays. Names the charts and filters that stop working, so try dry_run first."
	    " restore_dataset brings it back.",
	.args = IN_REQUEST(ARG_REQUIRED, deletion_fields),
	.method = "write",
	.class_name = "Dataset",
	.writes = WRITES_DATASETS,
	.is_destructive = true,
	.is_unlisted = true,
	.identity_fields = WORDS("deleted_id"),
	.is_usable = deletion_is_usable_on_datasets,
	.run = run,
};
