#include "service/changes.h"
#include "service/dataset/creation.h"
#include "service/links.h"
#include "tools/datasets/get_dataset_info.h"

#define EDITORS_MAX 100

/* clang-format off */

static const struct arg request_fields[] = {
	{ "database_id", ARG_INTEGER, .flags = ARG_REQUIRED },
	SOURCE_NAME_ARG("table_name", ARG_REQUIRED, .check_text = display_text_check_filled),
	SOURCE_PLACE_ARGS,
	{ "editors", ARG_LIST, ARG_NULLABLE | ARG_UP_TO(EDITORS_MAX), .aliases = WORDS("owners"),
	  .item = &(const struct arg){ .type = ARG_INTEGER },
	  .description = "IDs of its owners. Default: the caller." },
	CHANGE_DRY_RUN_ARG,
	{ NULL },
};

/* clang-format on */

/* For a dry run, and for a dataset that cannot be read back. */
static struct reply
reply_briefly(struct call *call, const struct dataset_source *source, int64_t id)
{
	struct json *result = json_new_object(call->arena), *columns;

	json_put(result, "id", id != 0 ? json_int(call->arena, id) : NULL);
	json_put_str(result, "table_name", source->name);
	json_put_str(result, "schema", source->schema);
	json_put_int(result, "database_id", source->database_id);
	columns = json_put_array(result, "columns");
	JSON_FOREACH (name, source->columns)
		json_put(json_push_object(columns), "column_name", name->value);
	json_put_cstr(result, "url", id != 0 ? link_to_dataset(call->arena, call->user, id) : NULL);
	return reply_ok(result);
}

static struct reply
reply_in_full(struct call *call, const struct dataset_source *source, int64_t id)
{
	struct json *asked = json_new_object(call->arena);
	struct reply reply;

	if (id == 0 || !call_may_use(call, &tool_get_dataset_info))
		return reply_briefly(call, source, id);
	call_renew_snapshot(call);
	json_put_int(asked, "identifier", id);
	reply = tool_get_dataset_info.run(call, asked);
	return reply.is_error ? reply_briefly(call, source, id) : reply;
}

static struct reply
run(struct call *call, const struct json *request)
{
	struct dataset_source source = source_of_request(request, "table_name");
	struct reply reply = source_try(call, &source);
	struct json *result, *warnings;
	int64_t id = 0;

	if (!reply.is_error)
		reply = creation_save(call, &source, json_get(request, "editors"), &id);
	if (reply.is_error)
		return reply;
	result = json_copy(call->arena, reply_in_full(call, &source, id).body);
	warnings = json_put_array(result, "warnings");
	if (source.rules_warning != NULL)
		json_push_cstr(warnings, source.rules_warning);
	return reply_ok(result);
}

const struct tool tool_create_dataset = {
	.name = "create_dataset",
	.title = "Make a dataset of a table",
	.description =
	    "Make a dataset of a table or view that has none, so that it can be charted.",
	.args = IN_REQUEST(ARG_REQUIRED, request_fields),
	.method = "write",
	.class_name = "Dataset",
	.writes = WRITES_DATASETS,
	.needs_data_model = true,
	.identity_fields = WORDS("id", "url"),
	.is_usable = creation_is_usable,
	.is_unlisted = true,
	.run = run,
};
