/* Saving a dataset through Superset's API.  For dataset.c. */
#pragma once

#include "superset/write/dataset.h"

/* The `send' of object_dataset. */
enum error_code dataset_send(struct object_write *, const struct json *fields);
