/* A table query's SELECT, GROUP BY and ORDER BY clauses. */
#pragma once

#include "query/sql.h"

/* The grains that facetd rounds to by itself, ended by NULL, and the unit of each. */
extern const char *const fields_grains[], *const fields_grain_units[];

void fields_write_one(struct sql *, const struct field *);

void fields_write(struct sql *, const struct select_list *);
void fields_write_grouping(struct sql *, const struct select_list *);

/* The conditions of a query's `metric_tests'. */
void fields_write_tests(struct sql *, const struct select_list *, const struct json *tests);

/* With the offset and the limit. */
void fields_write_order(struct sql *, const struct select_list *);
