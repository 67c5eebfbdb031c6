/* A value on its way into a comparison with a column. */
#pragma once

#include "superset/model/dataset.h"

enum operand_kind {
	OPERAND_INVALID, /* Superset's query would fail on it */
	OPERAND_NULL,
	OPERAND_TEXT,
	OPERAND_NUMBER,
	OPERAND_BOOLEAN,
	OPERAND_DATE,
	OPERAND_TIMESTAMP,
};

struct operand {
	enum operand_kind kind;
	struct str text; /* a number in decimal; a date or timestamp in ISO 8601, without a zone */
	bool truth;
	bool is_listed; /* it stands in an IN list, to which a dialect may add another spelling */
};

/* Exactly the scalar that is given. */
struct operand operand_literal(struct arena *, const struct json *);

/* The value of a dashboard filter, converted to the column's type as Superset does. */
struct operand operand_for_column(
    struct arena *, const struct json *, const struct column *, enum generic_type);

/* Like operand_for_column(), for a LIKE pattern, which stays text. */
struct operand operand_pattern(const struct json *);

/* Invalid unless the column holds dates or timestamps. */
struct operand operand_time(struct arena *, int64_t time, const struct column *);

/* Whether it is a number that a `real', with its 24 bits, may hold only roughly. */
bool operand_is_rounded_in_real(const struct operand *);
