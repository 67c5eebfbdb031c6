/* Finding dashboards, charts and datasets by their words.  It does not hold for custom `hooks'. */
#pragma once

#include "superset/search/rank.h"
#include "superset/store/metadata.h"

#define SEARCH_MAX_RESULTS 50

/* How many of its dashboards a chart names.  The first result names up to SEARCH_MAX_RESULTS. */
#define SEARCH_NAMED_DASHBOARDS 5

struct search_request {
	struct search_query query;
	bool readable[SEARCH_TYPES]; /* by the user's roles and token */
	bool wanted[SEARCH_TYPES]; /* of those */
	size_t limit;
};

struct search_result {
	struct search_hit hit;
	struct str name;
	const struct dashboard *dashboard; /* its row, if it is one */
	struct str chart_name; /* of the hit's `chart_id' */

	/* Of a chart: the best of those that the user may list and open. */
	const struct dashboard *dashboards[SEARCH_MAX_RESULTS];
	size_t dashboard_count;
	bool has_more_dashboards;
};

struct search_results {
	struct search_result *items;
	size_t count;
	bool has_more;
	bool is_unmatched[SEARCH_MAX_WORDS]; /* no searched object that the user may see has it */
};

bool search_find(struct metadata *, const struct search_request *, struct search_results *);
