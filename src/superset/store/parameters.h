/* Values as the parameters of statements. */
#pragma once

#include "base/json.h"

const char *parameter_id(struct arena *, int64_t);

/* A list of integers as a PostgreSQL array. */
const char *parameter_ids(struct arena *, const struct json *list);

/* Superset stores its times by its own wall clock. */
const char *parameter_now(struct arena *);
