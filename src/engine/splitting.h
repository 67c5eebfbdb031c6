/*
 * Superset cuts SQL into statements with a scanner of its own (sqlparse), at a semicolon and at the
 * word GO, and runs each piece.  That scanner can take a string or a comment for code.
 */
#pragma once

#include "base/str.h"

/* Why Superset might cut this one statement in two; NULL if it surely does not. */
const char *splitting_risk(struct str text);
