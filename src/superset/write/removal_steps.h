/* The steps that deleting and restoring share. */
#pragma once

#include "superset/write/removable.h"

/* The object's row, whether or not the user may open it. */
struct stored_row {
	int64_t id; /* 0 if there is none */
	struct str uuid, name;
	bool is_trashed, is_editor;
};

bool removal_goes_to_trash(const struct metadata *, const struct removable *);

/* By either key; the other is 0 or NULL. */
struct stored_row removal_read_row(
    struct metadata *, const struct removable *, int64_t id, const char *uuid);

bool removal_may_read_data(const struct removal *, const struct json *image);

/* Lock the object.  Set `uses_trash' first.  `read_ahead' may be NULL. */
enum error_code removal_begin(struct removal *, void (*read_ahead)(const struct object_write *));
void removal_set_trashed(struct removal *, bool is_trashed);

/* `deleted_at' is what the row should then hold. */
enum error_code removal_send_to_superset(
    struct removal *, const char *method, const char *path, const char *deleted_at);
