/* What Superset takes a column's stored type for.  That depends on the database's engine. */
#pragma once

#include "base/str.h"

enum generic_type {
	GENERIC_NONE,
	GENERIC_STRING,
	GENERIC_NUMERIC,
	GENERIC_BOOLEAN,
	GENERIC_TEMPORAL,
};

/* By the scheme of the database's URI.  NULL for an engine with no names of its own. */
const struct engine_types *engine_types_of(struct str uri);

/* With NULL, only the names that all engines share are known. */
enum generic_type engine_types_classify(const struct engine_types *, struct str type);

/* What the values are, for a few types that engine_types_classify() does not know. */
enum generic_type engine_types_unclassed(const struct engine_types *, struct str type);

/* What stands inside Nullable() and LowCardinality(), which change no value's spelling. */
struct str column_type_unwrapped(struct str type);
