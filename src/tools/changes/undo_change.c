#include <inttypes.h>

#include "service/changes.h"
#include "service/undo/dataset.h"
#include "service/undo/fields.h"
#include "service/undo/gains.h"
#include "service/undo/sight.h"
#include "superset/store/parameters.h"
#include "superset/write/removal.h"
#include "superset/write/write_back.h"

/* In the order of their running, so that a chart exists for as long as a dashboard holds it. */
enum step {
	STEP_RESTORE_CHART,
	STEP_RESTORE,
	STEP_EDIT,
	STEP_REMOVE,
	STEP_REMOVE_CHART,
	STEP_COUNT,
};

struct undo {
	struct call *call;
	struct str change_id;
	struct history change;
	struct json *result, *warnings;

	const struct history_entry *entry; /* the one at hand */
	struct object_write *write; /* its write */
	struct removal *removal; /* if that is of one */
	bool has_begun;
	struct reply refusal; /* set by a function that returns false */
};

static const struct arg request_fields[] = {
	{ "change_id", ARG_STRING, ARG_REQUIRED | ARG_UP_TO(100) },
	CHANGE_DRY_RUN_ARG,
	{ NULL },
};

static enum step
step_of(const struct history_entry *entry)
{
	bool is_chart = str_is(entry->kind, "chart");

	if (entry->before == NULL || json_given(entry->before, "deleted_at") != NULL)
		return is_chart ? STEP_REMOVE_CHART : STEP_REMOVE;
	if (entry->after == NULL || json_given(entry->after, "deleted_at") != NULL)
		return is_chart ? STEP_RESTORE_CHART : STEP_RESTORE;
	return STEP_EDIT;
}

static bool
is_of_dataset(const struct history_entry *entry)
{
	return str_is(entry->kind, "dataset");
}

static enum activity
activity_of(const struct history_entry *entry)
{
	if (is_of_dataset(entry))
		return SAVING_DATASET;
	return str_is(entry->kind, "chart") ? SAVING_CHART : SAVING_DASHBOARD;
}

static bool
stop(struct undo *u, struct reply refusal)
{
	return reply_stop(u->call, &u->refusal, refusal);
}

static bool
refuse(struct undo *u, const char *type, const char *why)
{
	return stop(u,
	    reply_typed_error(u->call, type, "Nothing was undone. In %.*s %" PRId64 ", %s%s",
		STR_ARG(u->entry->kind), u->entry->object_id, why,
		str_ends(str_from(why), ".") ? "" : "."));
}

static bool
refuse_several(struct undo *u)
{
	return stop(u,
	    reply_typed_error(u->call, "UndoRefused",
		"Nothing was undone. At this site only Superset can save, and it cannot change several"
		" objects all or nothing. Change or delete each by itself."));
}

static bool
deny(struct undo *u)
{
	return stop(u,
	    reply_denied(u->call,
		"Permission denied: this user could not make the same change to %.*s %" PRId64
		" by hand, so nothing was undone.",
		STR_ARG(u->entry->kind), u->entry->object_id));
}

static bool
take_code(struct undo *u, enum error_code code)
{
	struct error error = { .code = code };
	struct wording said;

	if (code == ERROR_NONE)
		return true;
	if (code == ERROR_DENIED)
		return deny(u);
	if (code == ERROR_NOT_FOUND)
		return refuse(u, "UndoConflict",
		    "the object itself has been deleted, restored or hidden since");
	if (code == ERROR_SLUG_TAKEN) {
		u->refusal = reply_typed_error(u->call, "UndoConflict",
		    "Nothing was undone. Another dashboard has taken the slug since.");
		return false;
	}
	if (code == ERROR_INVALID && u->removal != NULL) {
		bool is_failure = str_is(str_from(u->removal->refusal_type), "DatabaseError");

		u->refusal =
		    reply_typed_error(u->call, is_failure ? "DatabaseError" : "UndoConflict",
			"%s%s", is_failure ? "" : "Nothing was undone. ", u->removal->refusal);
		return false;
	}
	if (code == ERROR_METADATA)
		return reply_stop_on_metadata(u->call, &u->refusal);
	said = error_wording(u->call->arena, activity_of(u->entry), &error);
	u->refusal = error_has_standard_reply(code) ?
	    reply_error(u->call, &error) :
	    reply_typed_error(
		u->call, said.type != NULL ? said.type : "UndoFailed", "%s", said.message);
	return false;
}

static bool
check_not_undone(struct undo *u, struct history change)
{
	return change.count == 0 || change.items[0].undone_by.len == 0 ||
	    stop(u,
		reply_typed_error(u->call, "AlreadyUndone",
		    "This change was already undone, by the change %.*s.",
		    STR_ARG(change.items[0].undone_by)));
}

/* Two undos of one change wait for the same row, and the second must see the first. */
static bool
note_locked(struct undo *u)
{
	bool had_begun = u->has_begun;

	u->has_begun = true;
	return had_begun || check_not_undone(u, history_of_change(u->call->metadata, u->change_id));
}

static bool
queue_dataset_edit(struct undo *u, const struct json *now)
{
	struct call *call = u->call;
	int64_t id = u->entry->object_id;
	const char *why;
	const struct json *fields = undo_dataset_fields(call->arena, u->entry, now, &why);

	if (fields == NULL)
		return refuse(u, "UndoConflict", why);
	if ((why = undo_dataset_find_gain(call, id, now, fields)) != NULL)
		return refuse(u, "UndoRefused", why);
	undo_dataset_put_users(call, id, now, fields, u->result, u->warnings);
	if (!take_code(u, write_back_queue(u->write, now, fields)))
		return false;
	json_append(u->warnings, u->write->warnings);
	return true;
}

static bool
queue_edit(struct undo *u)
{
	struct call *call = u->call;
	const struct history_entry *entry = u->entry;
	const struct json *now, *fields;
	const char *why;

	u->write = ARENA_NEW(call->arena, struct object_write);
	*u->write = write_back_new(call->metadata, entry->kind, entry->object_id);
	if (!take_code(u, u->has_begun ? object_join(u->write) : object_begin(u->write)) ||
	    !note_locked(u))
		return false;
	if ((now = object_read_image(u->write)) == NULL)
		return take_code(u, ERROR_NOT_FOUND);
	if (u->write->needs_api && u->change.count > 1)
		return refuse_several(u);
	if (is_of_dataset(entry))
		return queue_dataset_edit(u, now);
	if ((fields = undo_fields(call->arena, entry, now, u->warnings, &why)) == NULL)
		return refuse(u, "UndoConflict", why);
	if ((why = gains_find(call, entry, now, fields)) != NULL)
		return refuse(u, "UndoRefused", why);
	return take_code(u, write_back_queue(u->write, now, fields));
}

static bool
check_untouched(struct undo *u)
{
	struct metadata *m = u->call->metadata;
	struct object_write plain = write_back_new(m, u->entry->kind, u->entry->object_id);
	const struct json *now;
	const char *why;

	if (!u->has_begun && !transaction_begin(m))
		return take_code(u, ERROR_METADATA);
	object_lock(&plain);
	metadata_query(m, PG_PREPARED(plain.kind->lock_sql, parameter_id(m->arena, plain.id)));
	if (!note_locked(u))
		return false;
	if ((now = object_read_image(&plain)) == NULL)
		return take_code(u, ERROR_NOT_FOUND);
	if ((why = undo_find_later_edit(m->arena, u->entry, now)) == NULL)
		why = undo_dataset_find_later_part(m->arena, u->entry, now);
	return why == NULL || refuse(u, "UndoConflict", why);
}

/* An object that was restored came back with the places that it had. */
static bool
is_creation(const struct history_entry *entry)
{
	return entry->before == NULL && json_get(entry->after, "rows") == NULL;
}

static bool
queue_removal(struct undo *u, bool restores)
{
	const struct history_entry *entry = u->entry;
	enum error_code code;

	if (entry->after != NULL && !check_untouched(u))
		return false;
	u->removal = ARENA_NEW(u->call->arena, struct removal);
	*u->removal = (struct removal){ .kind = removable_named(entry->kind),
		.metadata = u->call->metadata,
		.id = entry->object_id,
		.warnings = u->warnings,
		.joins = u->has_begun,
		.spares_used = is_creation(entry),
		.image = entry->after == NULL ? entry->before : NULL };
	u->write = &u->removal->write;
	code = restores ? removal_queue_restore(u->removal) : removal_queue_delete(u->removal);
	return take_code(u, code) && note_locked(u);
}

static bool
apply(struct undo *u)
{
	if (u->change.count > 1 && u->call->user->options->hooks == HOOKS_CUSTOM)
		return refuse_several(u);
	if (u->change.count > 1 && is_of_dataset(u->entry = u->change.items))
		return refuse(u, "UndoRefused",
		    "the change was saved in several steps, which cannot be taken back as one");
	history_set_undoes(u->call->metadata, u->change_id);
	for (enum step step = 0; step < STEP_COUNT; step++)
		for (size_t i = u->change.count; i-- > 0;) {
			if (step_of(&u->change.items[i]) != step)
				continue;
			u->entry = &u->change.items[i];
			u->removal = NULL;
			if (!(step == STEP_EDIT ? queue_edit(u) :
						  queue_removal(u, step < STEP_EDIT)))
				return false;
		}
	if (u->removal != NULL)
		return take_code(u, removal_commit(u->removal));
	if (u->write->needs_api)
		return true;
	return take_code(u, object_commit_fields(u->write, u->entry->before));
}

/* Whoever made a change knows that it exists, and so may be told why it is not theirs to undo. */
static bool
check_caller(struct undo *u)
{
	struct call *call = u->call;
	size_t seen = 0;

	while (seen < u->change.count && sight_covers(call, &u->change.items[seen]))
		seen++;
	if (u->change.count == 0 ||
	    (seen < u->change.count && !sight_is_author(call, u->change.items)))
		return stop(u,
		    reply_typed_error(call, "ChangeNotFound",
			"The change was not found. Changes are kept for %d days, and list_changes shows them.",
			HISTORY_DAYS));
	for (size_t i = 0; i < u->change.count; i++) {
		const struct history_entry *entry = &u->change.items[i];
		const char *class_name = sight_class_of(entry->kind);

		if (class_name == NULL || !user_can(call->user, "write", class_name) ||
		    !identity_may(&call->identity, class_name, "write"))
			return stop(u, call_deny(call, "write", class_name));
		if (is_of_dataset(entry) && call->metadata->may_write < WRITES_DATASETS)
			return stop(u,
			    reply_typed_error(call, "UndoRefused",
				"Nothing was undone. This server lacks the grants to change datasets, which `facetd check` names."));
		call_note(call, entry->kind.ptr, entry->object_id);
	}
	if (seen < u->change.count && call->user->options->hooks != HOOKS_CUSTOM) {
		u->entry = &u->change.items[seen];
		return deny(u);
	}
	return check_not_undone(u, u->change);
}

static struct reply
run(struct call *call, const struct json *request)
{
	struct undo u = { call, args_text(request, "change_id"),
		.result = json_new_object(call->arena), .warnings = json_new_array(call->arena),
		.refusal = sight_check(call) };
	struct json *result = u.result, *objects;

	if (u.refusal.is_error)
		return u.refusal;
	u.change = history_of_change(call->metadata, u.change_id);
	if (!check_caller(&u) || !apply(&u))
		return u.refusal;
	json_put_str(result, "undoes", u.change_id);
	objects = json_put_array(result, "objects");
	for (size_t i = 0; i < u.change.count; i++) {
		struct json *object = json_push_object(objects);

		json_put_str(object, "object_type", u.change.items[i].kind);
		json_put_int(object, "object_id", u.change.items[i].object_id);
	}
	json_put(result, "warnings", u.warnings);
	return reply_ok(result);
}

const struct tool tool_undo_change = {
	.name = "undo_change",
	.title = "Undo a change",
	.description = "Take back a saved change, whole or not at all. Later edits are kept; if one"
		       " touched the same field, it is refused. An undo can be undone.",
	.args = IN_REQUEST(ARG_REQUIRED, request_fields),
	.writes = WRITES_OBJECTS,
	.is_destructive = true,
	.identity_fields = WORDS("change_id", "undoes"),
	.is_usable = sight_is_usable,
	.run = run,
};
