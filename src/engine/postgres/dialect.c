#include "engine/postgres/dialect.h"
#include "base/fold.h"
#include "engine/fold_sql.h"
#include "engine/postgres/inspect.h"
#include "engine/postgres/respell.h"
#include "engine/postgres/statement.h"
#include "engine/postgres/table_refs.h"
#include "engine/standard_sql.h"

/* The protocol counts parameters in 16 bits. */
#define PARAMS_MAX 65535

/* Without a cast, a parameter takes the type of what it is compared with. */
static void
write_param(struct sql *sql, struct str value, const char *cast)
{
	/* libpq would cut the value short, and so match other rows. */
	if (str_has_nul(value))
		sql_refuse_value(sql, "a value holds NUL");
	if (plan_wants_statement(sql->plan)) {
		standard_quote(&sql->text, '\'', value);
		buf_puts(&sql->text, cast);
		return;
	}
	if (sql->param_count == PARAMS_MAX)
		sql_refuse_value(sql, "there are too many values");
	*ARENA_PUSH(sql->arena, sql->params, sql->param_count) = arena_cstr(sql->arena, value);
	buf_printf(&sql->text, "$%zu%s", sql->param_count, cast);
}

static void
write_string(struct sql *sql, struct str text)
{
	write_param(sql, text, "");
}

/* An integer column keeps its index only against an integer. */
static const char *
number_cast(struct str number)
{
	int64_t whole;

	return str_to_int(number, &whole) ? "::bigint" : "::numeric";
}

static void
write_value(struct sql *sql, const struct column *column UNUSED, const struct operand *operand)
{
	switch (operand->kind) {
	case OPERAND_TEXT:
		write_string(sql, operand->text);
		break;
	case OPERAND_NUMBER:
		write_param(sql, operand->text, number_cast(operand->text));
		break;
	case OPERAND_BOOLEAN:
		/* This spelling also suits a flag that is kept as 0 and 1. */
		write_param(sql, operand->truth ? STR("1") : STR("0"), "");
		break;
	case OPERAND_DATE:
		write_param(sql, operand->text, "::date");
		break;
	case OPERAND_TIMESTAMP:
		write_param(sql, operand->text, "::timestamptz");
		break;
	default:
		sql_refuse_value(
		    sql, "a filter has a value that does not suit its column or operator");
	}
}

/* ASCII is folded first, in "C": a Turkish collation would not make an i of I. */
static void
write_contains(struct sql *sql, struct str expression, struct str term)
{
	buf_puts(&sql->text, "strpos(lower(lower(");
	buf_add(&sql->text, expression);
	buf_puts(&sql->text, "::text COLLATE \"C\") COLLATE \"default\"), ");
	write_param(sql, fold_ascii(sql->arena, term), "::text");
	buf_puts(&sql->text, ") > 0");
}

static void
write_ilike(struct sql *sql, struct str expression, bool is_negated, struct str pattern)
{
	buf_printf(&sql->text, "%.*s %sILIKE ", STR_ARG(expression), is_negated ? "NOT " : "");
	write_string(sql, pattern);
}

static void
write_time_grain(struct buf *out, struct str expression, const char *unit)
{
	buf_printf(out, "date_trunc('%s', %.*s)", unit, STR_ARG(expression));
}

static void
write_epoch(struct buf *out, struct str seconds)
{
	buf_printf(out, "(timestamp 'epoch' + %.*s * interval '1 second')", STR_ARG(seconds));
}

static struct str
pattern_around(struct arena *arena, struct str text)
{
	struct buf pattern = { .arena = arena };

	buf_add_like_pattern(&pattern, text);
	return buf_str(&pattern);
}

/*
 * ASCII folds to its lower case, and any other value passes.  That test needs UTF-8, so each term
 * goes through normalize(), which refuses other encodings.
 */
static void
write_rough_match(struct sql *sql, struct str expression, const struct json *terms, bool are_whole)
{
	const char *text =
	    arena_printf(sql->arena, "%.*s::text COLLATE \"C\"", STR_ARG(expression));

	buf_putc(&sql->text, '(');
	JSON_FOREACH (term, terms) {
		struct str wanted = json_scalar_text(term->value);

		if (str_has_nul(wanted))
			continue;
		buf_printf(&sql->text,
		    are_whole ? "btrim(lower(%s), E' \\t\\r\\n') = " : "lower(%s) LIKE ", text);
		buf_puts(&sql->text, "normalize(");
		write_param(sql, are_whole ? wanted : pattern_around(sql->arena, wanted), "::text");
		buf_puts(&sql->text, ") OR ");
	}
	buf_printf(&sql->text, "octet_length(%s) > length(%s))", text, text);
}

/* textregexeq() is what ~ calls; regexp_like() came only in PostgreSQL 15. */
static void
write_folded_match(struct sql *sql, struct str expression, struct str regex)
{
	static const struct fold_spelling spelling = { " COLLATE \"C\"", ", 'g'", "textregexeq" };
	const char *value = arena_printf(
	    sql->arena, "min(CAST(%.*s AS VARCHAR) COLLATE \"C\")", STR_ARG(expression));

	/* ASCII needs none of the steps.  normalize() refuses an encoding other than UTF-8. */
	buf_printf(&sql->text,
	    "CASE WHEN octet_length(%s) = length(%s) THEN textregexeq(lower(%s), normalize(", value,
	    value, value);
	write_param(sql, regex, "::text");
	buf_puts(&sql->text, ")) ELSE ");
	fold_sql_write_match(sql, &spelling, expression, regex);
	buf_puts(&sql->text, " END");
}

const struct dialect dialect_postgres = {
	.time_grains = (const char *const[]){ "PT1S", "PT1M", "PT1H", "P1D", "P1W", "P1M", "P3M",
	    "P1Y", NULL },
	.more_time_grains =
	    (const char *const[]){ "PT5S", "PT30S", "PT5M", "PT10M", "PT15M", "PT30M", NULL },
	.descends_from_null = true,
	.like_has_escape = true,
	.may_escape_quotes = true, /* without standard_conforming_strings, and in some forks */
	.name_max_bytes = 63,
	.doubled_in_strings = "'",
	.date_literal = "TO_DATE('{}', 'YYYY-MM-DD')",
	.timestamp_literal = "TO_TIMESTAMP('{}', 'YYYY-MM-DD HH24:MI:SS.US')",
	.write_identifier = standard_identifier,
	.write_alias = standard_alias,
	.write_time_grain = write_time_grain,
	.write_epoch = write_epoch,
	.write_cast_text = standard_cast_text,
	.write_aggregate = standard_aggregate,
	.write_paging = standard_paging,
	.write_string = write_string,
	.write_value = write_value,
	.write_ilike = write_ilike,
	.write_contains = write_contains,
	.write_folded_match = write_folded_match,
	.inspect = inspect_postgres,
	.needs_superset = inspect_postgres_needs_superset,
	.judge_statement = postgres_judge_statement,
	.part_markup = postgres_part_markup,
	.enclose_limit = postgres_enclose_limit,
	.write_rough_match = write_rough_match,
	.may_misread = inspect_postgres_may_misread,
	.check_statement = inspect_postgres_statement,
	.find_tables = postgres_find_tables,
};
