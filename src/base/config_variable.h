/* The part of the configuration reader that tells which setting a variable is for.  Private to it.
 */
#pragma once

#include "base/config.h"

/* PREFIX_SECTION_NAME, in capitals. */
const char *config_variable_name(struct arena *, const char *prefix, const struct config_row *);

/* The row that `name' is, or is a slip for; NULL if none is near. */
const struct config_row *config_variable_nearest(
    struct arena *, const char *prefix, const struct config_row *table, struct str name);
