/* Judging SQL that people wrote for ClickHouse, by its tokens. */
#pragma once

#include "query/dialect.h"

/* For struct dialect, which describes them. */
const char *inspect_clickhouse(
    struct arena *, struct str text, enum sql_origin, const struct dataset *);
const char *inspect_clickhouse_needs_superset(
    struct arena *, struct str text, const struct release *);
bool inspect_clickhouse_may_misread(struct arena *, struct str masked, struct str rendered);

/*
 * Superset strips comments from a caller's SQL, with a scanner that has other rules.  Returns NULL,
 * or why that scanner might disagree with the server's.
 */
const char *inspect_clickhouse_for_superset(struct str text);
