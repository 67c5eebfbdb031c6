#include <inttypes.h>
#include <string.h>

#include "query/build.h"
#include "query/fields.h"
#include "query/filters.h"
#include "query/labels.h"
#include "query/period.h"
#include "query/rls_rewrite.h"
#include "superset/store/wall_clock.h"

static struct str
listed_column(struct sql *sql, const struct column *column)
{
	struct str reference = sql_column(sql, column);

	if (sql->period.column == column &&
	    (sql->plan->conditions.time_grain.len > 0 || str_starts(column->date_format, "epoch") ||
		grant_dataset(sql->grant)->shifts_times))
		sql_leave_to_superset(
		    sql, "Superset would round, convert or shift the times of this column");
	return reference;
}

static void
write_fields(struct sql *sql, const struct plan *plan, const struct column *column)
{
	const struct metric *metric =
	    dataset_metric(grant_dataset(sql->grant), plan->values.sort_metric);
	size_t start;

	buf_puts(&sql->text, "SELECT ");
	start = sql->text.len;
	sql->list.column = listed_column(sql, column);
	buf_add(&sql->text, sql->list.column);
	labels_check(sql, PLACE_FIELD, start, 1);
	if (plan->values.sort_metric.len == 0)
		return;
	buf_puts(&sql->text, ", ");
	start = sql->text.len;
	if (metric != NULL)
		sql_add_fragment(sql, metric->expression, "the sort metric");
	else
		sql_refuse(
		    sql, "the dataset has no metric \"%.*s\"", STR_ARG(plan->values.sort_metric));
	labels_check(sql, PLACE_FIELD, start, 2);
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
write_ad_hoc(struct sql *sql, const struct json *clauses, enum label_place place)
{
	JSON_FOREACH (clause, clauses) {
		size_t start;

		sql_begin_condition(sql);
		start = sql->text.len;
		sql_add_fragment(sql, json_str(clause->value), "an SQL filter");
		labels_check(sql, place, start, 0);
	}
}

/* Superset's own conditions name columns, for which a label may stand too. */
static void
write_checked(struct sql *sql, void (*write)(struct sql *), enum label_place place)
{
	size_t start = sql->text.len;

	write(sql);
	labels_check(sql, place, start, 0);
}

static void
write_period(struct sql *sql)
{
	write_checked(sql, period_write, PLACE_WHERE);
}

/*
 * An engine tests conditions in any order, so one that fails on a hidden row
 * would tell of that row.  CASE keeps it to the rows that the rules allow.
 */
static void
write_after_rules(struct sql *sql, const struct json *clauses, enum label_place place)
{
	size_t rule_count;

	grant_rules(sql->grant, &rule_count);
	if (rule_count == 0 || json_count(clauses) == 0) {
		write_ad_hoc(sql, clauses, place);
		return;
	}
	sql_begin_condition(sql);
	sql_begin_conditions(sql, "CASE WHEN");
	if (place == PLACE_HAVING)
		buf_puts(&sql->text, "CASE WHEN count(*) >= 0");
	else
		query_build_rules(sql);
	sql_begin_conditions(sql, "THEN");
	write_ad_hoc(sql, clauses, place);
	buf_puts(&sql->text, " END");
}

static void
write_table_filters(struct sql *sql)
{
	write_checked(sql, filters_write, PLACE_WHERE);
	query_build_rules(sql);
	write_after_rules(sql, sql->plan->conditions.where, PLACE_WHERE);
}

/* What `write' writes, with no keyword before its first condition. */
static struct str
part_of(struct sql *sql, void (*write)(struct sql *))
{
	struct buf statement = sql_begin_part(sql);

	sql_begin_conditions(sql, "");
	write(sql);
	return sql_end_part(sql, statement);
}

static void
write_where(struct sql *sql, struct str period, struct str filters)
{
	const struct str parts[] = { period, filters };

	sql_begin_conditions(sql, "WHERE");
	for (size_t i = 0; i < nitems(parts); i++) {
		if (parts[i].len == 0)
			continue;
		sql_begin_condition(sql);
		buf_add(&sql->text, str_slice(parts[i], strlen("\n "), parts[i].len));
	}
}

/* A join may test rows that the rules hide, so an expression is kept from them as a filter is. */
static void
write_series_key(struct sql *sql, const struct field *field)
{
	size_t rule_count;
	bool is_guarded;

	grant_rules(sql->grant, &rule_count);
	is_guarded = rule_count > 0 && field->kind == FIELD_SQL;
	if (is_guarded) {
		sql_begin_conditions(sql, "CASE WHEN");
		query_build_rules(sql);
		buf_puts(&sql->text, " THEN ");
	}
	fields_write_one(sql, field);
	buf_puts(&sql->text, is_guarded ? " END" : "");
}

/* The series are ranked among the table's own rows: `filters' holds the row rules. */
static void
write_series_limit(
    struct sql *sql, const struct select_list *select, struct str source, struct str filters)
{
	const struct series_limit *series = &select->series;

	if (sql->metric_filters.count > 0)
		sql_leave_to_superset(sql, "only Superset can limit series that a metric filters");
	for (size_t i = 0; i < series->field_count; i++) {
		buf_puts(&sql->text, i == 0 ? "\nJOIN (SELECT " : ", ");
		fields_write_one(sql, &select->fields[series->fields[i]]);
		buf_puts(&sql->text, " AS ");
		sql->dialect->write_alias(&sql->text, select->width + i + 1);
	}
	buf_add(&sql->text, source);
	write_where(sql, part_of(sql, period_write_ranking), filters);
	for (size_t i = 1; i <= series->field_count; i++)
		buf_printf(&sql->text, "%s%zu", i == 1 ? "\nGROUP BY " : ", ", i);
	buf_puts(&sql->text, "\nORDER BY ");
	fields_write_one(sql, &series->metric);
	buf_puts(&sql->text, series->ascending ? " ASC" : " DESC");

	/* Superset leaves ties to chance.  Here each time shift must pick the same series. */
	for (size_t i = 1; i <= series->field_count; i++)
		buf_printf(&sql->text, ", %zu", i);
	sql->dialect->write_paging(&sql->text, 0, series->limit);
	for (size_t i = 0; i < series->field_count; i++) {
		buf_puts(&sql->text, i == 0 ? ") AS series_limit ON " : " AND ");
		write_series_key(sql, &select->fields[series->fields[i]]);
		buf_puts(&sql->text, " = ");
		sql->dialect->write_alias(&sql->text, select->width + i + 1);
	}
}

/* The source and the filters are rendered once and in Superset's order, though used twice. */
static void
write_select(struct sql *sql, const struct select_list *select)
{
	struct str source, period, filters;

	sql->columns = select->columns;
	sql->metrics = select->metrics;
	period_resolve(sql);
	fields_write(sql, select);
	source = part_of(sql, write_source);
	period = part_of(sql, write_period);
	filters = part_of(sql, write_table_filters);

	buf_add(&sql->text, source);
	if (select->series.limit > 0)
		write_series_limit(sql, select, source, filters);
	write_where(sql, period, filters);

	fields_write_grouping(sql, select);
	sql_begin_conditions(sql, "HAVING");
	write_checked(sql, filters_write_on_metrics, PLACE_HAVING);
	write_after_rules(sql, sql->plan->conditions.having, PLACE_HAVING);
	fields_write_tests(sql, select, sql->plan->table.origin.metric_tests);
	fields_write_order(sql, select);
}

static void
write_table(struct sql *sql, const struct table_query *table)
{
	if (table->select.counted != NULL) {
		buf_puts(&sql->text, "SELECT count(*) AS ");
		sql->dialect->write_alias(&sql->text, 1);
		buf_puts(&sql->text, "\nFROM (");
		write_select(sql, table->select.counted);
		buf_puts(&sql->text, ") AS counted");
	} else {
		write_select(sql, &table->select);
	}
	if (table->shifted.by != NULL && json_count(sql->removed_columns) > 0)
		sql_leave_to_superset(sql, "a template takes over a filter of a shifted query");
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
	write_checked(sql, filters_write_on_metrics, PLACE_HAVING);
	write_ad_hoc(sql, plan->conditions.having, PLACE_HAVING);
	filters_write_search_on_groups(sql, column);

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

/* FROM and WHERE of a list.  Returns whether the dataset's SQL reads filters on its column. */
static bool
write_rows(struct sql *sql, const struct plan *plan)
{
	size_t source = sql->text.len, conditions;
	bool reads_target;

	sql->reads_target = false;
	write_source(sql);
	reads_target = sql->reads_target;

	conditions = sql->text.len;
	sql_begin_conditions(sql, "WHERE");
	write_period(sql);
	write_checked(sql, filters_write, PLACE_WHERE);
	query_build_rules(sql);
	write_ad_hoc(sql, plan->conditions.where, PLACE_WHERE);
	if (sql->metric_filters.count == 0)
		sql->list.rows = written_since(sql, source);
	sql->list.is_narrowed = sql->text.len > conditions;
	return reads_target;
}

/* Parts are written in Superset's order, since a template can take over later filters. */
static void
write_values(struct sql *sql, const struct plan *plan)
{
	const struct column *column =
	    dataset_column(grant_dataset(plan->grant), plan->values.column);
	size_t probe;
	bool reads_target;

	if (column == NULL) {
		sql_refuse(sql, "the dataset has no column \"%.*s\"", STR_ARG(plan->values.column));
		return;
	}
	sql->columns = list_of(plan->arena, plan->values.column);
	sql->metrics = list_of(plan->arena, plan->values.sort_metric);

	period_resolve(sql);
	write_fields(sql, plan, column);
	reads_target = write_rows(sql, plan);

	probe = sql->text.len;
	filters_write_probe(sql, column);
	sql->list.probe = written_since(sql, probe);
	filters_write_rough_search(sql, column);
	write_continuation(sql, plan, column);

	if (!plan->values.wants_any_row || sql->metric_filters.count > 0)
		write_grouping(sql, plan, column);
	sql->dialect->write_paging(&sql->text, plan->offset, plan->limit);
	sql->reads_target = reads_target && !plan->values.is_shortcut;
}

/* A field for each column, which is NULL unless it matches; and only rows in which one does. */
static void
write_probed_rows(struct sql *sql, const struct screen_query *screen)
{
	struct str *tests = arena_array(sql->arena, screen->count, sizeof(*tests));

	buf_puts(&sql->text, "SELECT DISTINCT ");
	for (size_t i = 0; i < screen->count; i++) {
		size_t start;

		buf_puts(&sql->text, i > 0 ? ", CASE WHEN " : "CASE WHEN ");
		start = sql->text.len;
		filters_write_among(sql, screen->columns[i].column, screen->columns[i].in_values);
		tests[i] = arena_str(sql->arena, written_since(sql, start));
		buf_printf(&sql->text, " THEN 1 END AS v%zu", i);
	}
	write_rows(sql, sql->plan);
	sql_begin_condition(sql);
	for (size_t i = 0; i < screen->count; i++)
		buf_printf(&sql->text, "%s%.*s", i > 0 ? " OR " : "(", STR_ARG(tests[i]));
	buf_putc(&sql->text, ')');
	sql->list.tests = tests;
}

/* COALESCE refuses a function that returns a set, which could drop the other columns' rows. */
static void
write_listed_rows(struct sql *sql, const struct screen_query *screen)
{
	for (size_t i = 0; i < screen->count; i++) {
		const struct column *column = screen->columns[i].column;
		struct str reference = listed_column(sql, column);

		buf_puts(&sql->text, i > 0 ? ", " : "SELECT ");
		buf_printf(&sql->text,
		    column->expression.len > 0 ? "coalesce(%.*s, NULL) AS v%zu" : "%.*s AS v%zu",
		    STR_ARG(reference), i);
	}
	write_rows(sql, sql->plan);
}

/* Each grouping set leaves the other fields NULL, so the one that is not names the column. */
static void
write_screen(struct sql *sql, const struct screen_query *screen)
{
	struct buf *out = &sql->text;

	if (sql->dialect->lacks_grouping_sets)
		sql_leave_to_superset(sql, "the engine cannot list several columns in one pass");
	sql->columns = sql->metrics = json_new_array(sql->arena);
	period_resolve(sql);
	buf_printf(out,
	    "SELECT DISTINCT CASE WHEN count(*) OVER (PARTITION BY place) > %zu THEN place"
	    " ELSE place || ':' || item END\nFROM (SELECT CASE",
	    screen->values_max);
	for (size_t i = 0; i < screen->count; i++)
		buf_printf(out, " WHEN v%zu IS NOT NULL THEN '%zu'", i, i);
	buf_puts(out, " END AS place, coalesce(");
	for (size_t i = 0; i < screen->count; i++) {
		sql->dialect->write_cast_text(out, str_printf(sql->arena, "v%zu", i));
		buf_puts(out, ", ");
	}
	buf_puts(out, "'') AS item\nFROM (");
	(screen->values_max == 0 ? write_probed_rows : write_listed_rows)(sql, screen);
	if (sql->metric_filters.count > 0 || json_count(sql->plan->conditions.having) > 0)
		sql_refuse(sql, "a condition on groups needs a query for each column");
	buf_puts(out, ") AS screened\nGROUP BY GROUPING SETS (");
	for (size_t i = 0; i < screen->count; i++)
		buf_printf(out, "%s(v%zu)", i > 0 ? ", " : "", i);
	buf_puts(out, ")) AS grouped\nWHERE place IS NOT NULL");
	sql->dialect->write_paging(out, 0, sql->plan->limit);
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
		write_table(sql, &plan->table);
	else if (plan->values.screen.count > 0)
		write_screen(sql, &plan->values.screen);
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
		sql_add_fragment(sql, dataset_metrics(dataset).items[i].expression, "a metric");
		buf_puts(&sql->text, " AS ");
		sql->dialect->write_identifier(&sql->text, dataset_metrics(dataset).items[i].name);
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
