#include "base/json_merge.h"
#include "base/log.h"
#include "base/uuid.h"
#include "superset/store/parameters.h"
#include "superset/write/history.h"
#include "superset/write/put_back.h"
#include "superset/write/removable.h"

#define SQLSTATE_FOREIGN_KEY "23503"
#define SQLSTATE_NOT_NULL "23502"

/* clang-format off */

/* The tables, other than those in $2, whose rows PostgreSQL changes when one of $1 is deleted. */
static const char unknown_tables_sql[] =
	"SELECT string_agg(DISTINCT c.relname, ', ') FROM pg_constraint k"
	" JOIN pg_class c ON c.oid = k.conrelid"
	" WHERE k.contype = 'f' AND k.confdeltype NOT IN ('a', 'r')"
	" AND k.confrelid = ANY (ARRAY(SELECT to_regclass(name)::oid"
	"  FROM unnest(string_to_array($1 || ' ' || $2, ' ')) AS name))"
	" AND NOT (k.confrelid = to_regclass($1) AND c.relname = ANY (string_to_array($2, ' ')))";

/* clang-format on */

/* The object's row, whether or not the user may open it. */
struct stored_row {
	int64_t id; /* 0 if there is none */
	struct str uuid, name;
	bool is_trashed, is_editor;
};

/* While SOFT_DELETE is not known to be on, Superset might go on showing a trashed object. */
static bool
goes_to_trash(const struct metadata *m, const struct removable *kind)
{
	return kind->has_trash(&m->user.release->traits) &&
	    m->user.options->features.soft_delete == FEATURE_ON;
}

/* Why this site cannot delete or restore; NULL if it can. */
static const char *
obstacle(const struct metadata *m, const struct removable *kind)
{
	if (m->may_write < WRITES_DELETIONS)
		return "this server lacks the grants for it, which `facetd check` names";
	if (goes_to_trash(m, kind))
		return NULL;
	if (m->user.options->hooks == HOOKS_CUSTOM)
		return "only Superset may write at this site, and it has no trash to restore from";
	if (!m->keeps_history)
		return "this site has no trash and keeps no history, which `facetd migrate` adds";
	return NULL;
}

bool
removal_is_possible(const struct metadata *m, const struct removable *kind)
{
	return obstacle(m, kind) == NULL;
}

enum error_code
removal_check_site(struct removal *r)
{
	const char *cause = obstacle(r->metadata, r->kind);

	return cause == NULL ?
	    ERROR_NONE :
	    removal_refuse(r, "Unavailable", "A %s cannot be deleted or restored here: %s.",
		r->kind->for_good.name, cause);
}

static struct stored_row
read_row(struct metadata *m, const struct removable *kind, int64_t id, const char *uuid)
{
	bool hides = kind->has_trash(&m->user.release->traits) &&
	    m->user.options->features.soft_delete != FEATURE_OFF;
	const char *params[] = { uuid, m->user.editor_ids.ptr, parameter_id(m->arena, id) };
	const char *sql = statements_fill(m->arena, &m->user.release->sql.gaps,
	    arena_printf(m->arena,
		"SELECT id, uuid, %s, %s, %s FROM %s %s WHERE uuid = $1::uuid OR id = $3::bigint",
		kind->name_column, hides ? "deleted_at IS NOT NULL" : "false", kind->edits_sql,
		kind->table, kind->alias));
	struct pg_rows row = metadata_query(m, PG_STATEMENT(sql, params));
	struct stored_row found = { 0 };

	if (pg_next_row(&row)) {
		found.id = pg_take_int(&row);
		found.uuid = pg_take_str(&row);
		found.name = pg_take_str(&row);
		found.is_trashed = pg_take_bool(&row);
		found.is_editor = pg_take_bool(&row) || m->user.is_admin;
	}
	return found;
}

static enum error_code
begin(struct removal *r, void (*read_ahead)(const struct object_write *))
{
	r->write = (struct object_write){ r->uses_trash ? &r->kind->to_trash : &r->kind->for_good,
		r->metadata, r->id, .change = r->kind, .read_ahead = read_ahead, .context = r };
	return r->joins ? object_join(&r->write) : object_begin(&r->write);
}

static void
set_trashed(struct removal *r, bool is_trashed)
{
	struct metadata *m = r->metadata;
	const char *now = parameter_now(m->arena);
	const char *params[] = { parameter_id(m->arena, r->id), now, m->user.id.ptr,
		is_trashed ? now : NULL };
	const char *sql = arena_printf(m->arena,
	    "UPDATE %s SET changed_on = $2, changed_by_fk = $3, deleted_at = $4 WHERE id = $1",
	    r->kind->table);

	pg_session_queue(&m->session, PG_STATEMENT(sql, params));
}

/* Superset's own command then judges the user too. */
static enum error_code
send_to_superset(struct removal *r, const char *method, const char *path, const char *deleted_at)
{
	struct arena *arena = r->metadata->arena;
	struct json *expected = json_new_object(arena);
	enum error_code code;

	json_put_cstr(expected, "deleted_at", deleted_at);
	code = object_send_change(&r->write, method,
	    arena_printf(arena, "%s/%s", r->kind->to_trash.name, path), json_new_object(arena),
	    expected);
	if (code != ERROR_UNCONFIRMED && code != ERROR_NOT_SAVED && code != ERROR_NO_URL)
		return code;
	r->refusal_type = "DatabaseError";
	r->refusal = code == ERROR_UNCONFIRMED ?
	    "Superset did not confirm the change. Check before you retry." :
	    "Superset could not be reached, or refused, as it does a slug that is taken. Nothing was changed.";
	return ERROR_INVALID;
}

/* The first field of a statement about the object; STR_NONE without the statement or a row. */
static struct str
ask(struct removal *r, const char *sql)
{
	struct metadata *m = r->metadata;
	const char *params[] = { parameter_id(m->arena, r->id) };

	if (sql == NULL)
		return STR_NONE;
	sql = statements_fill(m->arena, &m->user.release->sql.gaps, sql);
	return metadata_read_one(m, PG_STATEMENT(sql, params));
}

static struct str
unknown_tables(struct removal *r)
{
	struct buf known = { .arena = r->metadata->arena };

	for (const struct dependent *d = r->kind->dependents; d->table != NULL; d++)
		if (dependent_exists(r->metadata, d))
			buf_join(&known, " ", "%s", d->table);
	return metadata_read_one(
	    r->metadata, PG_PREPARED(unknown_tables_sql, r->kind->table, known.data));
}

/* What a deletion depends on.  Each text is STR_NONE if there is nothing to say. */
struct surroundings {
	struct stored_row row;
	struct str reports, holders, users, unknown_tables, effect;
	const struct json *image;
};

static struct surroundings
look_around(struct removal *r)
{
	const struct removable *kind = r->kind;
	struct surroundings found = { .row = read_row(r->metadata, kind, r->id, NULL) };

	found.reports = ask(r,
	    arena_printf(r->metadata->arena,
		"SELECT count(*) FROM report_schedule WHERE %s = $1 HAVING count(*) > 0",
		kind->report_key));
	found.users = ask(r, r->spares_used ? kind->users_sql : NULL);
	found.effect = ask(r, kind->effect_sql);
	if (!r->uses_trash) {
		found.holders = ask(r, kind->holders_sql);
		found.unknown_tables = unknown_tables(r);
		found.image = object_read_image(&r->write);
	}
	return found;
}

static void
read_ahead(const struct object_write *w)
{
	look_around((struct removal *)w->context);
}

static enum error_code
judge_deletion(struct removal *r, const struct surroundings *found)
{
	const char *noun = r->kind->for_good.name;
	struct str use = found->holders.len > 0 ? found->holders : found->users;

	if (r->metadata->error.code != ERROR_NONE)
		return ERROR_METADATA;
	if (r->write.object == NULL)
		return ERROR_NOT_FOUND;
	if (!found->row.is_editor)
		return ERROR_DENIED;
	if (found->reports.len > 0)
		return removal_refuse(r, "ReportsExist",
		    "%.*s alert(s) or report(s) use this %s. Delete or change them first.",
		    STR_ARG(found->reports), noun);
	if (use.len > 0)
		return removal_refuse(r, "InUse", "%.*s It was not deleted.", STR_ARG(use));
	if (found->unknown_tables.len > 0)
		return removal_refuse(r, "Unavailable",
		    "Deleting the %s could not be undone, since this server cannot keep rows of %.*s.",
		    noun, STR_ARG(found->unknown_tables));
	if (!r->uses_trash && found->image == NULL)
		return removal_refuse(
		    r, "Unavailable", "The %s is too large to be kept for undoing.", noun);
	return ERROR_NONE;
}

/* The foreign keys take the other dependent rows with it. */
static void
delete_rows(struct removal *r)
{
	struct metadata *m = r->metadata;
	const char *params[] = { parameter_id(m->arena, r->id) };
	const char *sql;

	for (const struct dependent *d = r->kind->dependents; d->table != NULL; d++) {
		if (d->condition == NULL)
			continue;
		sql = arena_printf(m->arena, "DELETE FROM %s x WHERE x.%s = $1 AND %s", d->table,
		    d->key, d->condition);
		pg_session_queue(&m->session, PG_STATEMENT(sql, params));
	}
	sql = arena_printf(m->arena, "DELETE FROM %s WHERE id = $1", r->kind->table);
	pg_session_queue(&m->session, PG_STATEMENT(sql, params));
}

enum error_code
removal_queue_delete(struct removal *r)
{
	struct metadata *m = r->metadata;
	enum error_code code = removal_check_site(r);
	struct surroundings found;

	if (code != ERROR_NONE)
		return code;
	r->uses_trash = goes_to_trash(m, r->kind);
	if ((code = begin(r, read_ahead)) != ERROR_NONE)
		return code;
	found = look_around(r);
	if ((code = judge_deletion(r, &found)) != ERROR_NONE)
		return code;
	r->name = found.row.name;
	if (found.effect.len > 0)
		json_push_str(r->warnings, found.effect);
	if (r->write.needs_api)
		return send_to_superset(
		    r, "DELETE", parameter_id(m->arena, r->id), parameter_now(m->arena));
	if (r->uses_trash) {
		set_trashed(r, true);
		return ERROR_NONE;
	}
	if (!m->user.is_admin && !r->kind->may_read_data(m, found.image))
		json_push_cstr(r->warnings,
		    "Only an admin, or an editor who may read all of its data, can restore it.");
	delete_rows(r);
	return m->error.code == ERROR_NONE ? ERROR_NONE : ERROR_METADATA;
}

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
	if ((row = read_row(m, kind, id, uuid)).id != 0)
		return row.is_trashed && row.is_editor ? row.id : 0;
	entry = last_deletion(m, kind, id, uuid);
	return entry != NULL ? entry->object_id : 0;
}

/* Superset lets an editor take an object out of its trash, whatever data they may read. */
static enum error_code
leave_trash(struct removal *r, const struct stored_row *row)
{
	if (!row->is_editor)
		return ERROR_NOT_FOUND;
	if (!row->is_trashed || !r->uses_trash)
		return removal_refuse(
		    r, "NotDeleted", "The %s is not deleted.", r->kind->for_good.name);
	r->name = row->name;
	if (r->write.needs_api)
		return send_to_superset(r, "POST",
		    arena_printf(r->metadata->arena, "%.*s/restore", STR_ARG(row->uuid)), NULL);
	r->kind->adjust(r, json_copy(r->metadata->arena, object_read_image(&r->write)));
	set_trashed(r, false);
	return ERROR_NONE;
}

static enum error_code
leave_history(struct removal *r)
{
	struct metadata *m = r->metadata;
	const char *noun = r->kind->for_good.name;
	const struct history_entry *entry = last_deletion(m, r->kind, r->id, NULL);

	if (entry == NULL || r->uses_trash || r->write.needs_api)
		return ERROR_NOT_FOUND;
	if (json_get(r->image, "rows") != NULL && !json_equal(m->arena, r->image, entry->before))
		return removal_refuse(r, "Conflict",
		    "The %s was restored, changed and deleted again. Undo the last deletion.",
		    noun);
	r->image = entry->before;
	r->name = entry->object_name;
	if (read_row(m, r->kind, 0, entry->object_uuid.ptr).id != 0)
		return removal_refuse(
		    r, "Conflict", "Another %s now has its UUID, as after an import.", noun);
	if (!m->user.is_admin && !r->kind->may_read_data(m, r->image))
		return removal_refuse(r, "Forbidden",
		    "The %s shows data that this user may not read. Ask an admin to restore it.",
		    noun);
	return put_back(r);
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
	    read_row(m, r->kind, r->id, NULL).id != 0;
	if ((code = begin(r, NULL)) != ERROR_NONE)
		return code;
	row = read_row(m, r->kind, r->id, NULL);
	code = row.id != 0 ? leave_trash(r, &row) : leave_history(r);
	if (r->write.needs_api)
		return code;
	if (code == ERROR_NONE && r->kind->finish != NULL)
		r->kind->finish(r);
	return m->error.code == ERROR_NONE ? code : ERROR_METADATA;
}

enum error_code
removal_commit(struct removal *r)
{
	enum error_code code = r->write.needs_api ? ERROR_NONE : object_commit(&r->write);
	struct str state = str_from(r->metadata->session.sqlstate);

	if (code != ERROR_METADATA)
		return code;
	if (str_is(state, SQLSTATE_NOT_NULL))
		r->refusal =
		    "Superset's tables now need a value that was not kept. Nothing was changed.";
	else if (str_is(state, SQLSTATE_FOREIGN_KEY) || str_is(state, SQLSTATE_NOT_UNIQUE))
		r->refusal =
		    "Another row of Superset's is in the way, or one that is needed has just gone. Nothing was changed.";
	else
		return code;
	log_error("cannot delete or restore: %s", r->metadata->error.for_log);
	r->refusal_type = "Conflict";
	return ERROR_INVALID;
}
