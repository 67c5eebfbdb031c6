/* Deleting an object, unless something uses it or the deletion could not be undone. */
#include "superset/store/parameters.h"
#include "superset/write/removal_steps.h"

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
	struct surroundings found = { .row = removal_read_row(r->metadata, kind, r->id, NULL) };

	if (kind->report_key != NULL)
		found.reports = ask(r,
		    arena_printf(r->metadata->arena,
			"SELECT count(*) FROM report_schedule WHERE %s = $1 HAVING count(*) > 0",
			kind->report_key));
	found.users = ask(r, r->spares_used ? kind->users_sql : NULL);
	found.effect = ask(r, kind->effect_sql);
	if (!r->uses_trash) {
		found.holders = ask(r, kind->holders_sql);
		found.unknown_tables = unknown_tables(r);
		found.image = object_read_first_image(&r->write);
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
	return r->kind->judge_deletion != NULL ? r->kind->judge_deletion(r) : ERROR_NONE;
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
	r->uses_trash = removal_goes_to_trash(m, r->kind);
	if ((code = removal_begin(r, read_ahead)) != ERROR_NONE)
		return code;
	found = look_around(r);
	if ((code = judge_deletion(r, &found)) != ERROR_NONE)
		return code;
	r->name = found.row.name;
	if (found.effect.len > 0)
		json_push_str(r->warnings, found.effect);
	if (r->write.needs_api)
		return removal_send_to_superset(
		    r, "DELETE", parameter_id(m->arena, r->id), parameter_now(m->arena));
	if (r->uses_trash) {
		removal_set_trashed(r, true);
		return ERROR_NONE;
	}
	if (!removal_may_read_data(r, found.image))
		json_push_cstr(r->warnings,
		    "Only an admin, or an editor who may read all of its data, can restore it.");
	delete_rows(r);
	return m->error.code == ERROR_NONE ? ERROR_NONE : ERROR_METADATA;
}
