#pragma once

#include "query/sql.h"

/*
 * The plan as one SELECT, whose fields are the table's, or begin with the value.  The statement
 * carries every row-level security rule of the plan's grant, or else has an `error' and must not
 * be run.  Waits if there are templates to render.  Without a dialect, nothing is written.
 */
const struct sql *query_build(const struct plan *, const struct dialect *, const struct renderer *);

/* What dataset() stands for: the rows that the grant allows, as an aliased sub-query. */
struct str query_build_inner(struct sql *, const struct json *columns, bool with_metrics);

/* Write the row rules of the statement's grant, as conditions. */
void query_build_rules(struct sql *);
