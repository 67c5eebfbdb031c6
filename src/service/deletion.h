/* What the tools that delete and restore share. */
#pragma once

#include "service/call.h"

/* The fields of their `request'. */
extern const struct arg deletion_fields[];

/* `kind' is the name of an object kind. */
struct reply deletion_delete(struct call *, const struct json *request, const char *kind);
struct reply deletion_restore(struct call *, const struct json *request, const char *kind);

bool deletion_is_usable_on_charts(const struct call *);
bool deletion_is_usable_on_dashboards(const struct call *);
bool deletion_is_usable_on_datasets(const struct call *);
