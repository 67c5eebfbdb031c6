/*
 * A whole statement that a caller wrote, for SQL Lab or for a virtual dataset.  Superset has no
 * read-only transaction, so what the statement may do is judged from its text.
 */
#pragma once

#include "superset/model/database.h"

#define STATEMENT_MAX_BYTES 65536

/* From worst to best. */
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
	struct str text; /* unless invalid: without the semicolon and comments at its end */
	bool is_select; /* whatever else it does */
};

/* Reasons that the dialects share. */
#define STATEMENT_SEVERAL "holds more than one statement; send one at a time"
#define STATEMENT_WRITING "changes data or makes an object"
#define STATEMENT_NEVER \
	"is of a kind that is never run: DROP, TRUNCATE, ALTER, or any other that is not a query," \
	" a change of rows, or the making of a table or view"

/*
 * One statement, which may end in a semicolon.  Text that holds Jinja's markup is invalid, since
 * Superset could render it into anything.  It may yield, and does not wait.
 */
struct statement_verdict statement_judge(struct arena *, const struct database *, struct str text);

/*
 * Likewise for a statement that is run and not stored.  Where the engine has another spelling for
 * markup in a string, or for a limit that SQL Lab cannot read, the verdict's text has that one.
 */
struct statement_verdict statement_judge_to_run(
    struct arena *, const struct database *, struct str text);
