/* A table's rows as a caller gets them, whichever engine they came from. */
#pragma once

#include "base/json.h"

/* In the order of Superset's GenericDataType. */
enum column_kind {
	KIND_NUMERIC,
	KIND_STRING,
	KIND_TEMPORAL,
	KIND_BOOLEAN
};

struct json_table {
	const struct json *columns, *types; /* names, and "numeric" and the like */
	const struct json *rows; /* objects, with their members in the order of the columns */
};

static inline void
json_table_push_type(struct json *types, enum column_kind kind)
{
	static const char *const names[] = { "numeric", "string", "temporal", "boolean" };

	json_push(types, json_string(json_arena(types), str_from(names[kind])));
}
