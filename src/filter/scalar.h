/*
 * Filter values between JSON and the warehouse.  A value is "safe" if it
 * reaches a client that reads numbers as doubles, and comes back, unchanged.
 */
#pragma once

#include "engine/query_result.h"

/* Whether columns of this type can be listed: strings, numbers and booleans. */
bool scalar_type_is_listable(enum generic_type);

/* Null suits every type. */
bool scalar_suits(const struct json *, enum generic_type);

bool scalar_is_safe(struct arena *, const struct json *);
bool scalars_are_safe(struct arena *, const struct json *list);

/* Only the part of safety that concerns whole numbers. */
bool scalar_is_huge_integer(struct arena *, const struct json *);

/* As a browser would send it: 2 for 2.0, which a template would tell apart. */
const struct json *scalar_normal(struct arena *, const struct json *);

/* NULL if the cell is unsafe, or is not of the column's type. */
const struct json *scalar_from_cell(struct arena *, const struct cell *, enum generic_type);

/* Whether the list `offered' holds each scalar of the list `wanted'. */
bool scalars_contain_all(struct arena *, const struct json *offered, const struct json *wanted);
