#include <inttypes.h>

#include "query/build.h"
#include "query/fields.h"
#include "query/filters.h"
#include "query/period.h"
#include "query/rls_rewrite.h"
#include "superset/store/wall_clock.h"

static void
write_fields(struct sql *sql, const struct plan *plan, const struct column *column)
{
	const struct metric *metric =
	    dataset_metric(grant_dataset(sql->grant), plan->values.sort_metric);

	buf_puts(&sql->text, "SELECT ");
	sql->list.column = sql_column(sql, column);
	buf_add(&sql->text, sql->list.column);
	if (sql->period.column == column &&
	    (plan->conditions.time_grain.len > 0 || str_starts(column->date_format, "epoch") ||
		grant_dataset(sql->grant)->shifts_times))
		sql_leave_to_superset(
		    sql, "Superset would round, convert or shift the times of this column");

	if (plan->values.sort_metric.len == 0)
		return;
	buf_puts(&sql->text, ", ");
	if (metric != NULL)
		sql_add_fragment(sql, metric->expression, "the sort metric");
	else
		sql_refuse(
		    sql, "the dataset has no metric \"%.*s\"", STR_ARG(plan->values.sort_metric));
}

static void
write_source(struct sql *sql)
{
	const struct dataset *dataset = grant_dataset(sql->grant);

	buf_puts(&sql->text, "\nFROM ");
	if (dataset->sql.len > 0) {
		size_t start = sql->text.len;

		sql_add_fragment(sql, str_trim(dataset->sql, SQL_PADDING), "the dataset's SQL");
		rls_rewrite(sql, start);
		buf_puts(&sql->text, " AS virtual_table");
		return;
	}
	if (dataset->schema.len > 0) {
		sql->dialect->write_identifier(&sql->text, dataset->schema);
		buf_putc(&sql->text, '.');
	}
	sql->dialect->write_identifier(&sql->text, dataset->name);
}

static void
write_rule(struct sql *sql, const struct row_rule *rule)
{
	sql_add_fragment(sql, rule->clause,
	    arena_printf(sql->arena, "the row rule \"%.*s\"", STR_ARG(rule->name)));
}

/* Rules that share a group are joined by OR; groups and all other rules by AND. */
void
query_build_rules(struct sql *sql)
{
	size_t count;
	const struct row_rule *rules = grant_rules(sql->grant, &count);
	bool *written = arena_array(sql->arena, count, sizeof(*written));

	for (size_t i = 0; i < count; i++) {
		if (written[i])
			continue;
		sql_begin_condition(sql);
		if (rules[i].group.len == 0) {
			write_rule(sql, &rules[i]);
			continue;
		}
		for (size_t j = i; j < count; j++) {
			if (!str_eq(rules[j].group, rules[i].group))
				continue;
			buf_puts(&sql->text, j == i ? "(" : " OR ");
			write_rule(sql, &rules[j]);
			written[j] = true;
		}
		buf_putc(&sql->text, ')');
	}
}

static void
write_ad_hoc(struct sql *sql, const struct json *clauses)
{
	JSON_FOREACH (clause, clauses) {
		sql_begin_condition(sql);
		sql_add_fragment(sql, json_str(clause->value), "an SQL filter");
	}
}

/*
 * An engine tests conditions in any order, so one that fails on a hidden row
 * would tell of that row.  CASE keeps it to the rows that the rules allow.
 */
static void
write_after_rules(struct sql *sql, const struct json *clauses, bool after_grouping)
{
	size_t rule_count;

	grant_rules(sql->grant, &rule_count);
	if (rule_count == 0 || json_count(clauses) == 0) {
		write_ad_hoc(sql, clauses);
		return;
	}
	sql_begin_condition(sql);
	sql_begin_conditions(sql, "CASE WHEN");
	if (after_grouping)
		buf_puts(&sql->text, "CASE WHEN count(*) >= 0");
	else
		query_build_rules(sql);
	sql_begin_conditions(sql, "THEN");
	write_ad_hoc(sql, clauses);
	buf_puts(&sql->text, " END");
}

static void
write_table(struct sql *sql, const struct plan *plan)
{
	sql->columns = plan->table.select.columns;
	sql->metrics = plan->table.select.metrics;
	period_resolve(sql);
	fields_write(sql);
	write_source(sql);

	sql_begin_conditions(sql, "WHERE");
	period_write(sql);
	filters_write(sql);
	query_build_rules(sql);
	write_after_rules(sql, plan->conditions.where, false);

	fields_write_grouping(sql);
	sql_begin_conditions(sql, "HAVING");
	filters_write_on_metrics(sql);
	write_after_rules(sql, plan->conditions.having, true);
	fields_write_order(sql);
}

static void
write_continuation(struct sql *sql, const struct plan *plan, const struct column *column)
{
	struct operand last = operand_literal(sql->arena, plan->values.after);
	struct str reference;

	if (plan->values.after == NULL)
		return;
	reference = sql_column(sql, column);
	sql_begin_condition(sql);
	buf_printf(
	    &sql->text, "(%.*s %s ", STR_ARG(reference), plan->values.descending ? "<" : ">");
	sql->dialect->write_value(sql, column, &last);
	if (!(plan->values.descending && sql->dialect->descends_from_null))
		buf_printf(&sql->text, " OR %.*s IS NULL", STR_ARG(reference));
	buf_putc(&sql->text, ')');
}

static void
write_grouping(struct sql *sql, const struct plan *plan, const struct column *column)
{
	bool by_metric = plan->values.sort_metric.len > 0;

	buf_puts(&sql->text, "\nGROUP BY 1");
	sql_begin_conditions(sql, "HAVING");
	filters_write_on_metrics(sql);
	write_ad_hoc(sql, plan->conditions.having);
	filters_write_search_terms(sql, column);

	/* Superset leaves ties in a metric to chance; here the value breaks them. */
	buf_printf(&sql->text, by_metric ? "\nORDER BY 2 %s, 1" : "\nORDER BY 1 %s",
	    plan->values.descending ? "DESC" : "ASC");
}

static const struct json *
list_of(struct arena *arena, struct str name)
{
	struct json *list = json_new_array(arena);

	if (name.len > 0)
		json_push_str(list, name);
	return list;
}

static struct str
written_since(const struct sql *sql, size_t start)
{
	return str_slice(buf_str(&sql->text), start, sql->text.len);
}

/* Parts are written in Superset's order, since a template can take over later filters. */
static void
write_values(struct sql *sql, const struct plan *plan)
{
	const struct column *column =
	    dataset_column(grant_dataset(plan->grant), plan->values.column);
	size_t source, conditions, probe;
	bool reads_target;

	if (column == NULL) {
		sql_refuse(sql, "the dataset has no column \"%.*s\"", STR_ARG(plan->values.column));
		return;
	}
	sql->columns = list_of(plan->arena, plan->values.column);
	sql->metrics = list_of(plan->arena, plan->values.sort_metric);

	period_resolve(sql);
	write_fields(sql, plan, column);
	sql->reads_target = false;
	source = sql->text.len;
	write_source(sql);
	reads_target = sql->reads_target;

	conditions = sql->text.len;
	sql_begin_conditions(sql, "WHERE");
	period_write(sql);
	filters_write(sql);
	query_build_rules(sql);
	write_ad_hoc(sql, plan->conditions.where);
	if (sql->metric_filters.count == 0)
		sql->list.rows = written_since(sql, source);
	sql->list.is_narrowed = sql->text.len > conditions;

	probe = sql->text.len;
	filters_write_probe(sql, column);
	sql->list.probe = written_since(sql, probe);
	write_continuation(sql, plan, column);

	if (!plan->values.wants_any_row || sql->metric_filters.count > 0)
		write_grouping(sql, plan, column);
	sql->dialect->write_paging(&sql->text, plan->offset, plan->limit);
	sql->reads_target = reads_target;
}

const struct sql *
query_build(const struct plan *plan, const struct dialect *dialect, const struct renderer *renderer)
{
	struct sql *sql = ARENA_NEW(plan->arena, struct sql);

	*sql = (struct sql){ .arena = plan->arena,
		.dialect = dialect,
		.renderer = renderer,
		.plan = plan,
		.grant = plan->grant,
		.now = wall_clock_now(grant_user(plan->grant)->options),
		.text.arena = plan->arena };
	if (dialect == NULL)
		return sql;
	if (!plan_is_granted(plan))
		sql_refuse(sql, PLAN_NOT_GRANTED);
	else if (plan->kind == PLAN_TABLE)
		write_table(sql, plan);
	else
		write_values(sql, plan);
	if (sql->error.code == ERROR_NONE && dialect->check_statement != NULL)
		dialect->check_statement(sql);
	return sql;
}

static void
write_inner_fields(struct sql *sql)
{
	const struct dataset *dataset = grant_dataset(sql->grant);

	JSON_FOREACH (name, sql->columns) {
		const struct column *column = dataset_column(dataset, json_str(name->value));

		if (column == NULL) {
			sql_leave_to_superset(sql, "dataset() names a column that \"%.*s\" lacks",
			    STR_ARG(dataset->name));
			return;
		}
		buf_puts(&sql->text, name->index > 0 ? ", " : "");
		buf_add(&sql->text, sql_column(sql, column));
		buf_puts(&sql->text, " AS ");
		sql->dialect->write_identifier(&sql->text, column->name);
	}
	for (size_t i = 0; i < json_count(sql->metrics); i++) {
		buf_puts(&sql->text, ", ");
		sql_add_fragment(sql, dataset->metrics[i].expression, "a metric");
		buf_puts(&sql->text, " AS ");
		sql->dialect->write_identifier(&sql->text, dataset->metrics[i].name);
	}
}

struct str
query_build_inner(struct sql *sql, const struct json *columns, bool with_metrics)
{
	const struct dataset *dataset = grant_dataset(sql->grant);

	if (dataset->database.id != grant_dataset(sql->plan->grant)->database.id)
		sql_refuse(sql, "dataset() names a dataset of another database");
	sql->columns =
	    json_count(columns) > 0 ? columns : dataset_names(sql->arena, dataset, DATASET_COLUMN);
	sql->metrics = with_metrics ? dataset_names(sql->arena, dataset, DATASET_METRIC) : NULL;
	buf_puts(&sql->text, "(\nSELECT ");
	write_inner_fields(sql);
	write_source(sql);
	sql_begin_conditions(sql, "WHERE");
	query_build_rules(sql);
	for (size_t i = 1; with_metrics && i <= json_count(sql->columns); i++)
		buf_printf(&sql->text, "%s%zu", i == 1 ? "\nGROUP BY " : ", ", i);
	buf_printf(&sql->text, "\n) AS dataset_%" PRId64, dataset->id);
	return buf_str(&sql->text);
}
