/* Trying the expression of a metric or a calculated column, before it is saved. */
#pragma once

#include "service/call.h"
#include "service/dataset/part.h"

/*
 * `part' comes from part_with_args() with `args'.  A column's `type' and `is_dttm' then follow its
 * values, unless `args' has them.  The grant
 * is access_dataset()'s, with all of the columns.  Returns the refusal, which names the part, or a
 * reply that is no error.  It closes the snapshot.  Ask sql_access.h first.
 */
struct reply part_try(struct call *, const struct grant *, const struct part_kind *,
    struct json *part, const struct json *args);

/* Only its inspection of the SQL, for a dataset that is yet to be made.  It reads nothing. */
struct reply part_inspect(
    struct call *, const struct database *, const struct part_kind *, const struct json *part);
