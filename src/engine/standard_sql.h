/* Spellings of standard SQL, for the dialects that follow it. */
#pragma once

#include "query/sql.h"

/* Write text between two `quote's, with any inside it doubled.  Backslashes are left alone. */
void standard_quote(struct buf *, char quote, struct str);

void standard_identifier(struct buf *, struct str name);

/* "#1", "#2" and so on, which no dataset is likely to have as a column's name. */
void standard_alias(struct buf *, size_t position);

void standard_cast_text(struct buf *, struct str expression);
void standard_aggregate(struct buf *, enum aggregate, struct str expression);

/* LIKE, with both sides in lower case. */
void standard_ilike(struct sql *, struct str expression, bool is_negated, struct str pattern);

/* OFFSET and then LIMIT. */
void standard_paging(struct buf *, size_t offset, size_t limit);

/* LIMIT and then OFFSET. */
void standard_paging_limit_first(struct buf *, size_t offset, size_t limit);

/* The values that each engine spells in its own way. */
struct literal_writers {
	void (*number)(struct sql *, const struct column *, const struct operand *);
	void (*time)(struct sql *, const struct column *, const struct operand *); /* or a date */
};

/* A dialect's write_value(), for an engine that has the literals true and false. */
void standard_value(
    struct sql *, const struct literal_writers *, const struct column *, const struct operand *);

/* From ISO 8601 to the form "2024-01-31 09:00:00.000000". */
struct str standard_timestamp(struct arena *, struct str iso);
