/* Grants are looked up as sets, which the server hashes once for all rows. */
#include "superset/store/visible.h"
#include "superset/store/statement_parts.h"

/* clang-format off */

#define HELD(verb) " (SELECT object FROM held WHERE verb = '" verb "')"
#define HOLDS(verb) " '" verb "' IN" HELD(verb)
#define ALL_DATA "(" HOLDS("all_datasource_access") " OR" HOLDS("all_database_access") ")"
#define DATABASE_GRANT " '[' || b.database_name || '].(id:' || b.id || ')' IN" HELD("database_access")

/* On the dataset `t', by the permission names that `x' has. */
#define GRANT(x) \
	" (" ALL_DATA " OR t.database_id IN (SELECT b.id FROM dbs b WHERE" DATABASE_GRANT ")" \
	" OR " x ".catalog_perm IN" HELD("catalog_access") \
	" OR " x ".schema_perm IN" HELD("schema_access") \
	" OR " x ".perm IN" HELD("datasource_access") ")"

#define EMBEDDED "SELECT FROM embedded_dashboards e WHERE e.dashboard_id = d.id"
#define IN_TOKEN " IN (SELECT id FROM token)"

#define HAS_VIEWERS " EXISTS (SELECT FROM {dashboard_viewers} w WHERE w.dashboard_id = d.id)"
#define IS_VIEWER \
	" EXISTS (SELECT FROM {dashboard_viewers} w WHERE w.dashboard_id = d.id AND w.{is_viewer})"
#define BY_DATA \
	" d.id IN (SELECT ds.dashboard_id FROM" CHARTS THEIR_DATASETS \
	"  WHERE" GRANT("s") " {live_chart} {live_dataset})"
#define OWNED_OR_PUBLISHED(condition) "(" EDITS_DASHBOARD " OR d.published AND (" condition "))"

#define CHART_BY_SUBJECTS \
	"(" EDITS_CHART " OR" VIEWS_CHART \
	" OR NOT EXISTS (SELECT FROM chart_viewers w WHERE w.chart_id = s.id)" \
	"  AND t.id IS NOT NULL AND (" GRANT("t") " OR" OWNED "))"
#define CHART_BY_GRANT "(" ALL_DATA " OR t.id IS NOT NULL AND" GRANT("s") ")"

#define DATASET_OPENS \
	"(" OWNED " OR EXISTS (SELECT FROM dbs b WHERE b.id = t.database_id AND" GRANTED("t") "))"

/* A grant on any part of a database shows it, unless Superset cuts its name short at a dot. */
#define DATABASE_BY_GRANT \
	"(" HOLDS("all_database_access") " OR" DATABASE_GRANT \
	" OR EXISTS (SELECT FROM held WHERE split_part(object, '.', 1) = '[' || b.database_name || ']'" \
	"  AND verb IN ('catalog_access', 'schema_access', 'datasource_access')))"

static const char prelude[] =
	"WITH held (verb, object) AS (SELECT p.name, v.name FROM" PERMISSIONS
	"  WHERE r.role_id = ANY ($1::int[])),"
	" editor AS (SELECT $2::int[]),"
	" token (id) AS (SELECT json_array_elements_text($3::json)) ";

/* clang-format on */

void
visible_params(struct metadata *m, const char *params[VISIBLE_PARAMS])
{
	struct json *held = json_new_array(m->arena);

	JSON_FOREACH (resource, json_get(m->user.guest, "resources"))
		if (json_has_text(resource->value, "type", "dashboard"))
			json_push(held, json_get(resource->value, "id"));
	params[0] = m->user.role_ids.ptr;
	params[1] = m->user.editor_ids.ptr;
	params[2] = json_text(m->arena, held).ptr;
}

const char *
visible_statement(struct metadata *m, const char *format, ...)
{
	return statements_fill(m->arena, &m->user.release->sql.gaps,
	    arena_printf(m->arena, "%s%s", prelude, FORMAT_ARGS(m->arena, format)));
}

const char *
visible_dashboards(struct metadata *m)
{
	const struct user *user = &m->user;
	enum feature rbac =
	    user->release->traits.subjects ? FEATURE_ON : user->options->features.dashboard_rbac;

	if (user->guest != NULL && user->release->guests_need_embedding)
		return "EXISTS (" EMBEDDED " AND (d.id::text" IN_TOKEN " OR e.uuid::text" IN_TOKEN
		       "))";
	if (user->guest != NULL)
		return "(d.id::text" IN_TOKEN " OR EXISTS (" EMBEDDED " AND e.uuid::text" IN_TOKEN
		       "))";
	if (user->is_admin)
		return "true";
	if (rbac == FEATURE_ON)
		return OWNED_OR_PUBLISHED(IS_VIEWER " OR NOT" HAS_VIEWERS " AND" BY_DATA);
	if (rbac == FEATURE_OFF)
		return OWNED_OR_PUBLISHED(BY_DATA);
	return OWNED_OR_PUBLISHED("(" IS_VIEWER " OR NOT" HAS_VIEWERS ") AND" BY_DATA);
}

const char *
visible_charts_to_open(struct metadata *m)
{
	bool subjects = m->user.release->traits.subjects;

	if (m->user.guest != NULL)
		return arena_printf(m->arena,
		    "(s.id IN (SELECT slice_id FROM dashboard_slices JOIN dashboards d"
		    " ON d.id = dashboard_id WHERE %s {live_dashboard}) AND %s)",
		    visible_dashboards(m), user_lists_by_grants(&m->user) ? "true" : ALL_DATA);
	if (!subjects)
		return CHART_BY_GRANT;
	return m->user.is_admin ? "true" : CHART_BY_SUBJECTS;
}

const char *
visible_charts_to_explore(struct metadata *m)
{
	if (m->user.guest != NULL || m->user.release->traits.subjects)
		return visible_charts_to_open(m);
	return "(" CHART_BY_GRANT " OR" EDITS_CHART " OR t.id IS NOT NULL AND" OWNED ")";
}

const char *
visible_charts(struct metadata *m)
{
	if (m->user.guest != NULL || !m->user.release->traits.subjects)
		return visible_charts_to_open(m);
	return arena_printf(m->arena, "(" ALL_DATA " OR %s)", visible_charts_to_open(m));
}

const char *
visible_datasets(struct metadata *m)
{
	return m->user.guest != NULL ? "false" : GRANT("t");
}

const char *
visible_datasets_to_open(struct metadata *m)
{
	if (m->user.guest != NULL)
		return "false";
	return m->user.is_admin ? "true" : DATASET_OPENS;
}

const char *
visible_databases(struct metadata *m)
{
	return m->user.guest != NULL ? "false" : DATABASE_BY_GRANT;
}
