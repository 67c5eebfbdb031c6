/* What the tools for saved queries and SQL Lab links share. */
#pragma once

#include "service/call.h"
#include "superset/model/database.h"

/* The refusal if saved queries cannot be read just now; else a reply that is no error. */
struct reply saved_queries_check(struct call *);

/* A reply's `warnings', which start with what a link to SQL Lab on this database needs. */
struct json *saved_queries_put_warnings(struct json *out, const struct visible_database *);
