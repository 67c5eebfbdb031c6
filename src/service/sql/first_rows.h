/* A query for a person to start from, in any engine that Superset has.  facetd never runs it. */
#pragma once

#include "base/arena.h"

/* SELECT * from the table, whose `schema' may be empty.  `engine' is the scheme of its URI. */
struct str first_rows_sql(
    struct arena *, struct str engine, struct str schema, struct str table, int rows);
