#include "engine/postgres/index.h"

/* $1 is the schema, $2 the table and $3 a JSON list of columns. */
static const char advice_sql[] =
    "SELECT format('CREATE INDEX%s ON %I.%I (%s);',"
    "  CASE WHEN c.relkind <> 'p' THEN ' CONCURRENTLY' END, n.nspname, c.relname, wanted.list)"
    " FROM pg_class c JOIN pg_namespace n ON n.oid = c.relnamespace,"
    " LATERAL (SELECT string_agg(quote_ident(a.attname), ', ' ORDER BY place) AS list,"
    "   string_agg(a.attnum::text, ' ' ORDER BY place) AS numbers"
    "  FROM json_array_elements_text($3::json) WITH ORDINALITY AS w (name, place)"
    "  JOIN pg_attribute a ON a.attrelid = c.oid AND a.attname = w.name) AS wanted"
    " WHERE c.oid = to_regclass(concat_ws('.', quote_ident(nullif($1, '')), quote_ident($2)))"
    " AND c.relkind IN ('r', 'm', 'p') AND NOT EXISTS (SELECT FROM pg_index i"
    "  WHERE i.indrelid = c.oid AND i.indisvalid AND i.indpred IS NULL"
    "  AND starts_with(i.indkey::text || ' ', wanted.numbers || ' '))";

static void
add_column(struct json *names, const struct dataset *dataset, struct str name)
{
	const struct column *column = dataset_column(dataset, name);

	if (column != NULL && column->expression.len == 0 && !json_lists(names, name))
		json_push_str(names, name);
}

/* Equalities lead, so that the values follow in order; the rest spares visits to the table. */
bool
postgres_index_advice(struct sql *sql, const struct plan *plan)
{
	const struct dataset *dataset = grant_dataset(plan->grant);
	struct json *names = json_new_array(sql->arena);

	PREDICATES_FOREACH (filter, plan->conditions.filters)
		if (filter->op == OP_IN || filter->op == OP_EQUAL)
			add_column(names, dataset, filter->column);
	if (plan->values.sort_metric.len == 0)
		add_column(names, dataset, plan->values.column);
	if (dataset->sql.len > 0 || json_count(names) == 0)
		return false;
	PREDICATES_FOREACH (filter, plan->conditions.filters)
		add_column(names, dataset, filter->column);
	if (plan->conditions.time_range.len > 0)
		add_column(names, dataset, plan->conditions.time_column);

	buf_puts(&sql->text, advice_sql);
	sql->params = arena_array(sql->arena, sql->param_count = 3, sizeof(*sql->params));
	sql->params[0] = arena_cstr(sql->arena, dataset->schema);
	sql->params[1] = arena_cstr(sql->arena, dataset->name);
	sql->params[2] = json_text(sql->arena, names).ptr;
	return true;
}
