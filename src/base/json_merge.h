/* Comparing and merging JSON trees. */
#pragma once

#include "base/json.h"

/* A copy in which each object, at any depth, has its members in the order of their keys. */
const struct json *json_sorted(struct arena *, const struct json *);

/*
 * A copy that needs nothing of the original, and holds equal parts only once, so it must not be
 * changed.  `scratch' can be cleared afterwards.
 */
const struct json *json_compacted(struct arena *, struct arena *scratch, const struct json *);

/* Numbers are compared by value, and the order of an object's members does not count. */
bool json_equal(struct arena *, const struct json *, const struct json *);

/*
 * RFC 7386: objects are merged member by member, null removes a member, and anything else
 * replaces it.  The result is a new object if `patch' is one.  Members keep their order.
 */
const struct json *json_merged(struct arena *, const struct json *target, const struct json *patch);

/* The same for a patch that is an object; an absent one is empty. */
struct json *json_merged_object(
    struct arena *, const struct json *target, const struct json *patch);

/* Put each member of the literal `defaults' that the object lacks, or has as null. */
void json_fill(struct json *object, const char *defaults);
