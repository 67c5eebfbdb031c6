#include "superset/access/sql_access.h"
#include "superset/model/database_overlap.h"
#include "superset/store/parameters.h"
#include "superset/store/statement_parts.h"

#define INSTEAD " Read rows with query_dataset, which applies the rules."
#define FOR_GUESTS "A guest may not run SQL or change a dataset."
#define FOR_HOOKS \
	"This site's Python code may hide rows from you (hooks = custom), and SQL or a changed" \
	" dataset could read past it." INSTEAD
#define FOR_RULE_HERE \
	"A row-level security rule limits what you may see in this database, and SQL or a new or" \
	" redefined dataset could read past it." INSTEAD
#define FOR_RULE_ELSEWHERE \
	"A row-level security rule limits what you may see in another database connection, which" \
	" may lead to the same tables as this one." INSTEAD
#define FOR_PART_OF_DATABASE \
	"This needs access to the whole database; access to a schema or dataset is not enough." \
	" Read rows with query_dataset, or ask an admin for database access."
#define FOR_RULE_ON_PARTS \
	"A row-level security rule limits what you may see in this dataset or in what it is used" \
	" with, and a changed metric or column could read past it. Ask an editor whom no rule" \
	" binds, or give query_dataset or a chart a metric of its own."
#define FOR_RULE_ON_DELETION \
	"A row-level security rule on this dataset limits what you may see, and deleting the" \
	" dataset would lift it. Ask an editor whom no rule binds."

/* clang-format off */

/* $1 is the user's `role_ids', $2 a database's ID, and $3 a dataset's, which stands for its own. */
static const char target_sql[] =
	"SELECT" DATABASE ", t.catalog, t.sql <> '',"
	" EXISTS (SELECT FROM" PERMISSIONS " WHERE r.role_id = ANY ($1::int[])"
	"  AND p.name = 'database_access' AND v.name = " DATABASE_PERM ")"
	" FROM dbs b LEFT JOIN tables t ON t.id = $3::bigint"
	" WHERE b.id = coalesce(t.database_id, $2::bigint)";

/*
 * Each catalog in which a rule binds the user, whose `ruled_ids' are $1.  Datasets in the trash
 * count.  Then whether a rule is on the dataset $2, and whether dataset() or metric() may bring
 * some dataset's expressions into a rule, or into the SQL that a rule tests.
 */
static const char ruled_sql[] =
	"WITH r AS MATERIALIZED (" BINDING_RULES("rls_filter_id IN (SELECT id FROM f)") ")"
	" SELECT" DATABASE ", t.catalog, bool_or(t.id = $2::bigint),"
	" bool_or(concat(r.clause, t.sql) ~ ALL (ARRAY['\\x7b[%\\x7b]', 'dataset|metric']))"
	" FROM r JOIN tables t ON t.id = r.table_id JOIN dbs b ON b.id = t.database_id"
	" GROUP BY b.id, t.catalog";

/* clang-format on */

/* What the metadata says of one user, and of one database or dataset. */
struct standing {
	struct database_catalog target;
	bool is_virtual;
	bool has_whole_database;

	/* Where rules bind the user. */
	bool is_ruled_here, is_ruled_elsewhere;
	bool is_ruled_on_dataset, is_ruled_by_macro;
};

static struct error
deny(const char *reason)
{
	return (struct error){ .code = ERROR_DENIED, .for_caller = reason };
}

static void
take_ruled(struct metadata *m, struct standing *standing, struct pg_rows *row)
{
	struct database_catalog ruled;

	database_take(&ruled.database, row);
	ruled.catalog = pg_take_str(row);
	standing->is_ruled_on_dataset |= pg_take_bool(row);
	standing->is_ruled_by_macro |= pg_take_bool(row);
	if (ruled.database.id == standing->target.database.id)
		standing->is_ruled_here = true;
	else if (databases_may_overlap(
		     m->arena, &standing->target, &ruled, m->user.options->secret_key))
		standing->is_ruled_elsewhere = true;
}

/* Of the dataset, or if `dataset_id' is 0 of the database.  Refuses those whose rules are unknown.
 */
static struct error
read_standing(struct metadata *m, int64_t database_id, struct str catalog, int64_t dataset_id,
    struct standing *standing)
{
	const struct user *user = &m->user;
	const char *dataset = parameter_id(m->arena, dataset_id);
	const char *for_target[] = { user->role_ids.ptr, parameter_id(m->arena, database_id),
		dataset };
	const char *for_rules[] = { user->ruled_ids.ptr, dataset };
	struct pg_statement batch[] = {
		PG_STATEMENT(target_sql, for_target),
		PG_STATEMENT(
		    statements_fill(m->arena, &user->release->sql.gaps, ruled_sql), for_rules),
	};
	struct pg_rows row;

	*standing = (struct standing){ 0 };
	if (user->guest != NULL)
		return deny(FOR_GUESTS);
	if (user->options->hooks == HOOKS_CUSTOM)
		return deny(FOR_HOOKS);
	if (!metadata_run(m, batch, nitems(batch)))
		return m->error;
	row = pg_rows(batch[0].rows);
	if (!pg_next_row(&row))
		return deny("The database or dataset no longer exists.");
	database_take(&standing->target.database, &row);
	standing->target.catalog = pg_take_str(&row);
	if (dataset_id == 0)
		standing->target.catalog = catalog;
	standing->is_virtual = pg_take_bool(&row);
	standing->has_whole_database = pg_take_bool(&row) || user->has_all_data || user->is_admin;
	for (row = pg_rows(batch[1].rows); pg_next_row(&row);)
		take_ruled(m, standing, &row);
	return m->error;
}

static struct error
judge_rules(const struct standing *standing)
{
	if (standing->is_ruled_here)
		return deny(FOR_RULE_HERE);
	return standing->is_ruled_elsewhere ? deny(FOR_RULE_ELSEWHERE) : (struct error){ 0 };
}

struct error
sql_access_rules(struct metadata *m, int64_t database_id, struct str catalog)
{
	struct standing standing;
	struct error error = read_standing(m, database_id, catalog, 0, &standing);

	return error.code != ERROR_NONE ? error : judge_rules(&standing);
}

/*
 * Superset judges lesser grants by the table names that it finds in a query, which a function can
 * hide.  When a dataset is renamed, or made of a table, it does not judge them at all.
 */
struct error
sql_access_database(struct metadata *m, int64_t database_id, struct str catalog)
{
	struct standing standing;
	struct error error = read_standing(m, database_id, catalog, 0, &standing);

	if (error.code == ERROR_NONE)
		error = judge_rules(&standing);
	if (error.code == ERROR_NONE && !standing.has_whole_database)
		return deny(FOR_PART_OF_DATABASE);
	return error;
}

/*
 * Even an expression that reads only its own row is unsafe under a rule.  A filter puts it beside
 * the rule, where it may fail on a hidden row and quote that row in the error.  A virtual dataset
 * may have rules inside it.
 */
struct error
sql_access_parts(struct metadata *m, int64_t dataset_id, bool *reads_any_table)
{
	struct standing standing;
	struct error error = read_standing(m, 0, STR_NONE, dataset_id, &standing);
	bool is_ruled = standing.is_ruled_here || standing.is_ruled_elsewhere;

	*reads_any_table = false;
	if (error.code != ERROR_NONE)
		return error;
	if (standing.is_ruled_on_dataset || standing.is_ruled_by_macro ||
	    (is_ruled && standing.is_virtual))
		return deny(FOR_RULE_ON_PARTS);
	*reads_any_table = standing.has_whole_database && !is_ruled;
	return error;
}

struct error
sql_access_deletion(struct metadata *m, int64_t dataset_id)
{
	struct standing standing;
	struct error error = read_standing(m, 0, STR_NONE, dataset_id, &standing);

	return standing.is_ruled_on_dataset ? deny(FOR_RULE_ON_DELETION) : error;
}
