/* What facetd's role needs in order to change charts and dashboards. */
#pragma once

#include "superset/store/metadata.h"

/* The GRANT statements that it lacks for that level, one to a line; STR_NONE if there are none. */
struct str privileges_missing_grants(struct metadata *, enum writes);
