/* Judging SQL that people wrote for MySQL or MariaDB, by its tokens. */
#pragma once

#include "engine/inspector.h"

extern const struct inspector inspector_mysql;

/* For struct dialect, which describes them. */
const char *inspect_mysql(struct arena *, struct str text, enum sql_origin, const struct dataset *);
const char *inspect_mysql_needs_superset(struct arena *, struct str text, const struct release *);
bool inspect_mysql_may_misread(struct arena *, struct str masked, struct str rendered);

/*
 * Superset scans a caller's SQL with a lexer of its own, and may drop what it takes for a comment.
 * Returns NULL, or why that lexer might disagree with the server's.
 */
const char *inspect_mysql_for_superset(struct str text);

/* Whether the two tokens are part of NEXT VALUE FOR or the like, by which MariaDB uses a sequence.
 */
bool inspect_mysql_uses_sequence(struct str previous, struct str word);
