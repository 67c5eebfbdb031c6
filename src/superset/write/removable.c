#include "superset/write/removable.h"
#include "superset/store/parameters.h"
#include "superset/store/statement_parts.h"

static const struct removable *const kinds[] = { &removable_chart, &removable_dashboard,
	&removable_dataset };

/* clang-format off */

static const char may_read_sql[] =
	"SELECT NOT EXISTS (SELECT FROM" FROM_DATASETS " WHERE t.id = ANY ($3::bigint[] || ARRAY("
	"  SELECT datasource_id::bigint FROM slices"
	"  WHERE id = ANY ($4::bigint[]) AND datasource_type = 'table'))"
	" AND (" OWNED " OR" GRANTED("t") ") IS NOT TRUE)";

/* clang-format on */

const struct removable *
removable_named(struct str kind)
{
	for (size_t i = 0; i < nitems(kinds); i++)
		if (str_is(kind, kinds[i]->for_good.name))
			return kinds[i];
	return NULL;
}

bool
dependent_exists(const struct metadata *m, const struct dependent *d)
{
	return d->schema != (m->user.release->traits.subjects ? BEFORE_SUBJECTS : WITH_SUBJECTS);
}

const struct json *
removable_rows(const struct json *image, const char *table)
{
	return json_get(json_get(image, "rows"), table);
}

bool
removable_has_viewers(const struct removable *kind, const struct json *image)
{
	for (const struct dependent *d = kind->dependents; d->table != NULL; d++)
		if (d->names_viewers && json_count(removable_rows(image, d->table)) > 0)
			return true;
	return false;
}

/*
 * Superset has no index on some of these keys.  So each table is read once, into a WITH query of
 * the same name, which the usual image then reads in the table's place.
 */
const char *
removable_image_sql(struct metadata *m, const struct removable *kind)
{
	struct buf tables = { .arena = m->arena }, rows = { .arena = m->arena };

	for (const struct dependent *d = kind->dependents; d->table != NULL; d++) {
		if (!dependent_exists(m, d))
			continue;
		buf_join(&tables, ", ",
		    "%s AS MATERIALIZED (SELECT * FROM %s x WHERE x.%s = $1::int AND %s)", d->table,
		    d->table, d->key, d->condition != NULL ? d->condition : "true");
		buf_join(&rows, ", ", "'%s', ARRAY(SELECT to_jsonb(x) || %s FROM %s x ORDER BY 1)",
		    d->table, d->noted != NULL ? d->noted : "jsonb_build_object()", d->table);
	}
	return arena_printf(m->arena,
	    "WITH %s SELECT usual.uuid, usual.name, usual.image || to_jsonb(whole) || jsonb_build_object("
	    "'revision', (SELECT min(version_num) FROM alembic_version),"
	    " 'rows', jsonb_build_object(%s))"
	    " FROM (%s) AS usual (uuid, name, image), %s whole WHERE whole.id = $1",
	    tables.data, rows.data, kind->to_trash.image_sql(m), kind->table);
}

bool
removable_may_read(struct metadata *m, const struct json *dataset_ids, const struct json *chart_ids)
{
	const char *params[] = { m->user.role_ids.ptr, m->user.editor_ids.ptr,
		parameter_ids(m->arena, dataset_ids), parameter_ids(m->arena, chart_ids) };
	const char *sql = statements_fill(m->arena, &m->user.release->sql.gaps, may_read_sql);

	return str_is(metadata_read_one(m, PG_STATEMENT(sql, params)), "t");
}

enum error_code
removable_check(const struct object_write *w)
{
	const struct removable *kind = w->change;

	return user_can(&w->metadata->user, "write", kind->class_name) ? ERROR_NONE : ERROR_DENIED;
}

enum error_code
removal_refuse(struct removal *r, const char *type, const char *format, ...)
{
	if (r->metadata->error.code != ERROR_NONE)
		return ERROR_METADATA;
	r->refusal_type = type;
	r->refusal = FORMAT_ARGS(r->metadata->arena, format);
	return ERROR_INVALID;
}
