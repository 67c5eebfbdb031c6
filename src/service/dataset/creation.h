/* Making a dataset, which only Superset can do. */
#pragma once

#include "service/dataset/source.h"
#include "superset/write/object.h"

/* The `is_usable' of the tools that do it. */
bool creation_is_usable(const struct call *);

/*
 * For a source that has been tried.  `editors' is a list of IDs, or NULL for the caller.  Returns
 * the refusal, or a reply that is no error, and then sets `*id' unless this is a dry run.
 */
struct reply creation_save(
    struct call *, const struct dataset_source *, const struct json *editors, int64_t *id);
