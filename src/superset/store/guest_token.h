/* The claims of a guest token that decide whether it is still valid. */
#pragma once

#include "base/json.h"

/* The token's dashboards as a PostgreSQL array: numbers, and UUIDs without hyphens. */
const char *guest_dashboards(struct arena *, const struct json *claims);

/* Whether the token was not surely issued at or after this time, in epoch seconds. */
bool guest_predates(const struct json *claims, int64_t time);
