/* Judging SQL that people wrote, with PostgreSQL's own scanner and parser. */
#pragma once

#include "query/dialect.h"

/*
 * Any text must stay inside the parentheses it is put in, and avoid the
 * functions that run SQL or tell of the server.  Ad hoc text must also be one expression
 * that can read nothing but its row.  Returns NULL, or the error.
 */
const char *inspect_postgres(
    struct arena *, struct str text, enum sql_origin, const struct dataset *);

/* Whether a built-in function sees nothing but its arguments; whether no SQL may call it. */
bool inspect_postgres_is_harmless(struct str function);
bool inspect_postgres_is_forbidden(struct str function);

/* Whether it is one of the catalogs that Superset forbids by default. */
bool inspect_postgres_is_forbidden_table(struct str table);

/* For struct dialect, which describes them. */
const char *inspect_postgres_needs_superset(
    struct arena *, struct str text, const struct release *);
bool inspect_postgres_may_misread(struct arena *, struct str masked, struct str rendered);
void inspect_postgres_statement(struct sql *);

/*
 * Whether a whole statement, with this schema as its search path, may read a table that
 * DISALLOWED_SQL_TABLES has by default.  Only for a release that has that setting.
 */
bool inspect_postgres_doubts_tables(
    struct arena *, struct str statement, struct str schema, const struct release *);

/* Whether a whole statement calls version(), which most releases forbid. */
bool inspect_postgres_calls_version(struct arena *, struct str statement);
