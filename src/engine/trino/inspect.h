/* Judging SQL that people wrote for Trino, by its tokens. */
#pragma once

#include "query/dialect.h"

/*
 * Any text must stay inside the parentheses it is put in.  Ad hoc text must also
 * be one expression that can read nothing but its row.  Returns NULL, or the error.
 */
const char *inspect_trino(struct arena *, struct str text, enum sql_origin, const struct dataset *);

/* Such a function can hand any SQL to the database behind a catalog. */
bool inspect_trino_calls_table_function(struct str text);
