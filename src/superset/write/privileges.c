#include "superset/write/privileges.h"
#include "superset/store/parameters.h"

/* clang-format off */

/*
 * The tables of every release; those that this one lacks drop out.  Inserting takes a sequence.
 * $1 is a level of `enum writes'.  etc/role.sql grants the same.
 */
static const char missing_sql[] =
	"WITH tables (privileges, name) AS (SELECT privileges, unnest(string_to_array(names, ' '))"
	" FROM (VALUES (2, 'UPDATE', 'dashboards'), (2, 'INSERT, UPDATE', 'slices'),"
	"  (2, 'INSERT', 'dashboard_slices slice_user subjects tag'),"
	"  (2, 'INSERT, DELETE', 'dashboard_editors dashboard_roles dashboard_user dashboard_viewers"
	" tagged_object'),"
	"  (3, 'INSERT', 'dashboards'), (3, 'DELETE', 'dashboard_slices'),"
	"  (4, 'DELETE', 'dashboards slices'),"
	"  (4, 'INSERT', 'chart_editors chart_viewers embedded_dashboards'),"
	"  (5, 'INSERT, UPDATE, DELETE', 'sql_metrics table_columns tables'),"
	"  (5, 'INSERT', 'sqlatable_editors sqlatable_user'))"
	"  AS needed (since, privileges, names) WHERE since <= $1::int),"
	" missing AS (SELECT * FROM tables WHERE EXISTS ("
	"   SELECT FROM unnest(string_to_array(privileges, ', ')) AS one"
	"   WHERE NOT has_table_privilege(to_regclass(name), one))"
	"  UNION ALL SELECT 'USAGE', name || '_id_seq' FROM tables WHERE privileges LIKE 'INSERT%'"
	"   AND NOT has_sequence_privilege(to_regclass(name || '_id_seq'), 'USAGE, UPDATE')"
	"  UNION ALL SELECT format('SELECT (%s)', field), name FROM (VALUES"
	"   ('report_schedule', 'chart_id'), ('report_schedule', 'dashboard_id'),"
	"   ('themes', 'id'), ('user_attribute', 'welcome_dashboard_id')) AS uses (name, field)"
	"   WHERE $1::int >= 4 AND NOT has_column_privilege(to_regclass(name), field, 'SELECT'))"
	" SELECT string_agg(line, chr(10) ORDER BY line) FROM ("
	"  SELECT format('GRANT %s ON %s TO %I;', privileges, string_agg(name, ', ' ORDER BY name),"
	"   current_user) FROM missing GROUP BY privileges) AS grants (line)";

/* clang-format on */

_Static_assert(WRITES_OBJECTS == 2 && WRITES_DATASETS == 5, "missing_sql numbers the levels");

struct str
privileges_missing_grants(struct metadata *m, enum writes level)
{
	const char *params[] = { parameter_id(m->arena, level) };

	return metadata_read_one(m, PG_STATEMENT(missing_sql, params));
}
