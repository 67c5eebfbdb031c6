/*
 * MySQL and MariaDB.  Values are literals in UTF-8, and compare by the column's own collation, as
 * Superset's do.  The driver runs nothing under an sql_mode that would read them otherwise.
 */
#include <float.h>

#include "base/decimal.h"
#include "base/fold.h"
#include "engine/mysql/dialect.h"
#include "engine/mysql/inspect.h"
#include "engine/mysql/statement.h"
#include "engine/standard_sql.h"

/* Superset's formulas, in which "{}" stands for the time.  Its week begins on Sunday. */
static const char *const grain_formulas[][2] = {
	{ "second",
	    "DATE_ADD(DATE({}), INTERVAL (HOUR({})*60*60 + MINUTE({})*60 + SECOND({})) SECOND)" },
	{ "minute", "DATE_ADD(DATE({}), INTERVAL (HOUR({})*60 + MINUTE({})) MINUTE)" },
	{ "hour", "DATE_ADD(DATE({}), INTERVAL HOUR({}) HOUR)" },
	{ "day", "DATE({})" },
	{ "week", "DATE(DATE_SUB({}, INTERVAL DAYOFWEEK({}) - 1 DAY))" },
	{ "month", "DATE(DATE_SUB({}, INTERVAL DAYOFMONTH({}) - 1 DAY))" },
	{ "quarter",
	    "(MAKEDATE(YEAR({}), 1) + INTERVAL QUARTER({}) QUARTER - INTERVAL 1 QUARTER)" },
	{ "year", "DATE(DATE_SUB({}, INTERVAL DAYOFYEAR({}) - 1 DAY))" },
};

static void
write_formula(struct buf *out, const char *formula, struct str argument)
{
	struct str rest = str_from(formula), before, after;

	for (; str_cut(rest, "{}", &before, &after); rest = after) {
		buf_add(out, before);
		buf_add(out, argument);
	}
	buf_add(out, rest);
}

static void
write_identifier(struct buf *out, struct str name)
{
	standard_quote(out, '`', name);
}

static void
write_alias(struct buf *out, size_t position)
{
	buf_printf(out, "`#%zu`", position);
}

static void
write_time_grain(struct buf *out, struct str expression, const char *unit)
{
	for (size_t i = 0; i < nitems(grain_formulas); i++)
		if (str_is(str_from(unit), grain_formulas[i][0]))
			write_formula(out, grain_formulas[i][1], expression);
}

static void
write_epoch(struct buf *out, struct str seconds)
{
	write_formula(out, "from_unixtime({})", seconds);
}

static void
write_cast_text(struct buf *out, struct str expression)
{
	write_formula(out, "CAST({} AS CHAR)", expression);
}

static void
write_aggregate(struct buf *out, enum aggregate aggregate, struct str expression)
{
	if (aggregate != AGGREGATE_MEDIAN)
		standard_aggregate(out, aggregate, expression);
}

/* A quote is doubled, so the string ends in the same place even where backslashes are plain. */
static void
write_string(struct sql *sql, struct str text)
{
	struct buf escaped = { .arena = sql->arena };
	bool is_exact = plan_compares_exactly(sql->plan, text);

	for (size_t i = 0; i < text.len; i++) {
		if (text.ptr[i] == '\0')
			buf_puts(&escaped, "\\0");
		else if (text.ptr[i] == '\\')
			buf_puts(&escaped, "\\\\");
		else
			buf_putc(&escaped, text.ptr[i]);
	}
	buf_puts(&sql->text, is_exact ? "_utf8mb4" : "");
	standard_quote(&sql->text, '\'', buf_str(&escaped));
	buf_puts(&sql->text, is_exact ? " COLLATE utf8mb4_bin" : "");
}

/* A FLOAT is compared as a double, so that the 0.1 which it lists would select nothing. */
static void
add_rounded(struct sql *sql, const struct column *column, const struct operand *operand)
{
	struct decimal number;

	if (operand->is_listed && str_starts_nocase(column->type, "float") &&
	    operand_is_rounded_in_real(operand) &&
	    decimal_parse(sql->arena, operand->text, &number) && number.point <= FLT_MAX_10_EXP)
		buf_printf(&sql->text, ", CAST(%.*s AS FLOAT)", STR_ARG(operand->text));
}

/* Against a number, text is read as one, so that every word would equal 0. */
static void
write_number(struct sql *sql, const struct column *column, const struct operand *operand)
{
	struct str text = operand->text;
	struct decimal number;

	if (column_stored_type(column) == GENERIC_STRING)
		write_string(sql, text);
	else if (!decimal_parse(sql->arena, text, &number))
		sql_leave_to_superset(sql, "a filter spells a number as only Python reads it");
	else if (number.point > 0 && str_contains(text, "e") &&
	    str_starts_nocase(column->type, "decimal"))
		sql_leave_to_superset(sql, "a filter's number would be rounded to a double");
	else
		buf_add(&sql->text, text);
	add_rounded(sql, column, operand);
}

static void
write_time(struct sql *sql, const struct column *column UNUSED, const struct operand *operand)
{
	if (operand->kind == OPERAND_DATE)
		write_formula(&sql->text, sql->dialect->date_literal, operand->text);
	else
		write_formula(&sql->text, sql->dialect->timestamp_literal,
		    standard_timestamp(sql->arena, operand->text));
}

static void
write_value(struct sql *sql, const struct column *column, const struct operand *operand)
{
	static const struct literal_writers writers = { write_number, write_time };

	standard_value(sql, &writers, column, operand);
}

/* The text in a collation that tells all characters apart. */
static const char *
exact_text(struct arena *arena, struct str expression)
{
	return arena_printf(
	    arena, "CONVERT(%.*s USING utf8mb4) COLLATE utf8mb4_bin", STR_ARG(expression));
}

static void
write_contains(struct sql *sql, struct str expression, struct str term)
{
	buf_printf(&sql->text, "instr(lower(%s), ", exact_text(sql->arena, expression));
	write_string(sql, fold_ascii(sql->arena, term));
	buf_puts(&sql->text, ") > 0");
}

/* With no normalize(), only ASCII can be folded in SQL.  Other values get a rough test. */
static void
write_folded_match(struct sql *sql, struct str expression, struct str regex)
{
	const char *value =
	    exact_text(sql->arena, str_printf(sql->arena, "min(%.*s)", STR_ARG(expression)));

	buf_printf(&sql->text,
	    "CASE WHEN octet_length(%s) = char_length(%s) THEN lower(%s) REGEXP ", value, value,
	    value);
	write_string(sql, regex);
	JSON_FOREACH (term, sql->plan->values.search_terms) {
		buf_printf(&sql->text, " %s %s REGEXP ", term->index == 0 ? "ELSE" : "OR", value);
		write_string(sql, fold_rough_regex(sql->arena, json_scalar_text(term->value)));
	}
	buf_puts(&sql->text, " END");
}

static enum alias_reach
alias_reach(const struct sql *sql UNUSED)
{
	return REACH_GROUPS;
}

const struct dialect dialect_mysql = {
	.time_grains = (const char *const[]){ "PT1S", "PT1M", "PT1H", "P1D", "P1W", "P1M", "P3M",
	    "P1Y", "1969-12-29T00:00:00Z/P1W", NULL },
	.holds_nul = true,
	.lacks_grouping_sets = true,
	.collates_loosely = true,
	.pages_by_offset = true, /* an ENUM sorts by its place in the type, and compares as text */
	.like_has_escape = true,
	.may_escape_quotes = true, /* unless sql_mode has NO_BACKSLASH_ESCAPES */
	.doubled_in_strings = "'\\",
	.date_literal = "STR_TO_DATE('{}', '%Y-%m-%d')",
	.timestamp_literal = "STR_TO_DATE('{}', '%Y-%m-%d %H:%i:%s.%f')",
	.write_identifier = write_identifier,
	.write_alias = write_alias,
	.write_time_grain = write_time_grain,
	.write_epoch = write_epoch,
	.write_cast_text = write_cast_text,
	.write_aggregate = write_aggregate,
	.write_paging = standard_paging_limit_first,
	.write_string = write_string,
	.write_value = write_value,
	.write_ilike = standard_ilike,
	.write_contains = write_contains,
	.write_folded_match = write_folded_match,
	.inspect = inspect_mysql,
	.needs_superset = inspect_mysql_needs_superset,
	.judge_statement = judge_mysql_statement,
	.alias_reach = alias_reach,
	.may_misread = inspect_mysql_may_misread,
};
