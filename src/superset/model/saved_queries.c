#include "superset/model/saved_queries.h"
#include "base/uuid.h"

bool
saved_queries_are_readable(struct metadata *m)
{
	static const char sql[] =
	    "SELECT bool_and(has_column_privilege(to_regclass('saved_query'), name, 'SELECT'))"
	    " FROM unnest('{id, uuid, label, db_id, catalog, schema, sql, description,"
	    " created_by_fk, created_on, changed_on}'::text[]) AS name";
	struct pg_rows row = metadata_query(m, (struct pg_statement){ .sql = sql });

	return pg_next_row(&row) && pg_take_bool(&row);
}

int64_t
saved_queries_find_id(struct metadata *m, struct str identifier)
{
	static const char sql[] = "SELECT id FROM saved_query WHERE created_by_fk = $1::int"
				  " AND (id = $2::bigint OR uuid = $3::uuid)";
	const char *params[] = { m->user.id.ptr, NULL, uuid_spell(m->arena, identifier) };
	int64_t id;

	if (str_to_int(identifier, &id))
		params[1] = arena_cstr(m->arena, identifier);
	return str_to_int(metadata_read_one(m, PG_STATEMENT(sql, params)), &id) ? id : 0;
}
