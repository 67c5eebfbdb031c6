/* Judging SQL that people wrote for Trino, by its tokens. */
#pragma once

#include "engine/statement.h"
#include "query/dialect.h"

/* As inspector_run(). */
const char *inspect_trino(struct arena *, struct str text, enum sql_origin, const struct dataset *);

/*
 * A table function can hand any SQL to the database behind a catalog, and the protocol has no
 * read-only transaction that could stop it from writing.
 */
const char *inspect_trino_needs_superset(struct arena *, struct str text, const struct release *);

/* For struct dialect, which describes it. */
struct statement_verdict inspect_trino_statement(struct arena *, struct str text, bool stands_in);
