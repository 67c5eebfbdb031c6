/* Rendering the Jinja in a statement's parts, with the context that Superset would give it. */
#pragma once

#include "query/sql.h"

/* The context for SQL that belongs to no dataset.  The dialect and the variables may be NULL. */
const struct json *render_bare_context(
    struct arena *, const struct user *, const struct dialect *, const struct json *variables);

/* The text as the warehouse is to see it.  On an error the statement is refused. */
struct str render_fragment(struct sql *, struct str text, const char *what);

/*
 * As render_fragment(), but with a letter for each character in the caller's values that could be
 * SQL's syntax.  What is strange in the result is the author's.  It leaves the statement as it is.
 */
bool render_masked(const struct sql *, struct str text, struct str *masked);
