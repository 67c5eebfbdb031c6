/* A query for a person to start from, in any engine that Superset has.  facetd never runs it. */
#pragma once

#include "superset/model/database.h"

/* SELECT * from the table, whose `schema' may be empty. */
struct str first_rows_sql(
    struct arena *, const struct database *, struct str schema, struct str table, int rows);
