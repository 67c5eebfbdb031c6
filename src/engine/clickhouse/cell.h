#pragma once

#include "engine/query_result.h"

/* A value of a result, copied into the arena.  `type' is its column's, as in "Nullable(Int8)". */
struct cell clickhouse_cell(struct arena *, struct str type, const struct json *value);

/* The same, as clickhouse-connect reads it: a Float32 widened, and a FixedString without padding.
 */
struct cell clickhouse_connect_cell(struct arena *, struct str type, const struct json *value);
