/* A set of JSON scalars, which are alike as for json_scalar_eq().  It belongs to its arena. */
#pragma once

#include "base/json.h"

struct scalar_set;

/* Of the list's scalars, which must outlive it. */
struct scalar_set *scalar_set_of(struct arena *, const struct json *list);

bool scalar_set_has(const struct scalar_set *, const struct json *);

/* The members of a list that are among `others', or that are not, in the list's order. */
struct json *scalars_among(struct arena *, const struct json *list, const struct json *others);
struct json *scalars_except(struct arena *, const struct json *list, const struct json *others);
