/* Undoing an edit of a dataset: its fields, its columns and its metrics. */
#pragma once

#include "service/call.h"
#include "superset/write/history.h"

/* undo_fields() for a dataset.  It also refuses a name that is taken, or a lost time column. */
struct json *undo_dataset_fields(
    struct arena *, const struct history_entry *, const struct json *now, const char **refusal);

/* The same kind of refusal if a column or a metric has come or gone since a creation; else NULL. */
const char *undo_dataset_find_later_part(
    struct arena *, const struct history_entry *, const struct json *now);

/* gains_find() for a dataset. */
const char *undo_dataset_find_gain(
    struct call *, int64_t id, const struct json *now, const struct json *fields);

/* Tell of the charts and filters that name a part which these fields delete or rename. */
void undo_dataset_put_users(struct call *, int64_t id, const struct json *now,
    const struct json *fields, struct json *result, struct json *warnings);
