/* Reading one of Superset's query objects as the plan of a table. */
#pragma once

#include "query/plan.h"

/* Returns NULL, or tells the caller what Superset would refuse too, or take for SQL. */
const char *object_read(struct arena *, const struct grant *, const struct json *query,
    struct query_origin, struct plan *);

/* What Python takes for false: absent, null, false, 0 or empty.  The text "None" is not. */
bool object_is_blank(const struct json *);

/* A list of SQL conditions as the one text of `where' or `having'. */
struct str object_join_clauses(struct arena *, const struct json *clauses);

/* Add a sort key to the list `orderby'. */
void object_add_order(struct json *orderby, const struct json *field, bool ascending);

/* A column's name, or an ad hoc column, as an axis.  It takes the grain unless it has one. */
struct json *object_axis_column(
    struct arena *, const struct json *column, const struct json *grain);

/* The column's name, or the SQL, of a form's x_axis. */
static inline struct str
object_axis_name(const struct json *x_axis)
{
	return json_str(json_is(x_axis, JSON_OBJECT) ? json_get(x_axis, "sqlExpression") : x_axis);
}
