#include "service/lists.h"
#include "superset/model/chart.h"

/* clang-format off */

static const struct arg request_fields[] = {
	{ "identifier", ARG_IDENTIFIER, ARG_REQUIRED | ARG_SUBJECT | ARG_STRICT, .aliases = WORDS("id", "dataset_id"),
	  .description = "ID or UUID." },
	LISTS_SELECT_ARG,
	{ "column_fields", ARG_LIST, ARG_NULLABLE | ARG_COMMA_LIST,
	  .item = &(const struct arg){ .type = ARG_STRING, .choices = WORDS("column_name", "type",
	    "is_dttm", "verbose_name", "groupby", "filterable", "description") },
	  .description = "Default: the first three." },
	CALL_COMPACT_ARG,
	CALL_CACHE_ARGS,
	{ NULL },
};

/* clang-format on */

static const struct json *
narrow_columns(struct arena *arena, const struct json *columns, const struct json *wanted)
{
	struct json *list = json_new_array(arena);

	if (json_is_nothing(wanted))
		wanted = json_literal(arena, "[\"type\", \"is_dttm\"]");
	JSON_FOREACH (column, columns) {
		struct json *out = json_push_object(list);

		JSON_FOREACH (member, column->value)
			if (str_is(member->key, "column_name") || json_lists(wanted, member->key))
				json_add(out, member->key, member->value);
	}
	return list;
}

static struct reply
run(struct call *call, const struct json *request)
{
	int64_t id = dataset_find_id(call->metadata, args_text(request, "identifier"));
	struct json *out;
	struct reply refusal;
	const struct json *names =
			      lists_select(call, &model_dataset, request, FIELD_DETAIL, &refusal),
			  *found;

	if (names == NULL)
		return refusal;
	if (id == 0 && call->metadata->error.code == ERROR_NONE)
		return reply_typed_error(call, "not_found", "%s",
		    reply_advise_on_name(call->arena, "The dataset was not found.",
			args_text(request, "identifier"), REPLY_SEND_KEY));
	found = lists_read(
	    call, &model_dataset, JSON_ARRAY_OF(call->arena, json_int(call->arena, id)), names);
	if (found == NULL)
		return reply_metadata_failure(call);
	out = json_copy(call->arena, json_at(found, 0));
	if (json_get(out, "columns") != NULL)
		json_put(out, "columns",
		    narrow_columns(
			call->arena, json_get(out, "columns"), json_get(request, "column_fields")));
	return reply_ok(out);
}

const struct tool tool_get_dataset_info = {
	.name = "get_dataset_info",
	.title = "Describe a dataset",
	.description = "A dataset's columns, saved metrics and SQL, for queries and charts.",
	.args = IN_REQUEST(ARG_REQUIRED, request_fields),
	.method = "read",
	.class_name = "Dataset",
	.needs_data_model = true,
	.run = run,
};
