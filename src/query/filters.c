#include <ctype.h>

#include "base/yield.h"
#include "query/filters.h"
#include "query/period.h"
#include "superset/store/release.h"

enum operator_kind {
	OPERATOR_LIST,
	OPERATOR_UNARY,
	OPERATOR_TRUTH,
	OPERATOR_COMPARISON,
	OPERATOR_PATTERN,
	OPERATOR_TIME_RANGE,
};

struct comparator {
	enum operator_kind kind;
	const char *sql;
	const char *sql_for_null; /* NULL if Superset refuses that */
};

static const struct comparator comparators[] = {
	[OP_IN] = { OPERATOR_LIST, "", NULL },
	[OP_NOT_IN] = { OPERATOR_LIST, "NOT ", NULL },
	[OP_EQUAL] = { OPERATOR_COMPARISON, " = ", " IS NULL" },
	[OP_NOT_EQUAL] = { OPERATOR_COMPARISON, " <> ", " IS NOT NULL" },
	[OP_LESS] = { OPERATOR_COMPARISON, " < ", NULL },
	[OP_AT_MOST] = { OPERATOR_COMPARISON, " <= ", NULL },
	[OP_GREATER] = { OPERATOR_COMPARISON, " > ", NULL },
	[OP_AT_LEAST] = { OPERATOR_COMPARISON, " >= ", NULL },
	[OP_LIKE] = { OPERATOR_PATTERN, " LIKE ", NULL },
	[OP_ILIKE] = { OPERATOR_PATTERN, " ILIKE ", NULL },
	[OP_NOT_LIKE] = { OPERATOR_PATTERN, " NOT LIKE ", NULL },
	[OP_NOT_ILIKE] = { OPERATOR_PATTERN, " NOT ILIKE ", NULL },
	[OP_IS_NULL] = { OPERATOR_UNARY, " IS NULL", NULL },
	[OP_IS_NOT_NULL] = { OPERATOR_UNARY, " IS NOT NULL", NULL },
	[OP_IS_TRUE] = { OPERATOR_TRUTH, "TRUE", NULL },
	[OP_IS_FALSE] = { OPERATOR_TRUTH, "FALSE", NULL },
	[OP_TIME_RANGE] = { OPERATOR_TIME_RANGE, NULL, NULL },
};

static bool
is_unstorable(const struct sql *sql, struct str text)
{
	return !sql->dialect->holds_nul && str_has_nul(text);
}

/* Text that the warehouse cannot hold is left out. */
static void
write_membership(
    struct sql *sql, const struct column *column, const struct operand *operands, size_t count)
{
	struct str reference = sql_column(sql, column);
	struct operand last = { 0 };
	bool has_null = false;
	size_t listed = 0;

	buf_putc(&sql->text, '(');
	for (size_t i = 0; i < count; i++) {
		yield_at_pass(i);
		has_null |= operands[i].kind == OPERAND_NULL;
		if (operands[i].kind == OPERAND_NULL || is_unstorable(sql, operands[i].text))
			continue;

		/* A list has one collation. */
		if (listed == 0 ||
		    plan_compares_exactly(sql->plan, operands[i].text) !=
			plan_compares_exactly(sql->plan, last.text))
			buf_printf(&sql->text, "%s%.*s IN (", listed > 0 ? ") OR " : "",
			    STR_ARG(reference));
		else
			buf_puts(&sql->text, ", ");
		listed++;
		last = operands[i];
		last.is_listed = true;
		sql->dialect->write_value(sql, column, &last);
	}

	/* Only a longer list takes the column's type, without which a `real' 0.1 is not 0.1. */
	if (listed == 1 && operand_is_rounded_in_real(&last)) {
		buf_puts(&sql->text, ", ");
		sql->dialect->write_value(sql, column, &last);
	}
	if (listed > 0)
		buf_puts(&sql->text, has_null ? ") OR " : ")");
	if (has_null)
		buf_printf(&sql->text, "%.*s IS NULL", STR_ARG(reference));

	/* False, but unknown for NULL like any IN, so that NOT does not let those rows in. */
	if (listed == 0 && !has_null)
		buf_printf(&sql->text, "%.*s <> %.*s", STR_ARG(reference), STR_ARG(reference));
	buf_putc(&sql->text, ')');
}

static void
write_list(struct sql *sql, const struct column *column, const struct json *value)
{
	bool is_list = json_is(value, JSON_ARRAY);
	size_t count = is_list ? json_count(value) : 1;
	struct operand *operands = arena_array(sql->arena, count, sizeof(*operands));
	enum generic_type type = column_stored_type(column);

	if (count == 0 || json_is_nothing(value))
		sql_refuse_value(sql, "a filter on \"%.*s\" lists no value", STR_ARG(column->name));
	for (size_t i = 0; i < count; i++) {
		yield_at_pass(i);
		operands[i] = operand_for_column(
		    sql->arena, is_list ? json_at(value, i) : value, column, type);
	}
	write_membership(sql, column, operands, count);
}

static void
write_comparison(struct sql *sql, const struct column *column, const struct predicate *filter)
{
	const struct comparator *op = &comparators[filter->op];
	const struct json *value = filter->value;
	const struct json *first = json_is(value, JSON_ARRAY) ? json_at(value, 0) : value;
	bool is_pattern = op->kind == OPERATOR_PATTERN;
	enum generic_type type = column_stored_type(column);
	struct operand operand = is_pattern ? operand_pattern(first) :
					      operand_for_column(sql->arena, first, column, type);
	struct str reference = sql_column(sql, column);

	if (filter->op == OP_EQUAL && operand_is_rounded_in_real(&operand)) {
		write_membership(sql, column, &operand, 1);
		return;
	}

	/* As text, 10 would come before 5. */
	if (op->sql_for_null == NULL && json_is(first, JSON_NUMBER) && type == GENERIC_STRING)
		sql_refuse_value(sql, "the text in \"%.*s\" cannot be ordered as numbers",
		    STR_ARG(column->name));
	if (is_pattern && type != GENERIC_STRING && type != GENERIC_NONE) {
		struct buf cast = { .arena = sql->arena };

		sql->dialect->write_cast_text(&cast, reference);
		reference = buf_str(&cast);
	}
	if (operand.kind == OPERAND_TEXT &&
	    (filter->op == OP_ILIKE || filter->op == OP_NOT_ILIKE)) {
		sql->dialect->write_ilike(sql, reference, filter->op == OP_NOT_ILIKE, operand.text);
		return;
	}
	buf_add(&sql->text, reference);
	if (operand.kind == OPERAND_NULL && op->sql_for_null != NULL) {
		buf_puts(&sql->text, op->sql_for_null);
	} else {
		buf_puts(&sql->text, op->sql);
		sql->dialect->write_value(sql, column, &operand);
	}
}

static void
write_condition(struct sql *sql, const struct column *column, const struct predicate *filter)
{
	const struct comparator *op = &comparators[filter->op];
	const struct json *value = filter->value;

	if (op->kind == OPERATOR_TIME_RANGE) {
		period_write_filter(sql, column, value);
		return;
	}
	if (column->advanced_type.len > 0)
		sql_leave_to_superset(sql,
		    "\"%.*s\" has an advanced data type, which is Python code",
		    STR_ARG(column->name));

	sql_begin_condition(sql);
	if (op->kind == OPERATOR_LIST) {
		buf_puts(&sql->text, op->sql);
		write_list(sql, column, value);
	} else if (op->kind == OPERATOR_UNARY) {
		buf_add(&sql->text, sql_column(sql, column));
		buf_puts(&sql->text, op->sql);
	} else if (op->kind == OPERATOR_TRUTH) {
		buf_add(&sql->text, sql_column(sql, column));
		buf_printf(&sql->text, " %s %s", sql->dialect->lacks_is_true ? "=" : "IS", op->sql);
	} else {
		write_comparison(sql, column, filter);
	}
}

struct filter_target
filters_target(const struct release *release, const struct dataset *dataset, struct str name)
{
	struct filter_target target = { .column = dataset_column(dataset, name) };
	struct columns all = { 0 };

	if (target.column != NULL || name.len == 0)
		return target;
	if (release->filters_by_label != FEATURE_OFF)
		all = dataset_columns(dataset);
	for (size_t i = 0; i < all.count; i++) {
		if (!str_eq(all.items[i].label, name))
			continue;
		target.is_unsure = target.column != NULL || release->filters_by_label != FEATURE_ON;
		target.column = &all.items[i];
	}
	if (target.column == NULL && release->filters_by_metric != FEATURE_OFF) {
		target.metric = dataset_metric(dataset, name);
		target.is_unsure =
		    target.metric != NULL && release->filters_by_metric != FEATURE_ON;
	}
	return target;
}

static void
write_filter(struct sql *sql, const struct predicate *filter)
{
	struct str name = filter->column;
	struct filter_target target =
	    filters_target(grant_user(sql->grant)->release, grant_dataset(sql->grant), name);

	/* Not every release has NOT ILIKE, and a dropdown must fail where Superset's does. */
	if (filter->op == OP_UNKNOWN || name.ptr == NULL ||
	    (sql->plan->kind == PLAN_VALUES && filter->op == OP_NOT_ILIKE)) {
		sql_leave_to_superset(sql, "a filter has an unknown operator, or no column's name");
		return;
	}
	if (json_lists(sql->removed_columns, name))
		return;
	if (target.is_unsure)
		sql_leave_to_superset(sql,
		    "only Superset can tell what a filter on \"%.*s\" applies to", STR_ARG(name));
	else if (target.column != NULL)
		write_condition(sql, target.column, filter);
	else if (target.metric != NULL && filter->op == OP_TIME_RANGE)
		sql_refuse(sql, "a time range is set on the metric \"%.*s\"", STR_ARG(name));
	else if (target.metric != NULL)
		predicates_add(&sql->metric_filters, *filter);
}

void
filters_write(struct sql *sql)
{
	sql->metric_filters.arena = sql->arena;
	PREDICATES_FOREACH (filter, sql->filters) {
		yield_point();
		write_filter(sql, filter);
	}
}

/* A metric is compared as a calculated column of no known type would be. */
void
filters_write_on_metrics(struct sql *sql)
{
	PREDICATES_FOREACH (filter, sql->metric_filters) {
		const struct metric *metric =
		    dataset_metric(grant_dataset(sql->grant), filter->column);

		write_condition(sql,
		    &(struct column){ .name = metric->name, .expression = metric->expression },
		    filter);
	}
}

void
filters_write_among(struct sql *sql, const struct column *column, const struct json *values)
{
	struct operand *operands = arena_array(sql->arena, json_count(values), sizeof(*operands));

	JSON_FOREACH (value, values)
		operands[value->index] = operand_literal(sql->arena, value->value);
	write_membership(sql, column, operands, json_count(values));
}

void
filters_write_probe(struct sql *sql, const struct column *column)
{
	const struct plan *plan = sql->plan;

	if (!plan_has_probe(plan))
		return;
	sql_begin_condition(sql);
	if (plan->values.in_values != NULL) {
		filters_write_among(sql, column, plan->values.in_values);
	} else if (is_unstorable(sql, plan->values.search)) {
		buf_puts(&sql->text, PREDICATE_NOTHING);
	} else if (sql->dialect->collates_loosely) {
		/* An exact test would split a group, and show a spelling that the list lacks. */
		struct buf pattern = { .arena = sql->arena };

		buf_add_like_pattern(&pattern, plan->values.search);
		sql->dialect->write_ilike(sql, sql_column(sql, column), false, buf_str(&pattern));
	} else {
		sql->dialect->write_contains(sql, sql_column(sql, column), plan->values.search);
	}
}

static struct str
regex_of_terms(const struct sql *sql)
{
	const struct plan *plan = sql->plan;
	struct buf pattern = { .arena = sql->arena };

	buf_puts(&pattern, plan->values.terms_are_whole ? "^\\s*(?:" : "(?:");
	JSON_FOREACH (term, plan->values.search_terms) {
		struct str text = json_scalar_text(term->value);

		buf_puts(&pattern, term->index > 0 ? "|" : "");
		for (size_t i = 0; i < text.len; i++) {
			buf_puts(&pattern, ispunct((unsigned char)text.ptr[i]) ? "\\" : "");
			if (text.ptr[i] == '\0')
				buf_puts(&pattern, "[\\x00]");
			else
				buf_putc(&pattern, text.ptr[i]);
		}
	}
	buf_puts(&pattern, plan->values.terms_are_whole ? ")\\s*$" : ")");
	return buf_str(&pattern);
}

/* WHERE may test rows that the rules hide, and only a table's own column cannot fail on one. */
void
filters_write_rough_search(struct sql *sql, const struct column *column)
{
	const struct values_query *values = &sql->plan->values;

	if (values->search_terms == NULL || sql->dialect->write_rough_match == NULL ||
	    column->expression.len > 0 || grant_dataset(sql->grant)->sql.len > 0)
		return;
	sql_begin_condition(sql);
	sql->dialect->write_rough_match(
	    sql, sql_column(sql, column), values->search_terms, values->terms_are_whole);
}

void
filters_write_search_on_groups(struct sql *sql, const struct column *column)
{
	struct str search = sql->plan->values.search;

	if (search.len > 0 && sql->dialect->collates_loosely) {
		struct buf shown = { .arena = sql->arena };

		sql->dialect->write_aggregate(&shown, AGGREGATE_MIN, sql_column(sql, column));
		sql_begin_condition(sql);
		sql->dialect->write_contains(sql, buf_str(&shown), search);
	}
	if (sql->plan->values.search_terms == NULL)
		return;
	sql_begin_condition(sql);
	sql->dialect->write_folded_match(sql, sql_column(sql, column), regex_of_terms(sql));
}
