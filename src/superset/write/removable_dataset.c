/*
 * As in Superset's trash, a deleted dataset's permission and its grants stay.  The permission has
 * the dataset's ID in its name, so it opens nothing meanwhile, and a grant can still be revoked.
 * A dataset with row rules is never deleted for good.  So no table of access is written.
 */
#include "superset/access/sql_access.h"
#include "superset/model/controls.h"
#include "superset/store/parameters.h"
#include "superset/store/statement_parts.h"
#include "superset/write/dataset.h"
#include "superset/write/image.h"
#include "superset/write/removable.h"

/* clang-format off */

static const struct dependent dependents[] = {
	{ "table_columns", "table_id", IN_EVERY_SCHEMA, .plural = "columns" },
	{ "sql_metrics", "table_id", IN_EVERY_SCHEMA, .plural = "metrics" },
	{ "sqlatable_user", "table_id", BEFORE_SUBJECTS,
	  .other_table = "ab_user", "user_id", "owners", .names_editors = true },
	{ "sqlatable_editors", "table_id", WITH_SUBJECTS,
	  .other_table = "subjects", "subject_id", "editors", .names_editors = true },
	{ "tagged_object", "object_id", IN_EVERY_SCHEMA,
	  .other_table = "tag", "tag_id", "tags",
	  .condition = "x.object_type::text = 'dataset'" },
	{ NULL },
};

/* What a return depends on, outside the dataset's own rows.  `rules' is a digest. */
#define SETTING(database, perm) \
	"jsonb_build_object(" \
	"'database', (SELECT database_name FROM dbs WHERE id = " database ")," \
	" 'has_permission', EXISTS (SELECT FROM ab_view_menu v" \
	"  JOIN ab_permission_view pv ON pv.view_menu_id = v.id WHERE v.name = " perm ")," \
	" 'rules', (SELECT sum(hashtextextended(ROW(l.table_id, f.id, f.clause, f.filter_type," \
	"   f.group_key, named.ids)::text, 0))::text FROM row_level_security_filters f" \
	"  JOIN rls_filter_tables l ON l.rls_filter_id = f.id JOIN tables o ON o.id = l.table_id" \
	"  LEFT JOIN (SELECT rls_filter_id, array_agg({named} ORDER BY {named}) FROM {rule_names}" \
	"   GROUP BY 1) AS named (rule_id, ids) ON named.rule_id = f.id" \
	"  WHERE o.database_id = " database "))"

#define IMAGE_SQL \
	"SELECT kept.uuid, kept.name, kept.image || jsonb_build_object('setting', %s)" \
	" FROM (%s) AS kept (uuid, name, image), tables t WHERE t.id = $1"

static const char own_setting_sql[] = SETTING("t.database_id", "t.perm");
static const char setting_sql[] = "SELECT " SETTING("$1::int", "$2::text");

#define ON_DATASET(id) " s.datasource_id = " id " AND s.datasource_type = 'table'"

/* Rules also bind the virtual datasets that read its table, and SQL Lab, by way of this one. */
static const char holders_sql[] =
	"SELECT 'Row-level security rules name this dataset, and without it they would no longer"
	" protect its table. An admin must first take it off those rules.'"
	" FROM rls_filter_tables WHERE table_id = $1 LIMIT 1";

static const char users_sql[] =
	"SELECT 'A chart or a dashboard filter uses the dataset.'"
	" WHERE EXISTS (SELECT FROM slices s WHERE" ON_DATASET("$1::int") " {live_chart})"
	" OR EXISTS (SELECT FROM dashboards d WHERE" CONTROLS_NAME_DATASET("$1::int") " {live_dashboard})";

static const char opened_dashboards_sql[] =
	"SELECT count(*) FROM dashboards d WHERE id IN ("
	"  SELECT ds.dashboard_id FROM" CHARTS " WHERE" ON_DATASET("$1::int") ")"
	" AND NOT EXISTS (SELECT FROM" CHARTS THEIR_DATASETS
	"  WHERE ds.dashboard_id = d.id AND t.id <> $1::int {counted_chart}) HAVING count(*) > 0";

/* A chart that was restored meanwhile has no copy of the permission names. */
static const char copy_permissions_sql[] =
	"UPDATE slices s SET perm = t.perm, schema_perm = t.schema_perm,"
	" catalog_perm = t.catalog_perm FROM tables t"
	" WHERE t.id = $1 AND s.perm IS NULL AND" ON_DATASET("t.id");

/* clang-format on */

static const char *
filled(struct metadata *m, const char *sql)
{
	return statements_fill(m->arena, &m->user.release->sql.gaps, sql);
}

static void *
find(struct metadata *m, int64_t id)
{
	return object_dataset.find(m, id);
}

static struct live_object
find_live(struct metadata *m, struct str identifier)
{
	const struct saved_dataset *found = dataset_find_to_change(m, identifier);

	if (found == NULL)
		return (struct live_object){ 0 };
	return (struct live_object){ found->id, found->uuid, found->is_editor };
}

static const char *
image_sql(struct metadata *m)
{
	return arena_printf(m->arena, IMAGE_SQL, filled(m, own_setting_sql),
	    removable_image_sql(m, &removable_dataset));
}

static bool
has_trash(const struct traits *traits)
{
	return traits->trashed_datasets;
}

static enum error_code
take_judgement(struct removal *r, struct error error)
{
	return error.code == ERROR_NONE ? ERROR_NONE :
					  removal_refuse(r, "Forbidden", "%s", error.for_caller);
}

static enum error_code
judge_deletion(struct removal *r)
{
	struct metadata *m = r->metadata;
	const struct saved_dataset *dataset = r->write.object;
	const char *params[] = { parameter_id(m->arena, r->id) };
	enum error_code code;
	struct str opened;

	if (dataset->is_managed_externally)
		return removal_refuse(r, "Forbidden", "The dataset is managed outside Superset.");
	if ((code = take_judgement(r, sql_access_deletion(m, r->id))) != ERROR_NONE)
		return code;
	if (!r->uses_trash && !m->user.release->traits.subjects &&
	    (opened = metadata_read_one(m, PG_STATEMENT(filled(m, opened_dashboards_sql), params)))
		    .len > 0)
		return removal_refuse(r, "InUse",
		    "This is the only dataset of %.*s dashboard(s), and Superset opens a dashboard without datasets for any user."
		    " Delete those first, or give their charts another dataset.",
		    STR_ARG(opened));
	if (sql_access_database(m, dataset->database_id, dataset->catalog).code != ERROR_NONE)
		json_push_cstr(r->warnings,
		    "This user cannot restore it. That takes an editor or admin who may read the whole database, with no row rule.");
	return ERROR_NONE;
}

static const char *
text_of(const struct json *image, const char *key)
{
	return json_scalar_text(json_get(image, key)).ptr;
}

/* Whoever changed the rules meanwhile could not see this dataset, and so left it out. */
static enum error_code
judge_setting(struct removal *r, const struct json *image)
{
	struct metadata *m = r->metadata;
	const char *params[] = { text_of(image, "database_id"), text_of(image, "perm") };
	const struct json *then = json_get(image, "setting"),
			  *now = json_read_object(m->arena,
			      metadata_read_one(m, PG_STATEMENT(filled(m, setting_sql), params)));

	if (!str_eq(json_get_str(then, "database"), json_get_str(now, "database")))
		return removal_refuse(r, "Conflict",
		    "The dataset's database has been renamed since, so its permissions no longer fit.");
	if (json_is_true(json_get(then, "has_permission")) &&
	    !json_is_true(json_get(now, "has_permission")))
		return removal_refuse(r, "Conflict",
		    "The dataset's permission has been deleted since, with the roles' grants of it.");
	if (str_eq(json_get_str(then, "rules"), json_get_str(now, "rules")))
		return ERROR_NONE;
	if (!m->user.is_admin)
		return removal_refuse(r, "Forbidden",
		    "Row-level security in the dataset's database has changed since, and may have to cover it. Ask an admin to restore it.");
	json_push_cstr(r->warnings,
	    "Row-level security in the dataset's database has changed since its deletion. No rule names this dataset; check whether one should.");
	return ERROR_NONE;
}

/* Even from the trash, since a rule may have come to bind the user on a table that it reads. */
static enum error_code
judge_return(struct removal *r, const struct json *image)
{
	struct metadata *m = r->metadata;
	struct saved_dataset dataset = { r->id, json_int_or(json_get(image, "database_id"), 0),
		.name = json_get_str(image, "table_name"), .schema = json_get_str(image, "schema"),
		.catalog = json_get_str(image, "catalog") };
	enum error_code code =
	    take_judgement(r, sql_access_database(m, dataset.database_id, dataset.catalog));

	if (code == ERROR_NONE && !r->uses_trash)
		code = judge_setting(r, image);
	if (code == ERROR_NONE && dataset_find_namesake(m, &dataset).len > 0)
		return removal_refuse(r, "Conflict", "Another dataset now has its name.");
	return m->error.code == ERROR_NONE ? code : ERROR_METADATA;
}

static void
finish(struct removal *r)
{
	transaction_add(r->metadata,
	    PG_PREPARED(copy_permissions_sql, parameter_id(r->metadata->arena, r->id)));
}

#define KIND(image) \
	{ \
		.name = "dataset", .lock_sql = dataset_lock_sql, .image_sql = (image), \
		.find = find, .check = removable_check \
	}

const struct removable removable_dataset = {
	.class_name = "Dataset",
	.table = "tables",
	.name_column = "table_name",
	.writes = WRITES_DATASETS,
	.dependents = dependents,
	.for_good = KIND(image_sql),
	.to_trash = KIND(image_dataset_sql),
	.has_trash = has_trash,
	.find_live = find_live,
	.alias = "t",
	.edits_sql = OWNED,
	.holders_sql = holders_sql,
	.users_sql = users_sql,
	.judge_deletion = judge_deletion,
	.judge_return = judge_return,
	.finish = finish,
};
