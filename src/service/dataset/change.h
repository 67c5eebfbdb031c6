/* What the tools that change a dataset share. */
#pragma once

#include "service/call.h"
#include "superset/write/dataset.h"

#define DATASET_ID_ARG \
	{ \
		"dataset_id", ARG_IDENTIFIER, ARG_REQUIRED | ARG_SUBJECT | ARG_STRICT, \
		    .description = "ID or UUID." \
	}

/* The request's `dataset_id', if the user may change it.  Otherwise NULL, with the refusal. */
struct saved_dataset *dataset_change_find(
    struct call *, const struct json *request, struct reply *refusal);

/* For a code from object_begin() or object_save().  It quotes Superset's reason, if there is one.
 */
struct reply dataset_change_failure(struct call *, const struct object_write *, enum error_code);

/* For a refusal from sql_access.h. */
struct reply dataset_change_refusal(struct call *, const struct error *);
