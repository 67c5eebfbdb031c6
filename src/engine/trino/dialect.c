/* Trino's protocol has no parameters, so values are literals, and write_literal() quotes them. */
#include <inttypes.h>

#include "base/decimal.h"
#include "base/fold.h"
#include "engine/fold_sql.h"
#include "engine/standard_sql.h"
#include "engine/trino/dialect.h"
#include "engine/trino/inspect.h"

#define DECIMAL_DIGITS_MAX 38

/* `type' is "" for text.  NUL is escaped, so that the statement is also a C string. */
static void
write_literal(struct sql *sql, const char *type, struct str text)
{
	struct buf escaped = { .arena = sql->arena };

	buf_puts(&sql->text, type);
	if (str_has_nul(text)) {
		for (size_t i = 0; i < text.len; i++) {
			if (text.ptr[i] == '\0' || text.ptr[i] == '\\')
				buf_printf(&escaped, "\\%04X", (unsigned)text.ptr[i]);
			else
				buf_putc(&escaped, text.ptr[i]);
		}
		buf_puts(&sql->text, "U&");
		text = buf_str(&escaped);
	}
	standard_quote(&sql->text, '\'', text);
}

static void
write_string(struct sql *sql, struct str text)
{
	write_literal(sql, "", text);
}

/* Without an exponent; STR_NONE if a DECIMAL cannot hold it. */
static struct str
plain_decimal(struct arena *arena, const struct decimal *number)
{
	int64_t count = (int64_t)number->digits.len;
	int64_t first = number->point < 0 ? number->point : 0;
	int64_t end = number->point > count ? number->point : count;
	struct buf out = { .arena = arena };

	if (end - first > DECIMAL_DIGITS_MAX)
		return STR_NONE;
	buf_puts(&out, number->negative ? "-" : "");
	buf_puts(&out, number->point <= 0 ? "0" : "");
	for (int64_t i = first; i < end; i++) {
		if (i == number->point)
			buf_putc(&out, '.');
		buf_add(&out,
		    i >= 0 && i < count ? str_slice(number->digits, (size_t)i, (size_t)i + 1) :
					  STR("0"));
	}
	return buf_str(&out);
}

/* Trino's cast from a long DECIMAL to DOUBLE may miss by a bit, and so miss the row. */
static void
write_number(struct sql *sql, const struct column *column, const struct operand *operand)
{
	struct str text = operand->text;
	bool is_double = str_starts_nocase(column->type, "double");
	struct decimal number;
	struct str plain;
	int64_t whole;

	if (str_to_int(text, &whole))
		buf_printf(&sql->text, "%" PRId64, whole);
	else if (!decimal_parse(sql->arena, text, &number))
		sql_leave_to_superset(sql, "a filter spells a number as only Python reads it");
	else if (!is_double && (plain = plain_decimal(sql->arena, &number)).ptr != NULL)
		write_literal(sql, "DECIMAL ", plain);
	else
		write_literal(sql, "DOUBLE ", text);
}

/* Superset takes any type that begins with "date" for a date here, DATETIME too. */
static void
write_time(struct sql *sql, const struct column *column, const struct operand *operand)
{
	struct str day, clock;

	if (!str_cut(operand->text, "T", &day, &clock) || str_starts_nocase(column->type, "date"))
		write_literal(sql, "DATE ", day);
	else
		write_literal(sql, "TIMESTAMP ", standard_timestamp(sql->arena, operand->text));
}

static void
write_value(struct sql *sql, const struct column *column, const struct operand *operand)
{
	static const struct literal_writers writers = { write_number, write_time };

	standard_value(sql, &writers, column, operand);
}

static void
write_contains(struct sql *sql, struct str expression, struct str term)
{
	buf_printf(&sql->text, "strpos(lower(CAST(%.*s AS VARCHAR)), ", STR_ARG(expression));
	write_string(sql, fold_ascii(sql->arena, term));
	buf_puts(&sql->text, ") > 0");
}

/* Superset casts a time before it applies a grain. */
static void
write_time_grain(struct buf *out, struct str expression, const char *unit)
{
	buf_printf(out, "date_trunc('%s', CAST(%.*s AS TIMESTAMP))", unit, STR_ARG(expression));
}

static void
write_epoch(struct buf *out, struct str seconds)
{
	buf_printf(out, "from_unixtime(%.*s)", STR_ARG(seconds));
}

static void
write_folded_match(struct sql *sql, struct str expression, struct str regex)
{
	fold_sql_write_match(
	    sql, &(struct fold_spelling){ "", "", "regexp_like" }, expression, regex);
}

const struct dialect dialect_trino = {
	.time_grains = (const char *const[]){ "PT1S", "PT1M", "PT1H", "P1D", "P1W", "P1M", "P3M",
	    "P1Y", "1969-12-28T00:00:00Z/P1W", "1969-12-29T00:00:00Z/P1W",
	    "P1W/1970-01-03T00:00:00Z", "P1W/1970-01-04T00:00:00Z", NULL },
	.holds_nul = true,
	.lacks_is_true = true,
	.doubled_in_strings = "'",
	.date_literal = "DATE '{}'",
	.timestamp_literal = "TIMESTAMP '{}'",
	.write_identifier = standard_identifier,
	.write_alias = standard_alias,
	.write_time_grain = write_time_grain,
	.write_epoch = write_epoch,
	.write_cast_text = standard_cast_text,
	.write_aggregate = standard_aggregate,
	.write_paging = standard_paging,
	.write_string = write_string,
	.write_value = write_value,
	.write_ilike = standard_ilike,
	.write_contains = write_contains,
	.write_folded_match = write_folded_match,
	.inspect = inspect_trino,
	.needs_superset = inspect_trino_needs_superset,
	.judge_statement = inspect_trino_statement,
};
