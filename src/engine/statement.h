/*
 * A whole statement that a caller wrote, for SQL Lab or for a virtual dataset.  Superset has no
 * read-only transaction, so what the statement may do is judged from its text.
 */
#pragma once

#include "superset/model/database.h"

#define STATEMENT_MAX_BYTES 65536

enum statement_kind {
	STATEMENT_INVALID, /* a syntax error, several statements, a template, or unreadable */
	STATEMENT_FORBIDDEN, /* DROP, TRUNCATE, ALTER, and whatever could hide one */
	STATEMENT_WRITES, /* or may: it locks rows, say, or calls an unknown function */
	STATEMENT_REPORTS, /* it only reads, but cannot be a sub-query, as EXPLAIN cannot */
	STATEMENT_QUERY, /* it only reads */
};

struct statement_verdict {
	enum statement_kind kind;
	const char *reason; /* a sentence for the caller; NULL if it only reads */
	size_t position; /* of a syntax error, in characters from 1; else 0 */
};

/*
 * One statement, which may end in a semicolon.  Text that holds Jinja's markup is invalid, since
 * Superset could render it into anything.  It may yield, and does not wait.
 */
struct statement_verdict statement_judge(struct arena *, const struct database *, struct str text);
