/*
 * A statement about one object looks up the grants on its row, and is planned once.  A
 * list starts from the names that the user holds, which are read first and passed as arrays.  It is
 * planned for those very values: the server then drops each kind of grant that the user lacks,
 * knows how few rows to expect, and makes one narrow scan, or uses an index if the site has one.
 */
#include "superset/store/visible.h"
#include "superset/store/snapshot.h"
#include "superset/store/statement_parts.h"

/* clang-format off */

#define HELD(verb) " (SELECT object FROM held WHERE verb = '" verb "')"
#define HOLDS(verb, name) " " name " IN" HELD(verb)

/* GRANTED() or LISTED(), where the dataset `t' is at hand but its database is not. */
#define WITH_DATABASE(grant) " EXISTS (SELECT FROM dbs b WHERE b.id = t.database_id AND" grant ")"

/* PostgreSQL before 14 searches an array from end to end for each row, but hashes a sub-query. */
#define AMONG(column, array) \
	" CASE WHEN " array " IS NULL THEN false" \
	" WHEN cardinality(" array ") <= 200 THEN " column " = ANY (" array ")" \
	" ELSE " column " IN (SELECT unnest(" array ")) END"

/* LISTED(), for a list. */
#define OR_ALL(verb, name, param) " OR " param "::boolean"
#define OR_DATABASE(verb, name, param) " OR" AMONG("t.database_id", param "::int[]")
#define OR_NAME(verb, name, param) " OR" AMONG(name, param "::text[]")
#define AMONG_GRANTS(x, catalog_perm) \
	" (false" GRANT_KINDS(OR_ALL, OR_DATABASE, OR_NAME, OR_NAME, x, catalog_perm) ")"
#define LISTS_GRANT(x) AMONG_GRANTS(x, x ".catalog_perm")

#define EMBEDDED "SELECT FROM embedded_dashboards e WHERE e.dashboard_id = d.id"
#define IN_TOKEN " IN (SELECT id FROM token)"

#define HAS_VIEWERS " EXISTS (SELECT FROM {dashboard_viewers} w WHERE w.dashboard_id = d.id)"
#define IS_VIEWER \
	" EXISTS (SELECT FROM {dashboard_viewers} w WHERE w.dashboard_id = d.id AND w.{is_viewer})"
#define BY_DATA \
	" d.id IN (SELECT dashboard_id FROM dashboard_slices" \
	"  WHERE slice_id IN (SELECT id FROM granted_charts))"

/* Each way to an object is a branch of a union, since OR would have every row tested. */
#define OWNED_DASHBOARDS_AND(branches) \
	"d.id IN (SELECT o.dashboard_id FROM {dashboard_editors} o WHERE o.{is_editor}" branches ")"
#define PUBLISHED(condition) \
	" UNION ALL SELECT d.id FROM dashboards d WHERE d.published AND" condition

/* A list goes by a chart's copy of the permission names.  To open, Superset asks its dataset. */
#define OR_READABLE_DATASET \
	" UNION ALL SELECT ds.dashboard_id FROM" CHARTS THEIR_DATASETS \
	"  WHERE (" AMONG_GRANTS("t", CATALOG_PERM("t")) " OR" OWNED ") {live_chart} {live_dataset}"

#define CHART_IDS_BY_SUBJECTS(grant) \
	"(SELECT chart_id FROM chart_editors WHERE {is_editor}" \
	" UNION ALL SELECT chart_id FROM chart_viewers WHERE {is_viewer}" \
	" UNION ALL SELECT s.id FROM slices s WHERE s.datasource_type = 'table'" \
	"  AND NOT EXISTS (SELECT FROM chart_viewers w WHERE w.chart_id = s.id)" \
	"  AND s.datasource_id IN (" \
	"   SELECT t.id FROM tables t WHERE (" grant " OR" OWNED ") {live_dataset}))"
#define CHARTS_BY_SUBJECTS "s.id IN " CHART_IDS_BY_SUBJECTS(LISTS_GRANT("t"))

/* OFFSET keeps this from becoming a join, so each branch looks up the one chart. */
#define CHART_BY_SUBJECTS \
	"EXISTS (SELECT FROM " CHART_IDS_BY_SUBJECTS(WITH_DATABASE(LISTED("t"))) " AS seen (id)" \
	" WHERE seen.id = s.id OFFSET 0)"

#define CHART_BY_GRANT WITH_DATABASE(LISTED("s"))
#define CHARTS_BY_GRANT "(t.id IS NOT NULL AND" LISTS_GRANT("s") ")"

#define DATASET_OPENS "(" OWNED " OR" WITH_DATABASE(GRANTED("t")) ")"

/* A grant on any part of a database shows it, unless Superset cuts its name short at a dot. */
#define HOLDS_OR(verb, name, param) HOLDS(verb, name) " OR"
#define DATABASE_BY_GRANT \
	"(" HOLDS("all_database_access", "'all_database_access'") " OR" \
	GRANT_KINDS(KIND_SKIPPED, HOLDS_OR, KIND_SKIPPED, KIND_SKIPPED, "", "") \
	" EXISTS (SELECT FROM held WHERE split_part(object, '.', 1) = '[' || b.database_name || ']'" \
	"  AND verb IN (" GRANT_KINDS(KIND_SKIPPED, KIND_SKIPPED, KIND_VERB, KIND_VERB, "", "") "NULL)))"

#define WITH_HELD \
	"WITH held (verb, object) AS (SELECT p.name, v.name FROM" PERMISSIONS \
	"  WHERE r.role_id = ANY ($1::int[]))"

#define IDS_HELD(verb, name, param) " (SELECT array_agg(b.id) FROM dbs b WHERE" HOLDS(verb, name) ")"
#define AND_NAMES_HELD(verb, name, param) \
	", (SELECT array_agg(DISTINCT object) FROM held WHERE verb = '" verb "')"

/* A list's parameters from $5 on.  Each is NULL rather than empty. */
static const char holdings_sql[] =
	WITH_HELD " SELECT" GRANT_KINDS(KIND_SKIPPED, IDS_HELD, AND_NAMES_HELD, AND_NAMES_HELD, "", "");

static const char prelude[] =
	WITH_HELD ", editor AS (SELECT $2::int[]),"
	" token (id) AS (SELECT json_array_elements_text($3::json)) ";

static const char list_prelude[] =
	", granted_charts AS (SELECT s.id, s.xmin, s.created_on, s.changed_on FROM slices s"
	"  JOIN tables t ON t.id = s.datasource_id AND s.datasource_type = 'table'"
	"  WHERE" LISTS_GRANT("s") " {live_chart} {live_dataset}) ";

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
	params[2] = json_count(held) > 0 ? json_text(m->arena, held).ptr : "[]";
}

const char *
visible_statement(struct metadata *m, const char *format, ...)
{
	return statements_fill(m->arena, &m->user.release->sql.gaps,
	    arena_printf(m->arena, "%s%s", prelude, FORMAT_ARGS(m->arena, format)));
}

const char *
visible_fixed_statement(struct metadata *m, const char *head, const char *tail)
{
	const struct gaps *gaps = &m->user.release->sql.gaps;
	struct buf key = { .arena = m->arena };
	const char *sql;

	buf_add(&key, (struct str){ (const char *)&head, sizeof(head) });
	buf_add(&key, (struct str){ (const char *)&gaps->traits, sizeof(gaps->traits) });
	buf_putc(&key, (char)gaps->soft_delete);
	buf_puts(&key, tail);
	if ((sql = snapshot_fixed_sql(m, buf_str(&key), NULL)) != NULL)
		return sql;
	return snapshot_fixed_sql(m, buf_str(&key), visible_statement(m, "%s%s", head, tail));
}

void
visible_list_params(struct metadata *m, const char *params[VISIBLE_LIST_PARAMS])
{
	const char *roles[] = { m->user.role_ids.ptr };
	struct pg_rows row = pg_rows(NULL);
	bool holds;

	visible_params(m, params);
	params[VISIBLE_PARAMS] = m->user.has_all_data ? "true" : "false";
	if (!m->user.has_all_data && m->user.guest == NULL)
		row = metadata_query_cached(m, PG_STATEMENT(holdings_sql, roles));
	holds = pg_next_row(&row);
	for (size_t i = VISIBLE_PARAMS + 1; i < VISIBLE_LIST_PARAMS; i++)
		params[i] = holds ? pg_take_str(&row).ptr : NULL;
}

struct pg_rows
visible_list_query(struct metadata *m, struct pg_statement statement)
{
	struct pg_statement batch[] = {
		{ .sql = "SET LOCAL plan_cache_mode = force_custom_plan" },
		{ .sql = "SET LOCAL random_page_cost = 1.1" }, /* the metadata is in memory */
		statement, { .sql = "SET LOCAL plan_cache_mode = force_generic_plan" },
		{ .sql = "SET LOCAL random_page_cost TO DEFAULT" }, /* later plans are kept */
	};

	batch[2].sql = visible_statement(m, "%s%s", list_prelude, statement.sql);
	return pg_rows(metadata_run(m, batch, nitems(batch)) ? batch[2].rows : NULL);
}

const char *
visible_guest_dashboards(struct metadata *m)
{
	if (m->user.release->guests_need_embedding)
		return "EXISTS (" EMBEDDED " AND (d.id::text" IN_TOKEN " OR e.uuid::text" IN_TOKEN
		       "))";
	return "(d.id::text" IN_TOKEN " OR EXISTS (" EMBEDDED " AND e.uuid::text" IN_TOKEN "))";
}

static const char *
guest_charts(struct metadata *m)
{
	if (!user_lists_by_grants(&m->user) && !m->user.has_all_data)
		return "false";
	return arena_printf(m->arena,
	    "s.id IN (SELECT slice_id FROM dashboard_slices JOIN dashboards d"
	    " ON d.id = dashboard_id WHERE %s {live_dashboard})",
	    visible_guest_dashboards(m));
}

static enum feature
rbac_of(const struct user *user)
{
	return user->release->traits.subjects ? FEATURE_ON : user->options->features.dashboard_rbac;
}

const char *
visible_dashboards(struct metadata *m)
{
	const struct user *user = &m->user;
	enum feature rbac = rbac_of(user);

	if (user->guest != NULL)
		return visible_guest_dashboards(m);
	if (user->is_admin)
		return "true";
	if (rbac == FEATURE_ON)
		return OWNED_DASHBOARDS_AND(
		    PUBLISHED(IS_VIEWER) PUBLISHED(" NOT" HAS_VIEWERS " AND" BY_DATA));
	if (rbac == FEATURE_OFF)
		return OWNED_DASHBOARDS_AND(PUBLISHED(BY_DATA));
	return OWNED_DASHBOARDS_AND(
	    PUBLISHED(" (" IS_VIEWER " OR NOT" HAS_VIEWERS ") AND" BY_DATA));
}

const char *
visible_dashboards_that_open(struct metadata *m)
{
	const struct user *user = &m->user;

	if (user->guest != NULL || user->is_admin || user->has_all_data)
		return visible_dashboards(m);
	return arena_printf(m->arena, "%s AND %s", visible_dashboards(m),
	    rbac_of(user) == FEATURE_ON ?
		OWNED_DASHBOARDS_AND(PUBLISHED(IS_VIEWER) OR_READABLE_DATASET) :
		OWNED_DASHBOARDS_AND(OR_READABLE_DATASET));
}

const char *
visible_charts(struct metadata *m)
{
	if (m->user.guest != NULL)
		return guest_charts(m);
	if (m->user.has_all_data)
		return "true";
	if (!m->user.release->traits.subjects)
		return CHARTS_BY_GRANT;
	return m->user.is_admin ? "true" : CHARTS_BY_SUBJECTS;
}

const char *
visible_live_charts(struct metadata *m)
{
	if (m->user.guest != NULL || m->user.has_all_data || m->user.release->traits.subjects)
		return arena_printf(
		    m->arena, FROM_CHARTS " WHERE %s {live_chart}", visible_charts(m));
	return "granted_charts s";
}

const char *
visible_datasets(struct metadata *m)
{
	return m->user.guest != NULL ? "false" : LISTS_GRANT("t");
}

const char *
visible_charts_to_open(struct metadata *m)
{
	if (m->user.guest != NULL)
		return guest_charts(m);
	if (!m->user.release->traits.subjects)
		return m->user.has_all_data ? "true" : CHART_BY_GRANT;
	return m->user.is_admin ? "true" : CHART_BY_SUBJECTS;
}

const char *
visible_charts_to_explore(struct metadata *m)
{
	if (m->user.guest != NULL || m->user.release->traits.subjects || m->user.has_all_data)
		return visible_charts_to_open(m);
	return "(" CHART_BY_GRANT " OR" EDITS_CHART " OR t.id IS NOT NULL AND" OWNED ")";
}

const char *
visible_datasets_to_describe(struct metadata *m)
{
	if (m->user.guest != NULL)
		return "false";
	return m->user.has_all_data ? "true" : WITH_DATABASE(LISTED("t"));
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
