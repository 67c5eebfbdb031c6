#include "superset/model/instance_stats.h"
#include "superset/store/parameters.h"
#include "superset/store/statement_parts.h"
#include "superset/store/visible.h"

/* clang-format off */

#define COUNT(name, from) "'" name "', (SELECT count(*) FROM " from ")"
#define CREATED(kind) \
	COUNT(kind "_created_last_30_days", "my_" kind " WHERE created_on >= $5::timestamp - interval '30 days'")
#define MODIFIED(kind) \
	COUNT(kind "_modified_last_7_days", "my_" kind " WHERE changed_on >= $5::timestamp - interval '7 days'")

#define SELECT_COUNTS \
	", my_dashboards AS (SELECT d.created_on, d.changed_on, d.published, d.certified_by," \
	"  d.id IN (SELECT ds.dashboard_id FROM" CHARTS " WHERE true {live_chart}) AS has_charts" \
	"  FROM" FROM_DASHBOARDS " WHERE %s {live_dashboard})," \
	" my_charts AS (SELECT s.created_on, s.changed_on FROM" FROM_CHARTS " WHERE %s {live_chart})," \
	" my_datasets AS (SELECT t.created_on, t.changed_on FROM tables t WHERE %s {live_dataset})," \
	" my_databases AS (SELECT substring(b.sqlalchemy_uri FROM '^([\\w+]*)://') AS type" \
	"  FROM dbs b WHERE %s)" \
	" SELECT json_build_object(" \
	" 'instance_summary', json_build_object(" \
	COUNT("total_dashboards", "my_dashboards") "," \
	COUNT("total_charts", "my_charts") "," \
	COUNT("total_datasets", "my_datasets") "," \
	COUNT("total_databases", "my_databases") "," \
	COUNT("total_users", "ab_user") "," \
	COUNT("total_roles", "ab_role") "," \
	COUNT("total_tags", "tag g WHERE" OPEN_TAG) "," \
	"  'avg_charts_per_dashboard', (SELECT coalesce(round(" \
	"   (SELECT count(*) FROM my_charts)::numeric / nullif(count(*), 0), 2), 0.0)" \
	"   FROM my_dashboards))," \
	" 'recent_activity', json_build_object(" \
	CREATED("dashboards") "," CREATED("charts") "," CREATED("datasets") "," \
	MODIFIED("dashboards") "," MODIFIED("charts") "," MODIFIED("datasets") ")," \
	" 'dashboard_breakdown', json_build_object(" \
	COUNT("published", "my_dashboards WHERE published") "," \
	COUNT("unpublished", "my_dashboards WHERE published IS NOT TRUE") "," \
	COUNT("certified", "my_dashboards WHERE certified_by <> ''") "," \
	COUNT("with_charts", "my_dashboards WHERE has_charts") "," \
	COUNT("without_charts", "my_dashboards WHERE NOT has_charts") ")," \
	" 'database_breakdown', json_build_object('by_type'," \
	"  (SELECT coalesce(json_object_agg(coalesce(type, 'unknown'), n), json_build_object())" \
	"   FROM (SELECT type, count(*) AS n FROM my_databases GROUP BY type) types))," \
	" 'current_user', (SELECT json_build_object('id', id, 'username', username," \
	"   'first_name', first_name, 'last_name', last_name, 'email', email, 'active', active," \
	"   'roles', $6::json) FROM ab_user WHERE id = $4::int)," \
	" 'feature_availability', json_build_object('accessible_menus'," \
	"  ARRAY(SELECT DISTINCT object COLLATE \"C\" FROM held WHERE verb = 'menu_access' ORDER BY 1)))"

/* clang-format on */

const struct json *
instance_stats_read(struct metadata *m, struct instance_stats_kinds kinds)
{
	const char *params[] = {
		[VISIBLE_PARAMS] = m->user.id.ptr, parameter_now(m->arena), m->user.role_names.ptr
	};
	struct pg_statement statement = PG_STATEMENT(
	    visible_statement(m, SELECT_COUNTS, kinds.dashboards ? visible_dashboards(m) : "false",
		kinds.charts ? visible_charts(m) : "false",
		kinds.datasets ? visible_datasets(m) : "false",
		kinds.databases ? visible_databases(m) : "false"),
	    params);

	visible_params(m, params);
	return json_read(m->arena, metadata_read_one(m, statement), NULL);
}
