/* A dropdown's values, in a form in which two results can be compared.  No I/O. */
#pragma once

#include "engine/query_result.h"

#define VALUE_LIST_ABSENT SIZE_MAX

struct value_list {
	struct json *values; /* the safe ones, in order */
	struct json *index; /* from a value's JSON text to its position */
	double *unsafe; /* the numbers that were left out, as Superset would round them */
	size_t unsafe_count;
	bool has_gaps; /* a row of any kind was left out */
};

struct value_list value_list_read(struct arena *, const struct query_result *, enum generic_type);

/* Where the value stands, or VALUE_LIST_ABSENT. */
size_t value_list_find(const struct value_list *, const struct json *value);

/* The values that only one side has, but for those that the other's rounding explains. */
struct json *value_list_only_ours(const struct value_list *ours, const struct value_list *theirs);
struct json *value_list_only_theirs(const struct value_list *ours, const struct value_list *theirs);

/* The position in `theirs' of the first value that `ours' has earlier, or VALUE_LIST_ABSENT. */
size_t value_list_first_misplaced(const struct value_list *ours, const struct value_list *theirs);

/* The first few values as JSON, and how many more there are. */
const char *value_list_sample(struct arena *, const struct json *values);
