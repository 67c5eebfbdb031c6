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
