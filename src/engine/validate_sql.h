/*
 * A caller's SQL, before it goes anywhere.  Superset's own checks let some
 * functions read past the row rules, so it is never left to judge such SQL.
 */
#pragma once

#include "query/plan.h"

#define VALIDATE_NO_CONDITION "This query cannot take a filter in SQL; use filters on columns."

/* NULL, or what the text holds that an engine without a dialect may scan in its own way. */
const char *validate_portable(struct arena *, struct str text);

/* NULL if the text is one expression that reads nothing but its row; else a sentence on why not. */
const char *validate_sql(struct arena *, const struct dataset *, struct str text);

/*
 * Validate all that Superset would take for SQL in the query object that a table's plan was read
 * from, and give the plan its `checked', without which it does not run.  Nothing else makes a
 * struct checked_sql.  A stored chart's query is exempt: what a caller adds to one goes through
 * validate_sql() first.
 */
const char *validate_query(struct plan *, const struct json *query);
const struct json *checked_sql_query(const struct checked_sql *);

/* Whether a row rule may hide any of the dataset's rows from the user. */
bool validate_may_hide_rows(const struct grant *);

/* NULL, or a sentence if a caller's SQL could fail on a hidden row, and so tell of it. */
const char *validate_under_rules(const struct plan *);

/* What a table must also pass to go to Superset, whose server facetd's driver has not checked. */
const char *validate_for_superset(const struct plan *);

/* NULL, or a sentence if a value or a label in this request could break out of Superset's quotes.
 */
const char *validate_literals(const struct dataset *, const struct json *request);

/* Validate a query's LIKE patterns, whoever wrote them. */
const char *validate_patterns(const struct dataset *, const struct json *query);
