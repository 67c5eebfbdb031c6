/* Pieces of SQL that statements share.  $1 is the user's `role_ids' and $2 their `editor_ids'. */
#pragma once

/* clang-format off */

/*
 * The user with that name or that email address, or else with `any_case' as their name in another
 * case.  Such a name stands for a user only if it can mean no other, active or not.
 * upper() keeps out the signs, such as kelvin's, that lower() alone turns into letters.
 */
#define USER_ID_BY_NAME(name, email, any_case) \
	" coalesce((SELECT id FROM ab_user WHERE username = " name " OR email = " email ")," \
	"  (SELECT min(id) FROM ab_user WHERE lower(username) = lower(" any_case ")" \
	"   HAVING count(*) = 1 AND bool_and(upper(username) = upper(" any_case "))))"

#define PERMISSIONS \
	" ab_permission_view_role r" \
	" JOIN ab_permission_view pv ON pv.id = r.permission_view_id" \
	" JOIN ab_permission p ON p.id = pv.permission_id" \
	" JOIN ab_view_menu v ON v.id = pv.view_menu_id"

/* What database_take() reads. */
#define DATABASE \
	" b.id, b.database_name, b.sqlalchemy_uri, b.extra, encode(b.password, 'escape')," \
	" encode(b.encrypted_extra, 'escape'), encode(b.server_cert, 'escape'), b.impersonate_user," \
	" EXISTS (SELECT FROM ssh_tunnels n WHERE n.database_id = b.id)"

#define DATABASE_PERM "'[' || b.database_name || '].(id:' || b.id || ')'"

/*
 * Each kind of grant that reaches the dataset or chart `x' of the database `b', by how far it
 * reaches.  A kind gives its permission, the SQL for the name that this must be held on, and the
 * parameter of a list (visible.h) that says what the user holds of it.
 */
#define GRANT_KINDS(everything, database, part, dataset, x, catalog_perm) \
	everything("all_datasource_access", "'all_datasource_access'", "$4") \
	everything("all_database_access", "'all_database_access'", "$4") \
	database("database_access", DATABASE_PERM, "$5") \
	part("catalog_access", catalog_perm, "$6") \
	part("schema_access", x ".schema_perm", "$7") \
	dataset("datasource_access", x ".perm", "$8")

#define KIND_SKIPPED(verb, name, param)
#define KIND_VERB(verb, name, param) "'" verb "', "
#define KIND_VERB_AND_NAME(verb, name, param) "'" verb " ' || (" name "), "
#define KIND_BY_INDEX(verb, name, param) \
	"EXISTS (SELECT FROM ab_permission_view_role WHERE role_id = ANY ($1::int[])" \
	"   AND permission_view_id = (SELECT id FROM ab_permission_view" \
	"    WHERE view_menu_id = (SELECT id FROM ab_view_menu WHERE name = " name ")" \
	"    AND permission_id = (SELECT id FROM ab_permission WHERE name = '" verb "'))" \
	"   OFFSET 0) OR "

/* A list of SQL values.  The NULL follows the last comma, and matches nothing. */
#define WIDE_KINDS(as, x, catalog_perm) \
	GRANT_KINDS(as, as, as, KIND_SKIPPED, x, catalog_perm) "NULL"

/*
 * Roles may hold thousands of grants on datasets, so the one in question is looked up by index.
 * Their wider grants are few, and are read once for a statement, if at all.
 */
#define HOLDS_GRANT(x, catalog_perm) \
	" (" GRANT_KINDS(KIND_SKIPPED, KIND_SKIPPED, KIND_SKIPPED, KIND_BY_INDEX, x, catalog_perm) \
	"ARRAY[" WIDE_KINDS(KIND_VERB_AND_NAME, x, catalog_perm) "]" \
	"  && ARRAY(SELECT p.name || ' ' || (SELECT name FROM ab_view_menu WHERE id = pv.view_menu_id)" \
	"   FROM ab_permission p JOIN ab_permission_view pv ON pv.permission_id = p.id" \
	"   JOIN ab_permission_view_role r ON r.permission_view_id = pv.id" \
	"   WHERE r.role_id = ANY ($1::int[]) AND p.name IN (" WIDE_KINDS(KIND_VERB, x, "") ")))"

/*
 * Whether the user's roles hold a grant on the dataset or chart `x' of the database `b'.
 * Superset's lists go by the stored name of the catalog's permission, which outlives a
 * renaming of the database.  To open a dataset it builds that name afresh.
 */
#define CATALOG_PERM(x) "'[' || b.database_name || '].[' || nullif(" x ".catalog, '') || ']'"
#define GRANTED(x) HOLDS_GRANT(x, CATALOG_PERM(x))
#define LISTED(x) HOLDS_GRANT(x, x ".catalog_perm")

#define OWNED \
	" EXISTS (SELECT FROM {dataset_editors} o WHERE o.table_id = t.id AND o.{is_editor})"

/*
 * A Regular rule binds those whom it names, and a Base rule all others.  The few that bind
 * are found first, since one dataset may have a rule for each of thousands of roles.
 * $1 is the user's `ruled_ids'.
 * Superset has no index on the links to datasets: they are scanned once, and only if a rule binds.
 */
#define BINDING_RULES(wanted_link) \
	"WITH naming AS (SELECT rls_filter_id FROM {rule_names}" \
	"  WHERE {named} = ANY ($1::int[]) AND rls_filter_id IS NOT NULL)," \
	" f AS MATERIALIZED (SELECT id, name, group_key, clause FROM row_level_security_filters" \
	"  WHERE filter_type::text = 'Regular' AND id = ANY (ARRAY(TABLE naming))" \
	" UNION ALL SELECT id, name, group_key, clause FROM row_level_security_filters" \
	"  WHERE filter_type::text = 'Base' AND id <> ALL (ARRAY(TABLE naming)))," \
	" ft AS MATERIALIZED (SELECT table_id, rls_filter_id FROM rls_filter_tables" \
	"  WHERE EXISTS (TABLE f) AND " wanted_link ")" \
	" SELECT DISTINCT ft.table_id, f.id, f.name, coalesce(f.group_key, '') AS key, f.clause" \
	" FROM ft JOIN f ON f.id = ft.rls_filter_id"

#define CHARTS " dashboard_slices ds JOIN slices s ON s.id = ds.slice_id"
#define THEIR_DATASETS \
	" JOIN tables t ON t.id = s.datasource_id AND s.datasource_type = 'table'" \
	" JOIN dbs b ON b.id = t.database_id"

#define ANY_CHART_WHERE(condition) \
	" EXISTS (SELECT FROM" CHARTS THEIR_DATASETS \
	"  WHERE ds.dashboard_id = d.id {live_chart} {live_dataset} AND" condition ")"

#define EDITS_DASHBOARD \
	" EXISTS (SELECT FROM {dashboard_editors} o WHERE o.dashboard_id = d.id AND o.{is_editor})"
#define EDITS_CHART \
	" EXISTS (SELECT FROM {chart_editors} o WHERE o.{chart_key} = s.id AND o.{is_editor})"

#define FROM_DASHBOARDS " dashboards d"
#define FROM_DATASETS " tables t JOIN dbs b ON b.id = t.database_id"
#define FROM_CHARTS \
	" slices s" \
	" LEFT JOIN tables t ON t.id = s.datasource_id AND s.datasource_type = 'table' {live_dataset}"
#define DATASET_NAME " coalesce(nullif(t.schema, '') || '.', '') || t.table_name"

/* The tags that Superset adds by itself would name the owners. */
#define OPEN_TAG " g.type::text NOT IN ('owner', 'editor', 'viewer', 'favorited_by')"
#define TAGS_OF(type, id) \
	" tag g JOIN tagged_object o ON o.tag_id = g.id" \
	" WHERE o.object_type = '" type "' AND o.object_id = " id " AND" OPEN_TAG

#define SELECT_SHARED(fields, sha256_uuid, md5_uuid) \
	"SELECT " fields " FROM key_value" \
	" WHERE resource = 'app' AND uuid IN (" sha256_uuid "::uuid, " md5_uuid "::uuid)" \
	" ORDER BY uuid = " md5_uuid " LIMIT 1"

/* A value of key_value in base64, since its bytes need not be text. */
#define STORED_VALUE " replace(encode(value, 'base64'), chr(10), '')"

/* The same unless it is longer than the limit, and then its length, which reads no stored value. */
#define STORED_VALUE_UP_TO(limit) \
	" CASE WHEN octet_length(value) <= " limit "::int THEN" STORED_VALUE " END," \
	" octet_length(value)"

#define ISO(column) " to_char(" column ", 'YYYY-MM-DD\"T\"HH24:MI:SS.US')"

/* clang-format on */
