/* Judging SQL that people wrote for ClickHouse, by its tokens. */
#pragma once

#include "engine/statement.h"
#include "query/dialect.h"

/* For struct dialect, which describes them. */
const char *inspect_clickhouse(
    struct arena *, struct str text, enum sql_origin, const struct dataset *);
const char *inspect_clickhouse_needs_superset(
    struct arena *, struct str text, const struct release *);
bool inspect_clickhouse_may_misread(struct arena *, struct str masked, struct str rendered);
struct statement_verdict inspect_clickhouse_statement(
    struct arena *, struct str text, bool stands_in);
