#include "superset/access/exposure.h"
#include "superset/store/parameters.h"
#include "superset/store/statement_parts.h"

/* clang-format off */

/*
 * $1 is the database, $2 the catalog, $3 the schema and $4 the dataset.  A user is bound if a
 * Regular rule names them, or if fewer Base rules name them than there are.
 */
static const char exposure_sql[] =
	"WITH f AS MATERIALIZED (SELECT id, filter_type::text = 'Base' AS is_base"
	"  FROM row_level_security_filters WHERE id IN (SELECT rls_filter_id FROM rls_filter_tables l"
	"   JOIN tables t ON t.id = l.table_id WHERE t.database_id = $1::bigint)),"
	" naming AS MATERIALIZED (SELECT {named} AS named, f.id, is_base"
	"  FROM {rule_names} JOIN f ON f.id = rls_filter_id),"
	" wide AS (SELECT r.role_id FROM" PERMISSIONS ", dbs b,"
	"  LATERAL (SELECT '[' || b.database_name || '].[' AS head) n"
	"  WHERE b.id = $1::bigint AND CASE p.name"
	"   WHEN 'all_datasource_access' THEN true WHEN 'all_database_access' THEN true"
	"   WHEN 'database_access' THEN v.name = " DATABASE_PERM
	"   WHEN 'catalog_access' THEN v.name = head || $2::text || ']'"
	"    OR $2 = '' AND starts_with(v.name, head)"
	"   WHEN 'schema_access' THEN v.name IN (head || $3::text || ']', head || $2 || '].[' || $3 || ']')"
	"    OR $2 = '' AND starts_with(v.name, head) AND right(v.name, length($3) + 4) = '].[' || $3 || ']'"
	"   END)"
	" SELECT EXISTS (SELECT FROM ab_user u,"
	"  LATERAL (SELECT ARRAY(SELECT role_id FROM ab_user_role WHERE user_id = u.id {group_roles})"
	"   OFFSET 0) AS held (roles) {subjects}"
	"  WHERE u.active AND CASE WHEN held.roles && ARRAY(TABLE wide) THEN"
	"   (SELECT bool_or(NOT is_base) OR count(DISTINCT id) < (SELECT count(*) FROM f WHERE is_base)"
	"    FROM naming WHERE named = ANY ({ruled_ids})) END)"
	" WHERE EXISTS (TABLE f)"
	" AND NOT EXISTS (SELECT FROM rls_filter_tables WHERE table_id = $4::bigint)";

/* clang-format on */

enum exposure
exposure_read(struct metadata *m, int64_t database_id, struct str catalog, struct str schema,
    int64_t dataset_id)
{
	const char *params[] = { parameter_id(m->arena, database_id),
		catalog.len > 0 ? arena_cstr(m->arena, catalog) : "",
		schema.len > 0 ? arena_cstr(m->arena, schema) : "",
		parameter_id(m->arena, dataset_id) };
	struct pg_rows row = metadata_query(m,
	    PG_STATEMENT(
		statements_fill(m->arena, &m->user.release->sql.gaps, exposure_sql), params));

	if (!pg_next_row(&row))
		return EXPOSURE_NONE;
	return pg_take_bool(&row) ? EXPOSURE_PRESENT : EXPOSURE_IF_SHARED;
}
