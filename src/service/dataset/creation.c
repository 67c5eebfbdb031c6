#include "service/dataset/creation.h"
#include "service/dataset/change.h"

bool
creation_is_usable(const struct call *call)
{
	return call->user->options->url != NULL && call->user->options->hooks != HOOKS_CUSTOM;
}

static const struct json *
fields_of(struct call *call, const struct dataset_source *source, const struct json *editors)
{
	struct json *fields = json_new_object(call->arena);

	json_put_int(fields, "database_id", source->database_id);
	json_put_str(fields, "table_name", source->name);
	json_put_given_cstr(fields, "catalog",
	    source->catalog.len > 0 ? arena_cstr(call->arena, source->catalog) : NULL);
	json_put_given_cstr(fields, "schema",
	    source->schema.len > 0 ? arena_cstr(call->arena, source->schema) : NULL);
	if (source->sql.len > 0)
		json_put_str(fields, "sql", source->sql);
	if (json_count(editors) > 0)
		json_put(
		    fields, call->user->release->traits.subjects ? "editors" : "owners", editors);
	return fields;
}

struct reply
creation_save(
    struct call *call, const struct dataset_source *source, const struct json *editors, int64_t *id)
{
	struct object_write w = { .kind = &object_dataset, .metadata = call->metadata };
	const struct json *fields = fields_of(call, source, editors);
	struct reply refusal = source_check_access(call, source);
	enum error_code code;

	if (refusal.is_error)
		return refusal;
	if (call->user->options->url == NULL)
		return dataset_change_failure(call, &w, ERROR_NO_URL);
	if ((code = object_begin(&w)) == ERROR_NONE) {
		dataset_choose_route(&w, fields);
		code = object_queue(&w, fields);
	}

	/* Superset answers 500 when a query fails, and so makes a plain refusal look unconfirmed.
	 */
	if (code == ERROR_UNCONFIRMED && w.api_reply != NULL && source->columns == NULL)
		return reply_typed_error(call, "InvalidRequest",
		    "Superset could not make the dataset, most likely because its SQL fails. Check the SQL, and look in list_datasets before you retry.");
	if (code != ERROR_NONE)
		return dataset_change_failure(call, &w, code);
	if ((*id = w.id) != 0)
		call_note(call, "dataset", w.id);
	return (struct reply){ 0 };
}
