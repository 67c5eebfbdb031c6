/* Each statement is written once.  Where schemas differ it has a {gap}, which `fillings' fills. */
#include "superset/store/statements.h"
#include "base/buf.h"
#include "superset/store/statement_parts.h"

/* clang-format off */

/* An owner opens the dashboard whatever its charts are, so these are not read. */
#define DASHBOARDS \
	"SELECT d.id, d.uuid, d.slug, d.dashboard_title, d.description, d.css," \
	" d.certified_by, d.certification_details, d.is_managed_externally, d.external_url," \
	ISO("d.created_on") "," ISO("d.changed_on") "," \
	" (SELECT e.uuid FROM embedded_dashboards e WHERE e.dashboard_id = d.id LIMIT 1)," \
	" d.published, edits," \
	" EXISTS (SELECT FROM {dashboard_viewers} w WHERE w.dashboard_id = d.id)," \
	" EXISTS (SELECT FROM {dashboard_viewers} w WHERE w.dashboard_id = d.id AND w.{is_viewer})," \
	" NOT edits AND EXISTS (SELECT FROM" CHARTS " {that_count}" \
	"  WHERE ds.dashboard_id = d.id {counted_chart})," \
	" NOT edits AND" ANY_CHART_WHERE(LISTED("s")) "," \
	" NOT edits AND" ANY_CHART_WHERE(" (" GRANTED("t") " OR" OWNED ")") \
	" FROM dashboards d, LATERAL (SELECT" EDITS_DASHBOARD " OFFSET 0) AS own (edits)"

/*
 * Starts from the few objects that matter, however many other permissions the roles hold.
 * IS TRUE keeps the planner from looking up each of those.
 */
#define HELD_ON(objects) \
	" FROM ab_view_menu v, LATERAL (SELECT" \
	"   (SELECT name FROM ab_permission WHERE id = permission_id) FROM ab_permission_view" \
	"  WHERE view_menu_id = v.id AND (id = ANY (ARRAY(SELECT permission_view_id" \
	"   FROM ab_permission_view_role WHERE role_id = ANY (held.roles)))) IS TRUE OFFSET 0) p" \
	" WHERE v.name IN (" objects ")"

#define CLASSES \
	"'Dashboard', 'Chart', 'Dataset', 'Database', 'ReportSchedule', 'SavedQuery', 'SQLLab', 'Query'"
#define READ_CLASSES \
	"'DashboardPermalinkRestApi', 'ExplorePermalinkRestApi', 'ExploreFormDataRestApi', 'Tag'," \
	" 'DashboardFilterStateRestApi'"

/* What the roles in the array `held.roles' give. */
#define HELD \
	" (SELECT string_agg(DISTINCT p.name || ' on ' || v.name, ',')" \
	HELD_ON(CLASSES ", " READ_CLASSES ", 'Superset'") \
	"  AND (v.name IN (" CLASSES ") OR p.name = 'can_read' AND v.name IN (" READ_CLASSES ")" \
	"   OR v.name = 'Superset' AND p.name IN ('can_csv', 'can_export_data')))," \
	" to_json(ARRAY(SELECT name FROM ab_role WHERE id = ANY (held.roles)" \
	"  ORDER BY name COLLATE \"C\"))," \
	" EXISTS (SELECT" HELD_ON("'all_datasource_access', 'all_database_access'") \
	"  AND p.name = v.name)"

static const char user[] =
	"SELECT u.id, u.username, u.email, held.roles, {editor_ids}, {ruled_ids},"
	" EXISTS (SELECT FROM ab_role WHERE id = ANY (held.roles) AND name = $3)," HELD
	" FROM ab_user u,"
	" LATERAL (SELECT ARRAY(SELECT role_id FROM ab_user_role WHERE user_id = u.id {group_roles})"
	"  OFFSET 0) AS held (roles) {subjects}"
	" WHERE u.active AND u.id =" USER_ID_BY_NAME("$1", "$2", "$4");

#define GROUP_ROLES \
	"UNION SELECT role_id FROM ab_user_group JOIN ab_group_role USING (group_id)" \
	" WHERE user_id = u.id"

#define ROLE_SUBJECTS "SELECT id FROM subjects WHERE role_id = ANY (held.roles)"

#define SUBJECTS \
	", LATERAL (SELECT ARRAY(" ROLE_SUBJECTS \
	"  UNION ALL SELECT id FROM subjects WHERE user_id = u.id" \
	"  UNION ALL SELECT j.id FROM ab_user_group g JOIN subjects j USING (group_id)" \
	"   WHERE g.user_id = u.id) OFFSET 0) AS own (subjects)"

/* A guest is never an editor. */
static const char guest[] =
	"SELECT NULL, NULL, NULL, held.roles, ARRAY[]::int[], {guest_ruled_ids}, false," HELD ","
	" (SELECT max({revoked_before}) FROM embedded_dashboards e"
	"  WHERE replace(e.uuid::text, '-', '') = ANY ($2) OR e.dashboard_id::text = ANY ($2)),"
	" (" SELECT_SHARED("encode(value, 'escape')",
	    "'2801bf6e-71dc-3f77-9ddc-e225ffa1a520'", "'bf9cec88-0696-34d9-a383-f0ba75b66e47'") ")"
	" FROM (SELECT ARRAY[id] FROM ab_role WHERE name = $1) AS held (roles)";

static const char dashboards_by_key[] =
	DASHBOARDS
	" WHERE (d.id = $3::bigint OR d.uuid = $4::uuid OR d.slug = $5) {live_dashboard}"
	" ORDER BY (d.id = $3::bigint) IS NOT TRUE, (d.uuid = $4::uuid) IS NOT TRUE,"
	" {trash_last} d.id";

static const char dashboards_by_title[] =
	DASHBOARDS
	" WHERE (d.dashboard_title = $4 OR $3 = btrim(regexp_replace("
	"  replace(replace(lower(d.dashboard_title COLLATE \"C\"), '''', ''), '\u2019', ''),"
	"  '[^a-z0-9]+', '-', 'g'), '-')) {live_dashboard}"
	" ORDER BY {trash_last} d.id LIMIT 100";

static const char charts[] =
	"SELECT s.id, s.slice_name, s.viz_type, s.description, s.datasource_id, s.datasource_type,"
	DATASET_NAME " FROM" FROM_CHARTS
	" WHERE s.id IN (SELECT slice_id FROM dashboard_slices WHERE dashboard_id = $1) {live_chart}"
	" ORDER BY s.id";

static const char tags[] =
	"SELECT g.id, g.name, g.type, g.description FROM" TAGS_OF("dashboard", "$1") " ORDER BY g.id";

static const char datasets[] =
	"SELECT t.id, t.table_name, t.schema, t.catalog, t.sql, t.template_params,"
	" t.main_dttm_col, t.always_filter_main_dttm, t.\"offset\" <> 0,"
	" coalesce(t.cache_timeout, b.cache_timeout),"
	" granted, NOT granted AND" OWNED "," DATABASE "," LISTED("t")
	" FROM tables t JOIN dbs b ON b.id = t.database_id,"
	" LATERAL (SELECT" GRANTED("t") " OFFSET 0) AS held (granted)"
	" WHERE t.id = ANY ($3::bigint[]) {live_dataset}";

static const char row_rules[] =
	BINDING_RULES("table_id = ANY ($2::bigint[])") " ORDER BY f.id";

/* The scan is a quarter faster than with ANY, and is most of what a dropdown costs. */
static const char row_rules_of_one[] =
	BINDING_RULES("table_id = (SELECT ($2::bigint[])[1])") " ORDER BY f.id";

/* Putting a dataset in the trash does not open its table. */
static const char rls_tables[] =
	"WITH r AS MATERIALIZED (" BINDING_RULES("rls_filter_id IN (SELECT id FROM f)") ")"
	" SELECT t.id, t.table_name, t.schema, t.catalog, r.id, r.name, r.key, r.clause"
	" FROM tables t LEFT JOIN r ON r.table_id = t.id"
	" WHERE t.database_id = $3 AND t.id = ANY (ARRAY(SELECT table_id::bigint FROM r) || $2::bigint[])"
	" ORDER BY t.id, r.id";

static const char databases[] = "SELECT" DATABASE " FROM dbs b ORDER BY b.id";

static const char tables[] =
	"ab_permission ab_permission_view ab_permission_view_role ab_role ab_user ab_user_role"
	" ab_view_menu {dashboard_viewers} dashboard_slices {dashboard_editors} dashboards dbs"
	" {chart_editors} embedded_dashboards favstar key_value {rule_names} rls_filter_tables"
	" row_level_security_filters slices sql_metrics {dataset_editors}"
	" ssh_tunnels table_columns tables tag tagged_object{group_tables}{subject_table}";

enum condition {
	GROUPS, WITH_SUBJECTS, REVOCATION, DASHBOARD_TRASH, CHART_TRASH, DATASET_TRASH,
	HIDES_DASHBOARDS, HIDES_CHARTS, HIDES_DATASETS, FORGETS_CHARTS, CONDITION_COUNT
};

static const struct {
	const char *gap;
	enum condition condition;
	const char *if_so, *if_not;
} fillings[] = {
	{ "group_roles", GROUPS, GROUP_ROLES, "" },
	{ "group_tables", GROUPS, " ab_group_role ab_user_group", "" },

	{ "subjects", WITH_SUBJECTS, SUBJECTS, "" },
	{ "subject_table", WITH_SUBJECTS, " subjects chart_viewers", "" },
	{ "editor_ids", WITH_SUBJECTS, "own.subjects", "ARRAY[u.id]" },
	{ "ruled_ids", WITH_SUBJECTS, "own.subjects", "held.roles" },
	{ "guest_ruled_ids", WITH_SUBJECTS, "ARRAY(" ROLE_SUBJECTS ")", "held.roles" },
	{ "dashboard_editors", WITH_SUBJECTS, "dashboard_editors", "dashboard_user" },
	{ "dashboard_viewers", WITH_SUBJECTS, "dashboard_viewers", "dashboard_roles" },
	{ "chart_editors", WITH_SUBJECTS, "chart_editors", "slice_user" },
	{ "editing_user", WITH_SUBJECTS, "(SELECT user_id FROM subjects WHERE id = o.subject_id)",
	  "o.user_id" },
	{ "chart_key", WITH_SUBJECTS, "chart_id", "slice_id" },
	{ "chart_viewers", WITH_SUBJECTS, "chart_viewers",
	  "(SELECT 0 AS chart_id, 0 AS role_id WHERE false)" },
	{ "dataset_editors", WITH_SUBJECTS, "sqlatable_editors", "sqlatable_user" },
	{ "rule_names", WITH_SUBJECTS, "rls_filter_subjects", "rls_filter_roles" },
	{ "named", WITH_SUBJECTS, "subject_id", "role_id" },
	{ "is_editor", WITH_SUBJECTS, "subject_id = ANY ($2::int[])", "user_id = ANY ($2::int[])" },
	{ "is_viewer", WITH_SUBJECTS, "subject_id = ANY ($2::int[])", "role_id = ANY ($1::int[])" },
	{ "that_count", WITH_SUBJECTS, "", THEIR_DATASETS },

	{ "revoked_before", REVOCATION, "e.guest_token_revoked_before", "NULL::int" },

	{ "trash_last", DASHBOARD_TRASH, "d.deleted_at DESC NULLS FIRST,", "" },
	{ "dashboard_deleted_at", DASHBOARD_TRASH, "d.deleted_at", "NULL::timestamp" },
	{ "chart_deleted_at", CHART_TRASH, "s.deleted_at", "NULL::timestamp" },
	{ "dataset_deleted_at", DATASET_TRASH, "t.deleted_at", "NULL::timestamp" },
	{ "live_dashboard", HIDES_DASHBOARDS, "AND d.deleted_at IS NULL", "" },
	{ "live_chart", HIDES_CHARTS, "AND s.deleted_at IS NULL", "" },
	{ "live_dataset", HIDES_DATASETS, "AND t.deleted_at IS NULL", "" },
	{ "counted_chart", FORGETS_CHARTS, "AND s.deleted_at IS NULL", "" },
};

/* clang-format on */

/*
 * A dashboard without charts opens for everyone.  So while SOFT_DELETE is not
 * named, a trashed chart is hidden and opens nothing, yet still counts as a chart.
 */
const char *
statements_fill(struct arena *arena, const struct gaps *gaps, const char *text)
{
	const struct traits *traits = &gaps->traits;
	const bool hides = gaps->soft_delete != FEATURE_OFF;
	const bool holds[CONDITION_COUNT] = {
		[GROUPS] = traits->themes,
		[WITH_SUBJECTS] = traits->subjects,
		[REVOCATION] = traits->guest_revocation,
		[DASHBOARD_TRASH] = traits->trashed_dashboards,
		[CHART_TRASH] = traits->trashed_charts,
		[DATASET_TRASH] = traits->trashed_datasets,
		[HIDES_DASHBOARDS] = traits->trashed_dashboards && hides,
		[HIDES_CHARTS] = traits->trashed_charts && hides,
		[HIDES_DATASETS] = traits->trashed_datasets && hides,
		[FORGETS_CHARTS] = traits->trashed_charts && gaps->soft_delete == FEATURE_ON,
	};
	struct buf out = { .arena = arena };
	struct str rest = str_from(text), plain, gap;

	while (str_cut(rest, "{", &plain, &rest)) {
		buf_add(&out, plain);
		str_cut(rest, "}", &gap, &rest);
		for (size_t i = 0; i < nitems(fillings); i++)
			if (str_is(gap, fillings[i].gap))
				buf_puts(&out,
				    holds[fillings[i].condition] ? fillings[i].if_so :
								   fillings[i].if_not);
	}
	buf_add(&out, plain);
	return out.data;
}

struct statements
statements_write(struct arena *arena, const struct traits *traits, enum feature soft_delete)
{
	const struct gaps gaps = { *traits, soft_delete };

	return (struct statements){
		.gaps = gaps,
		.tables = statements_fill(arena, &gaps, tables),
		.user = statements_fill(arena, &gaps, user),
		.guest = statements_fill(arena, &gaps, guest),
		.dashboards_by_key = statements_fill(arena, &gaps, dashboards_by_key),
		.dashboards_by_title = statements_fill(arena, &gaps, dashboards_by_title),
		.datasets = statements_fill(arena, &gaps, datasets),
		.charts = statements_fill(arena, &gaps, charts),
		.tags = statements_fill(arena, &gaps, tags),
		.databases = statements_fill(arena, &gaps, databases),
		.row_rules = statements_fill(arena, &gaps, row_rules),
		.row_rules_of_one = statements_fill(arena, &gaps, row_rules_of_one),
		.rls_tables = statements_fill(arena, &gaps, rls_tables),
	};
}
