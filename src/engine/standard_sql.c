#include "engine/standard_sql.h"

void
standard_quote(struct buf *out, char quote, struct str text)
{
	buf_putc(out, quote);
	for (size_t i = 0; i < text.len; i++) {
		if (text.ptr[i] == quote)
			buf_putc(out, quote);
		buf_putc(out, text.ptr[i]);
	}
	buf_putc(out, quote);
}

void
standard_identifier(struct buf *out, struct str name)
{
	standard_quote(out, '"', name);
}

void
standard_alias(struct buf *out, size_t position)
{
	buf_printf(out, "\"#%zu\"", position);
}

void
standard_cast_text(struct buf *out, struct str expression)
{
	buf_printf(out, "CAST(%.*s AS VARCHAR)", STR_ARG(expression));
}

void
standard_aggregate(struct buf *out, enum aggregate aggregate, struct str expression)
{
	static const char *const openings[] = {
		[AGGREGATE_NONE] = "(",
		[AGGREGATE_COUNT_DISTINCT] = "count(DISTINCT ",
		[AGGREGATE_COUNT] = "count(",
		[AGGREGATE_SUM] = "sum(",
		[AGGREGATE_AVG] = "avg(",
		[AGGREGATE_MIN] = "min(",
		[AGGREGATE_MAX] = "max(",
		[AGGREGATE_MEDIAN] = "PERCENTILE_CONT(0.5) WITHIN GROUP (ORDER BY ",
		[AGGREGATE_STDDEV_SAMP] = "STDDEV_SAMP(",
		[AGGREGATE_VAR_SAMP] = "VAR_SAMP(",
	};

	buf_printf(out, "%s%.*s)", openings[aggregate], STR_ARG(expression));
}

void
standard_ilike(struct sql *sql, struct str expression, bool is_negated, struct str pattern)
{
	buf_printf(
	    &sql->text, "lower(%.*s) %sLIKE lower(", STR_ARG(expression), is_negated ? "NOT " : "");
	sql->dialect->write_string(sql, pattern);
	buf_putc(&sql->text, ')');
}

void
standard_paging(struct buf *out, size_t offset, size_t limit)
{
	if (offset > 0)
		buf_printf(out, "\nOFFSET %zu", offset);
	buf_printf(out, "\nLIMIT %zu", limit);
}

void
standard_paging_limit_first(struct buf *out, size_t offset, size_t limit)
{
	buf_printf(out, "\nLIMIT %zu", limit);
	if (offset > 0)
		buf_printf(out, " OFFSET %zu", offset);
}

void
standard_value(struct sql *sql, const struct literal_writers *writers, const struct column *column,
    const struct operand *operand)
{
	switch (operand->kind) {
	case OPERAND_TEXT:
		sql->dialect->write_string(sql, operand->text);
		break;
	case OPERAND_NUMBER:
		writers->number(sql, column, operand);
		break;
	case OPERAND_BOOLEAN:
		buf_puts(&sql->text, operand->truth ? "true" : "false");
		break;
	case OPERAND_DATE:
	case OPERAND_TIMESTAMP:
		writers->time(sql, column, operand);
		break;
	default:
		sql_refuse_value(
		    sql, "a filter has a value that does not suit its column or operator");
	}
}

struct str
standard_timestamp(struct arena *arena, struct str iso)
{
	struct str day, clock;

	str_cut(iso, "T", &day, &clock);
	return str_printf(arena, "%.*s %.*s%s", STR_ARG(day), STR_ARG(clock),
	    str_contains(clock, ".") ? "" : ".000000");
}
