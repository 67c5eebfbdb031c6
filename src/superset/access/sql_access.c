#include "superset/access/sql_access.h"
#include "superset/model/database_overlap.h"
#include "superset/store/parameters.h"
#include "superset/store/statement_parts.h"

#define READ_WITH " Read rows with get_dashboard_data, get_chart_data or query_dataset"
#define INSTEAD READ_WITH ", which apply the rules."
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
	"This needs access to the whole database; access to a schema or dataset is not enough." READ_WITH \
	", or ask an admin for database access."
#define FOR_RULE_ON_PARTS \
	"A row-level security rule limits what you may see in this dataset or in what it is used" \
	" with, and a changed metric or column could read past it. Ask an editor whom no rule" \
	" binds, or give query_dataset or a chart a metric of its own."
#define FOR_RULE_ON_DELETION \
	"A row-level security rule on this dataset limits what you may see, and deleting the" \
	" dataset would lift it. Ask an editor whom no rule binds."
#define FOR_RULES_ON_SOURCE \
	"Row-level security rules depend on this dataset, and with another name or SQL they might" \
	" no longer hide the same rows. An admin must first take it off those rules."
#define FOR_RULES_ON_NAME \
	"A row-level security rule uses the name of this metric or column, and might no longer hide" \
	" the same rows. An admin must first change that rule."
#define FOR_COLUMN_NAME \
	"column_name must be one word of letters, digits and underscores, since this user may not" \
	" read every table of the database. Put other text in verbose_name."

/* clang-format off */

#define USES_MACRO(text) text " ~ ALL (ARRAY['\\x7b[%\\x7b]', 'dataset|metric'])"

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
	" bool_or(" USES_MACRO("concat(r.clause, t.sql)") ")"
	" FROM r JOIN tables t ON t.id = r.table_id JOIN dbs b ON b.id = t.database_id"
	" GROUP BY b.id, t.catalog";

/* The rules, whomever they bind, that are on the dataset $1 or may give its ID to a macro. */
#define DEPENDENT_RULES \
	"SELECT 1 FROM row_level_security_filters f JOIN rls_filter_tables l ON l.rls_filter_id = f.id" \
	" WHERE (l.table_id = $1::bigint" \
	"  OR " USES_MACRO("f.clause") " AND f.clause ~ ('\\m' || $1::bigint || '\\M'))"

/* $2 and $3 are a part's names.  Only a macro can use a metric, and $4 says that it is a column. */
static const char naming_rules_sql[] =
	DEPENDENT_RULES " AND ($4::boolean OR " USES_MACRO("f.clause") ")"
	" AND EXISTS (SELECT FROM unnest(ARRAY[$2::text, $3::text]) AS name WHERE name <> ''"
	"  AND f.clause ~* ('(^|\\W)' || regexp_replace(name, '\\W', '\\\\\\&', 'g') || '($|\\W)'))"
	" LIMIT 1";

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

static struct error
deny_if_found(struct metadata *m, struct pg_statement rules, const char *reason)
{
	return metadata_read_one(m, rules).len > 0 ? deny(reason) : m->error;
}

/*
 * Superset finds the rules of a table in SQL by the name of a dataset, even of a virtual one.  And
 * new SQL decides anew what the columns that a rule tests hold.
 */
struct error
sql_access_source(struct metadata *m, int64_t dataset_id)
{
	const char *params[] = { parameter_id(m->arena, dataset_id) };

	return deny_if_found(
	    m, PG_STATEMENT(DEPENDENT_RULES " LIMIT 1", params), FOR_RULES_ON_SOURCE);
}

static bool
is_one_word(struct str name)
{
	for (size_t i = 0; i < name.len; i++)
		if (!str_is_word_byte(name.ptr[i]))
			return false;
	return true;
}

/*
 * Text that equals a column's name passes validate_query(), and Superset may then run it as SQL.
 * Some engines let a rule's clause mean a calculated column, by its alias in the select list.
 */
struct error
sql_access_part(
    struct metadata *m, int64_t dataset_id, struct part_change part, bool *reads_any_table)
{
	const char *params[] = { parameter_id(m->arena, dataset_id),
		part.before.len > 0 ? arena_cstr(m->arena, part.before) : "",
		part.after.len > 0 ? arena_cstr(m->arena, part.after) : "",
		part.is_column ? "true" : "false" };
	struct error error = sql_access_parts(m, dataset_id, reads_any_table);

	if (error.code != ERROR_NONE)
		return error;
	if (part.is_column && !*reads_any_table && !str_eq(part.before, part.after) &&
	    !is_one_word(part.after))
		return deny(FOR_COLUMN_NAME);
	return deny_if_found(m, PG_STATEMENT(naming_rules_sql, params), FOR_RULES_ON_NAME);
}

struct error
sql_access_deletion(struct metadata *m, int64_t dataset_id)
{
	struct standing standing;
	struct error error = read_standing(m, 0, STR_NONE, dataset_id, &standing);

	return standing.is_ruled_on_dataset ? deny(FOR_RULE_ON_DELETION) : error;
}
