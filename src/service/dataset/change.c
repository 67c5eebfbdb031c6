#include "service/dataset/change.h"

#define REASON_MAX_CHARACTERS 400

struct saved_dataset *
dataset_change_find(struct call *call, const struct json *request, struct reply *refusal)
{
	struct saved_dataset *dataset =
	    dataset_find_to_change(call->metadata, args_text(request, "dataset_id"));
	enum error_code code =
	    dataset != NULL ? dataset_check_editor(call->metadata, dataset) : ERROR_NOT_FOUND;

	if (dataset != NULL)
		call_note(call, "dataset", dataset->id);
	if (code == ERROR_NONE)
		return dataset;
	*refusal = dataset_change_failure(call, &(struct object_write){ .object = dataset }, code);
	return NULL;
}

/* Superset's validation gives a list of sentences for each field.  Plain text may be a driver's. */
static const char *
reason_of(struct arena *arena, const struct json *reply)
{
	const struct json *message = json_get(reply, "message");

	if (!json_is(message, JSON_OBJECT))
		return NULL;
	return arena_printf(arena, " It says: %.*s",
	    STR_ARG(str_first_characters(json_text(arena, message), REASON_MAX_CHARACTERS)));
}

struct reply
dataset_change_failure(struct call *call, const struct object_write *w, enum error_code code)
{
	const struct saved_dataset *dataset = w->object;
	struct error error = { .code = code };
	struct wording said;

	if (code != ERROR_COMMIT_UNCONFIRMED && code != ERROR_UNCONFIRMED &&
	    call->metadata->error.code != ERROR_NONE)
		return reply_metadata_failure(call);
	if (code == ERROR_DENIED)
		return reply_denied(call, "Permission denied for %s: %s.", call->tool->name,
		    dataset == NULL || w->api_error != ERROR_NONE ?
			"Superset refuses this user" :
			dataset->is_managed_externally ?
			"the dataset is managed externally; change it at its source" :
			"only an owner of this dataset, or an admin, may change it");
	if (code == ERROR_NOT_SAVED)
		error.for_caller = reason_of(call->arena, w->api_reply);
	said = error_wording(call->arena, SAVING_DATASET, &error);
	return reply_typed_error(
	    call, said.type != NULL ? said.type : "DatabaseError", "%s", said.message);
}

struct reply
dataset_change_refusal(struct call *call, const struct error *error)
{
	if (error->code != ERROR_DENIED)
		return reply_metadata_failure(call);
	return reply_denied(
	    call, "Permission denied for %s: %s", call->tool->name, error->for_caller);
}
