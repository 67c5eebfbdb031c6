/* Reading one of Superset's query objects as the plan of a table. */
#pragma once

#include "query/plan.h"

/* Returns NULL, or tells the caller what Superset would refuse too, or take for SQL. */
const char *object_read(struct arena *, const struct grant *, const struct json *query,
    struct query_origin, struct plan *);

/* Absent, null, false, zero, or without text or members. */
bool object_is_blank(const struct json *);

/* A list of SQL conditions as the one text of `where' or `having'. */
struct str object_join_clauses(struct arena *, const struct json *clauses);

/* The column's name, or the SQL, of a form's x_axis. */
static inline struct str
object_axis_name(const struct json *x_axis)
{
	return json_str(json_is(x_axis, JSON_OBJECT) ? json_get(x_axis, "sqlExpression") : x_axis);
}
