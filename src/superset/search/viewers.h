/* How many people have lately used each dashboard and chart, by Superset's table `logs'. */
#pragma once

#include "superset/search/rank.h"
#include "superset/store/metadata.h"

#define VIEWERS_RENEW_MS 3600000

struct viewer_counts;

/*
 * They last as long as the call.  They are empty if facetd's role may not read them, or if they are
 * not cached and cannot be read quickly.  NULL if the snapshot fails.
 */
const struct viewer_counts *viewer_counts_read(struct metadata *);

/* For the background: reads them anew, however long that takes. */
const struct viewer_counts *viewer_counts_renew(struct metadata *);

uint32_t viewer_count_of(const struct viewer_counts *, enum search_type, int32_t id);
