#include "base/log.h"
#include "superset/store/parameters.h"
#include "superset/write/removal_steps.h"

#define SQLSTATE_FOREIGN_KEY "23503"
#define SQLSTATE_NOT_NULL "23502"

/* While SOFT_DELETE is not known to be on, Superset might go on showing a trashed object. */
bool
removal_goes_to_trash(const struct metadata *m, const struct removable *kind)
{
	return kind->has_trash(&m->user.release->traits) &&
	    m->user.options->features.soft_delete == FEATURE_ON;
}

/* Why this site cannot delete or restore; NULL if it can. */
static const char *
obstacle(const struct metadata *m, const struct removable *kind)
{
	if (m->may_write < kind->writes)
		return "this server lacks the grants for it, which `facetd check` names";
	if (removal_goes_to_trash(m, kind))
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

struct stored_row
removal_read_row(struct metadata *m, const struct removable *kind, int64_t id, const char *uuid)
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

bool
removal_may_read_data(const struct removal *r, const struct json *image)
{
	return r->metadata->user.is_admin || r->kind->may_read_data == NULL ||
	    r->kind->may_read_data(r->metadata, image);
}

enum error_code
removal_begin(struct removal *r, void (*read_ahead)(const struct object_write *))
{
	r->write = (struct object_write){ r->uses_trash ? &r->kind->to_trash : &r->kind->for_good,
		r->metadata, r->id, .change = r->kind, .read_ahead = read_ahead, .context = r };
	return r->joins ? object_join(&r->write) : object_begin(&r->write);
}

void
removal_set_trashed(struct removal *r, bool is_trashed)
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
enum error_code
removal_send_to_superset(
    struct removal *r, const char *method, const char *path, const char *deleted_at)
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
