/* Finding a deleted object, in Superset's trash or in the history, and bringing it back. */
#include "base/json_merge.h"
#include "base/uuid.h"
#include "superset/write/history.h"
#include "superset/write/put_back.h"
#include "superset/write/removal_steps.h"

static bool
edited(struct metadata *m, const struct removable *kind, const struct json *image)
{
	const struct json *subjects = json_split(m->arena, m->user.editor_ids, "{},");

	for (const struct dependent *d = kind->dependents; d->table != NULL; d++) {
		JSON_FOREACH (row, d->names_editors ? removable_rows(image, d->table) : NULL) {
			struct str editor = json_scalar_text(json_get(row->value, d->other_key));

			if (d->schema == WITH_SUBJECTS ?
				dependent_exists(m, d) && json_lists(subjects, editor) :
				str_eq(editor, m->user.id))
				return true;
		}
	}
	return m->user.is_admin;
}

/*
 * The object's last entry, if that deleted it and the user was an editor.  An earlier deletion
 * never counts, since the object may have been given to others in between.
 */
static const struct history_entry *
last_deletion(struct metadata *m, const struct removable *kind, int64_t id, const char *uuid)
{
	const char *name = kind->for_good.name;
	struct history last, change;

	if (!m->keeps_history || (id == 0 && uuid == NULL))
		return NULL;
	last = history_of_object(m, name, id, uuid != NULL ? str_from(uuid) : STR_NONE, 0, 1);
	if (last.count == 0 || last.items->after != NULL)
		return NULL;
	change = history_of_change(m, last.items->change_id);
	for (const struct history_entry *e = change.items; e < change.items + change.count; e++)
		if (str_is(e->kind, name) && e->object_id == last.items->object_id)
			return edited(m, kind, e->before) ? e : NULL;
	return NULL;
}

int64_t
removal_find_deleted(struct metadata *m, const struct removable *kind, struct str identifier)
{
	const char *uuid = uuid_spell(m->arena, identifier);
	const struct history_entry *entry;
	struct stored_row row;
	int64_t id = 0;

	if (uuid == NULL && !str_to_int(identifier, &id))
		return 0;
	if ((row = removal_read_row(m, kind, id, uuid)).id != 0)
		return row.is_trashed && row.is_editor ? row.id : 0;
	entry = last_deletion(m, kind, id, uuid);
	return entry != NULL ? entry->object_id : 0;
}

static enum error_code
judge_return(struct removal *r, const struct json *image)
{
	return r->kind->judge_return != NULL ? r->kind->judge_return(r, image) : ERROR_NONE;
}

/* Superset lets an editor take an object out of its trash, whatever data they may read. */
static enum error_code
leave_trash(struct removal *r, const struct stored_row *row)
{
	struct json *image;
	enum error_code code;

	if (!row->is_editor)
		return ERROR_NOT_FOUND;
	if (!row->is_trashed || !r->uses_trash)
		return removal_refuse(
		    r, "NotDeleted", "The %s is not deleted.", r->kind->for_good.name);
	r->name = row->name;
	image = json_copy(r->metadata->arena, object_read_image(&r->write));
	if ((code = judge_return(r, image)) != ERROR_NONE)
		return code;
	if (r->write.needs_api)
		return removal_send_to_superset(r, "POST",
		    arena_printf(r->metadata->arena, "%.*s/restore", STR_ARG(row->uuid)), NULL);
	if (r->kind->adjust != NULL)
		r->kind->adjust(r, image);
	removal_set_trashed(r, false);
	return ERROR_NONE;
}

static enum error_code
leave_history(struct removal *r)
{
	struct metadata *m = r->metadata;
	const char *noun = r->kind->for_good.name;
	const struct history_entry *entry = last_deletion(m, r->kind, r->id, NULL);
	enum error_code code;

	if (entry == NULL || r->uses_trash || r->write.needs_api)
		return ERROR_NOT_FOUND;
	if (json_get(r->image, "rows") != NULL && !json_equal(m->arena, r->image, entry->before))
		return removal_refuse(r, "Conflict",
		    "The %s was restored, changed and deleted again. Undo the last deletion.",
		    noun);
	r->image = entry->before;
	r->name = entry->object_name;
	if (removal_read_row(m, r->kind, 0, entry->object_uuid.ptr).id != 0)
		return removal_refuse(
		    r, "Conflict", "Another %s now has its UUID, as after an import.", noun);
	if (!removal_may_read_data(r, r->image))
		return removal_refuse(r, "Forbidden",
		    "The %s shows data that this user may not read. Ask an admin to restore it.",
		    noun);
	return (code = judge_return(r, r->image)) == ERROR_NONE ? put_back(r) : code;
}

enum error_code
removal_queue_restore(struct removal *r)
{
	struct metadata *m = r->metadata;
	enum error_code code = removal_check_site(r);
	struct stored_row row;

	if (code != ERROR_NONE)
		return code;
	r->uses_trash = r->kind->has_trash(&m->user.release->traits) &&
	    removal_read_row(m, r->kind, r->id, NULL).id != 0;
	if ((code = removal_begin(r, NULL)) != ERROR_NONE)
		return code;
	row = removal_read_row(m, r->kind, r->id, NULL);
	code = row.id != 0 ? leave_trash(r, &row) : leave_history(r);
	if (r->write.needs_api)
		return code;
	if (code == ERROR_NONE && r->kind->finish != NULL)
		r->kind->finish(r);
	return m->error.code == ERROR_NONE ? code : ERROR_METADATA;
}
