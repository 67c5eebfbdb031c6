/* Putting earlier values back into a chart, a dashboard or a dataset that still exists. */
#pragma once

#include "superset/write/object.h"

/* A write for object_begin() or object_join(), which test that the user may edit the object. */
struct object_write write_back_new(struct metadata *, struct str kind, int64_t id);

/*
 * object_queue() for any of an image's fields but deleted_at.  `now' is from object_read_image().
 * A list is given whole; a chart, user or role that no longer exists drops out.  ERROR_DENIED if a
 * chart would return to a dashboard, or settings to a chart, whose data the user may not read, or
 * if an owner who is no admin would remove themselves.  The caller judges what is inside a
 * dashboard's JSON columns, and all of a dataset's fields.
 */
enum error_code write_back_queue(
    struct object_write *, const struct json *now, const struct json *fields);
