/*
 * Workers' replies that follow from the context alone.  Each is kept under its template and
 * the parts of the context that it read, so it serves any job that agrees on those.
 */
#pragma once

#include "base/cache.h"
#include "template/template.h"

/* The cache's values are for free().  NULL if there is none.  It belongs to the arena. */
const struct json *renders_recall(struct cache *, struct arena *, const struct template_job *);

void renders_keep(
    struct cache *, struct arena *, const struct template_job *, const struct json *reply);
