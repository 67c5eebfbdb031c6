/* The values that undo an edit of an object.  Nothing here reads or checks a permission. */
#pragma once

#include "superset/write/history.h"

#define UNDO_CHANGED_SINCE "%s: it has been changed since"

/*
 * The fields of the image `now' that must change, with their values.  A field that is still as the
 * edit left it gets its old text.  Otherwise NULL, and `*refusal' is "FIELD: why".
 */
struct json *undo_fields(struct arena *, const struct history_entry *, const struct json *now,
    struct json *warnings, const char **refusal);

/* The same kind of refusal if an object is no longer as it was created; else NULL. */
const char *undo_find_later_edit(
    struct arena *, const struct history_entry *, const struct json *now);

/* A column of an image that holds a JSON object; NULL if it is absent or holds anything else. */
const struct json *undo_column(struct arena *, const struct json *image, const char *name);
