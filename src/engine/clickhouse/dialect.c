/* The spellings are those of Superset's ClickHouseBaseEngineSpec, which both its drivers use. */
#include <inttypes.h>
#include <sys/param.h>

#include "base/decimal.h"
#include "base/fold.h"
#include "engine/clickhouse/dialect.h"
#include "engine/clickhouse/expression.h"
#include "engine/clickhouse/inspect.h"
#include "engine/clickhouse/statement.h"
#include "engine/fold_sql.h"
#include "engine/standard_sql.h"
#include "superset/store/release.h"

/* Parameters travel in the URL, which servers and proxies bound. */
#define PARAMS_MAX 200
#define PARAM_MAX_BYTES 256

#define DECIMAL128_DIGITS 38
#define DECIMAL256_DIGITS 76

/* NUL is escaped, so that the statement is also a C string. */
static void
write_quoted(struct buf *out, char quote, struct str text)
{
	buf_putc(out, quote);
	for (size_t i = 0; i < text.len; i++) {
		if (text.ptr[i] == quote || text.ptr[i] == '\\')
			buf_putc(out, '\\');
		if (text.ptr[i] == '\0')
			buf_puts(out, "\\x00");
		else
			buf_putc(out, text.ptr[i]);
	}
	buf_putc(out, quote);
}

static void
write_identifier(struct buf *out, struct str name)
{
	write_quoted(out, '`', name);
}

/* Either way the server takes it for a literal, which suits an Enum, a UUID or a Date too. */
static void
write_string(struct sql *sql, struct str text)
{
	if (plan_wants_statement(sql->plan) || str_has_nul(text) || text.len > PARAM_MAX_BYTES ||
	    sql->param_count == PARAMS_MAX) {
		write_quoted(&sql->text, '\'', text);
		return;
	}
	*ARENA_PUSH(sql->arena, sql->params, sql->param_count) = arena_cstr(sql->arena, text);
	buf_printf(&sql->text, "{p%zu:String}", sql->param_count);
}

/* A bare fraction is a Float64, which misses a Decimal; a string is cut to the column's scale. */
static void
write_decimal(struct sql *sql, const struct decimal *number, struct str text)
{
	int64_t scale = MAX((int64_t)number->digits.len - number->point, 0);
	int64_t digits = MAX(number->point, 0) + scale;

	if (digits > DECIMAL256_DIGITS)
		sql_leave_to_superset(sql, "a filter's number is too long for a Decimal");
	buf_printf(&sql->text, "toDecimal%d('%.*s', %" PRId64 ")",
	    digits > DECIMAL128_DIGITS ? 256 : 128, STR_ARG(text), scale);
}

static void
write_number(struct sql *sql, const struct column *column, const struct operand *operand)
{
	struct str text = operand->text;
	struct str type = column_type_unwrapped(column->type);
	struct decimal number;
	int64_t whole;

	if (!decimal_parse(sql->arena, text, &number))
		sql_leave_to_superset(sql, "a filter spells a number as only Python reads it");
	else if (str_to_int(text, &whole))
		buf_printf(&sql->text, "%" PRId64, whole);
	else if (str_starts_nocase(type, "decimal"))
		write_decimal(sql, &number, text);
	else if (str_index_nocase(type, WORDS("int128", "uint128", "int256", "uint256")) >= 0)
		write_string(sql, text); /* bare, it would be a Float64 */
	else
		buf_add(&sql->text, text);
}

/* Superset drops the fraction of a second, for a DateTime64 too. */
static void
write_time(struct sql *sql, const struct column *column UNUSED, const struct operand *operand)
{
	struct str iso = operand->text, day, clock, seconds, fraction;

	if (str_cut(iso, "T", &day, &clock)) {
		str_cut(clock, ".", &seconds, &fraction);
		buf_puts(&sql->text, "toDateTime(");
		iso = str_printf(sql->arena, "%.*s %.*s", STR_ARG(day), STR_ARG(seconds));
	} else {
		buf_puts(&sql->text, "toDate(");
	}
	write_quoted(&sql->text, '\'', iso);
	buf_putc(&sql->text, ')');
}

static void
write_value(struct sql *sql, const struct column *column, const struct operand *operand)
{
	static const struct literal_writers writers = { write_number, write_time };

	standard_value(sql, &writers, column, operand);
}

/* Unlike a CAST, this lets NULL through. */
static void
write_cast_text(struct buf *out, struct str expression)
{
	buf_printf(out, "toString(%.*s)", STR_ARG(expression));
}

static void
write_contains(struct sql *sql, struct str expression, struct str term)
{
	buf_printf(&sql->text, "position(lower(toString(%.*s)), ", STR_ARG(expression));
	write_string(sql, fold_ascii(sql->arena, term));
	buf_puts(&sql->text, ") > 0");
}

/* One of Superset's drivers writes ILIKE, and the other lower(), which knows only ASCII. */
static void
write_ilike(struct sql *sql, struct str expression, bool is_negated, struct str pattern)
{
	if (!str_is_ascii(pattern))
		sql_leave_to_superset(sql, "Superset's drivers differ on ILIKE outside ASCII");
	buf_printf(
	    &sql->text, "lower(%.*s) %sLIKE ", STR_ARG(expression), is_negated ? "NOT " : "");
	write_string(sql, fold_ascii(sql->arena, pattern));
}

static void
write_time_grain(struct buf *out, struct str expression, const char *unit)
{
	const char *const *functions = WORDS("toStartOfMinute", "toStartOfHour", "toStartOfDay",
	    "toMonday", "toStartOfMonth", "toStartOfQuarter", "toStartOfYear");
	int index = str_index(
	    str_from(unit), WORDS("minute", "hour", "day", "week", "month", "quarter", "year"));

	/* A DateTime is whole seconds already. */
	buf_printf(
	    out, "%s(toDateTime(%.*s))", index >= 0 ? functions[index] : "", STR_ARG(expression));
}

/* The grain's toDateTime() converts them; check_statement() refuses a field that has none. */
static void
write_epoch(struct buf *out, struct str seconds)
{
	buf_add(out, seconds);
}

static void
write_aggregate(struct buf *out, enum aggregate aggregate, struct str expression)
{
	if (aggregate == AGGREGATE_MEDIAN)
		buf_printf(
		    out, "quantileExactInclusive(0.5)(toFloat64(%.*s))", STR_ARG(expression));
	else
		standard_aggregate(out, aggregate, expression);
}

static void
write_folded_match(struct sql *sql, struct str expression, struct str regex)
{
	static const struct fold_functions functions = { "normalizeUTF8NFKD", "normalizeUTF8NFC",
		"", "", "translateUTF8", "replaceAll", "replaceRegexpAll" };

	fold_sql_write_match_with(
	    sql, &functions, &(struct fold_spelling){ "", "", "match" }, expression, regex);
}

static void
check_statement(struct sql *sql)
{
	const struct plan *plan = sql->plan;

	for (size_t i = 0; plan->kind == PLAN_TABLE && i < plan->table.select.width; i++)
		if (plan->table.select.fields[i].reads_epoch &&
		    plan->table.select.fields[i].grain.len == 0)
			sql_leave_to_superset(
			    sql, "Superset itself turns these numbers into times");
}

static enum alias_reach
alias_reach(const struct sql *sql)
{
	bool is_hashed = !grant_user(sql->grant)->release->hashes_fewer_labels &&
	    str_is(database_engine(&grant_dataset(sql->grant)->database), "clickhousedb");

	return is_hashed ? REACH_ALL_HASHED : REACH_ALL;
}

const struct dialect dialect_clickhouse = {
	.time_grains = (const char *const[]){ "PT1M", "PT5M", "PT10M", "PT15M", "PT30M", "PT1H",
	    "P1D", "P1W", "P1M", "P3M", "P1Y", NULL },
	.holds_nul = true,
	.lacks_is_true = true,
	.lacks_grouping_sets = true, /* its own fill the other fields with '' and 0, not NULL */
	.pages_by_offset = true, /* NaN sorts last, yet is greater than nothing */
	.like_has_escape = true,
	.may_escape_quotes = true,
	.superset_skips_backslashes = true,
	.doubled_in_strings = "'\\",
	.date_literal = "toDate('{}')",
	.timestamp_literal = "toDateTime('{:.19}')", /* cut before the fraction of a second */
	.write_identifier = write_identifier,
	.write_alias = standard_alias,
	.write_time_grain = write_time_grain,
	.write_epoch = write_epoch,
	.write_cast_text = write_cast_text,
	.write_aggregate = write_aggregate,
	.write_paging = standard_paging_limit_first,
	.write_string = write_string,
	.write_value = write_value,
	.write_ilike = write_ilike,
	.write_contains = write_contains,
	.write_folded_match = write_folded_match,
	.inspect = inspect_clickhouse,
	.needs_superset = inspect_clickhouse_needs_superset,
	.judge_statement = judge_clickhouse_statement,
	.inspect_under_rules = clickhouse_hidden_value_error,
	.alias_reach = alias_reach,
	.may_misread = inspect_clickhouse_may_misread,
	.check_statement = check_statement,
};
