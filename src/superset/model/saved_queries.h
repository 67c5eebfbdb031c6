/* SQL Lab's saved queries, whose fields are in `model_saved_query'. */
#pragma once

#include "superset/store/metadata.h"

/* Whether facetd's role has the optional grant on them.  False too if the snapshot fails. */
bool saved_queries_are_readable(struct metadata *);

/* By ID or UUID.  0 if the user has saved no such query, or the snapshot fails. */
int64_t saved_queries_find_id(struct metadata *, struct str identifier);
