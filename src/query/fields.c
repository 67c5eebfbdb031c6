#include "query/fields.h"
#include "query/labels.h"

const char *const fields_grains[] = { "PT1S", "PT1M", "PT1H", "P1D", "P1W", "P1M", "P3M", "P1Y",
	NULL };
const char *const fields_grain_units[] = { "second", "minute", "hour", "day", "week", "month",
	"quarter", "year" };

static void
write_rounded(struct sql *sql, struct str expression, struct str grain)
{
	int index = str_index(grain, fields_grains);

	if (grain.len == 0)
		buf_add(&sql->text, expression);
	else if (index < 0 || str_index(grain, sql->dialect->time_grains) < 0)
		sql_leave_to_superset(sql, "facetd does not know the time grain");
	else
		sql->dialect->write_time_grain(&sql->text, expression, fields_grain_units[index]);
}

static void
write_column(struct sql *sql, const struct field *field, const struct column *column)
{
	struct str reference = sql_column(sql, column);
	struct buf time = { .arena = sql->arena };

	if (field->reads_epoch) {
		if (str_is(column->date_format, "epoch_ms"))
			reference = str_printf(sql->arena, "(%.*s/1000)", STR_ARG(reference));
		sql->dialect->write_epoch(&time, reference);
		reference = buf_str(&time);
	}
	if (field->aggregate != AGGREGATE_NONE)
		sql->dialect->write_aggregate(&sql->text, field->aggregate, reference);
	else
		write_rounded(sql, reference, field->grain);
}

static void
write_expression(struct sql *sql, const struct field *field)
{
	struct buf statement = sql_begin_part(sql);

	sql_add_fragment(sql, field->text, "an SQL expression");
	write_rounded(sql, sql_end_part(sql, statement), field->grain);
}

void
fields_write_one(struct sql *sql, const struct field *field)
{
	const struct dataset *dataset = grant_dataset(sql->grant);
	const struct column *column = dataset_column(dataset, field->text);
	const struct metric *metric = dataset_metric(dataset, field->text);

	if (field->kind == FIELD_SQL)
		write_expression(sql, field);
	else if (field->kind == FIELD_METRIC && metric != NULL)
		sql_add_fragment(sql, metric->expression, "a metric");
	else if (field->kind == FIELD_COLUMN && column != NULL)
		write_column(sql, field, column);
	else
		sql_refuse(sql, "the dataset has no \"%.*s\"", STR_ARG(field->text));
}

void
fields_write(struct sql *sql, const struct select_list *select)
{
	for (size_t i = 0; i < select->width; i++) {
		/* Superset repeats a dimension's SQL in GROUP BY, where its label is known. */
		bool is_repeated = !select->is_raw && i < select->dimensions &&
		    select->fields[i].kind == FIELD_SQL;
		size_t start;

		buf_puts(&sql->text, i == 0 ? "SELECT " : ", ");
		start = sql->text.len;
		fields_write_one(sql, &select->fields[i]);
		labels_check(sql, PLACE_FIELD, start, is_repeated ? 0 : i + 1);
		buf_puts(&sql->text, " AS ");
		sql->dialect->write_alias(&sql->text, i + 1);
	}
}

void
fields_write_grouping(struct sql *sql, const struct select_list *select)
{
	for (size_t i = 1; !select->is_raw && i <= select->dimensions; i++)
		buf_printf(&sql->text, "%s%zu", i == 1 ? "\nGROUP BY " : ", ", i);
}

/* The CASE keeps an engine from moving a test to WHERE, where it could fail on a hidden row. */
void
fields_write_tests(struct sql *sql, const struct select_list *select, const struct json *tests)
{
	JSON_FOREACH (item, tests) {
		struct predicate test = predicate_import(item->value);
		struct operand number = operand_literal(sql->arena, test.value);
		size_t i = select->dimensions;

		while (i < select->width && !str_eq(select->fields[i].label, test.column))
			i++;
		if (i == select->width || test.op > OP_AT_MOST || number.kind != OPERAND_NUMBER) {
			sql_refuse(sql, "a condition does not compare a metric with a number");
			return;
		}
		sql_begin_condition(sql);
		buf_puts(&sql->text, "CASE WHEN count(*) >= 0 THEN ");
		fields_write_one(sql, &select->fields[i]);
		buf_printf(&sql->text, " END %s ",
		    test.op == OP_EQUAL ? "=" : predicate_op_names[test.op]);
		sql->dialect->write_value(sql, &(struct column){ .name = test.column }, &number);
	}
}

void
fields_write_order(struct sql *sql, const struct select_list *select)
{
	for (size_t i = 0; i < select->order_count; i++) {
		const struct ordering *by = &select->order[i];
		size_t start;

		buf_puts(&sql->text, i == 0 ? "\nORDER BY " : ", ");
		start = sql->text.len;
		if (by->position > 0) {
			buf_printf(&sql->text, "%zu", by->position);
		} else {
			fields_write_one(sql, &by->field);
			labels_check(sql, PLACE_SORT_KEY, start, 0);
		}
		buf_puts(&sql->text, by->ascending ? " ASC" : " DESC");
	}
	sql->dialect->write_paging(&sql->text, sql->plan->offset, sql->plan->limit);
}
