/*
 * A statement being written.  The first error is kept in `error' and writing
 * goes on, so that only whoever would run the statement has to check.
 */
#pragma once

#include "query/dialect.h"
#include "query/plan.h"
#include "template/template.h"
#include "timerange/time_range.h"

struct renderer {
	struct templates *templates;
	struct task *task;
	struct cache *passed; /* SQL that has passed inspection */
};

struct query_period {
	struct time_range range;
	const struct column *column; /* that it bounds, if any */
	struct time_range ranking; /* in which series are ranked, and which no time shift moves */
};

/* The parts of a statement that lists a column's values, for a driver that knows a quicker way. */
struct list_parts {
	struct str column;
	struct str rows; /* FROM, and WHERE with all conditions but the probe; or none */
	bool is_narrowed; /* there are such conditions */
	struct str probe; /* which follows them, with its own WHERE or AND */
	struct str *tests; /* of each column, if it is a screen's probe */
};

struct sql {
	struct arena *arena;
	const struct dialect *dialect;
	const struct renderer *renderer;
	const struct plan *plan;
	const struct grant *grant; /* the plan's, unless this is an inner statement */
	struct sql *outer;
	bool is_rls_subquery; /* holds only the rules of a table that `outer' reads */
	int64_t now;

	/* What the statement is to select and how, as its templates are told. */
	const struct json *columns, *metrics;
	struct predicates filters;
	struct query_period period;

	struct predicates metric_filters; /* those of `filters' that belong in HAVING */

	struct buf text;
	const char **params;
	size_t param_count;
	struct list_parts list;
	const char *joiner; /* what the next condition starts with */

	struct error error;
	bool reads_target; /* the dataset's SQL applies filters on the plan's column by itself */

	/* Kept by render.c. */
	bool masks_values; /* see render_masked() */
	const struct json *context;
	struct json *removed_columns;
	size_t expansions;
	enum error_code macro_error; /* of a macro that had no answer */
};

/* An empty statement, to become a part of `outer'. */
struct sql sql_inner(struct sql *outer, const struct grant *);

void sql_fail(struct sql *, enum error_code, const char *format, ...) PRINTF_LIKE(3, 4);

/* Note that the query is broken, has a bad value, or can be run only by Superset. */
#define sql_refuse(sql, ...) sql_fail(sql, ERROR_DEFINITION, __VA_ARGS__)
#define sql_refuse_value(sql, ...) sql_fail(sql, ERROR_FILTER_VALUE, __VA_ARGS__)
#define sql_leave_to_superset(sql, ...) sql_fail(sql, ERROR_NEEDS_SUPERSET, __VA_ARGS__)

/* Write a part by itself, to be placed later.  The first returns what the second takes. */
struct buf sql_begin_part(struct sql *);
struct str sql_end_part(struct sql *, struct buf statement);

/* Begin a clause such as WHERE, which appears only if a condition follows. */
void sql_begin_conditions(struct sql *, const char *keyword);
void sql_begin_condition(struct sql *);

/*
 * Render SQL that a person wrote, inspect it, and write it in parentheses.  It is inspected as ad
 * hoc unless it is the grant's own: a rule, a metric, a calculated column, or the dataset's SQL
 * less its SQL_PADDING.  `what' names it in a refusal.
 */
#define SQL_PADDING STR_BLANKS ";"
void sql_add_fragment(struct sql *, struct str written, const char *what);

/* The parenthesis after such SQL, on a new line if the text may end in any engine's comment. */
const char *sql_closing(struct str text);

/* How the column is referred to: by its quoted name, or by its expression. */
struct str sql_column(struct sql *, const struct column *);
