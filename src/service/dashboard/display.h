/* What the page of MCP Apps needs of a dashboard's filters. */
#pragma once

#include "filter/state.h"
#include "service/call.h"

struct filter_display {
	const struct json *request;
	const struct dashboard *dashboard;
	const struct filter_graph *graph; /* bound; NULL if the filters do not apply to the call */
	struct dashboard_state state;
	bool is_of_charts; /* so the graph holds the first options that they needed */
	bool has_terms; /* the state holds those of the request */
	struct str tab;
};

/* Put `filters', `request' and `can_link' in `call->display', if there is one. */
void display_put_filters(struct call *, const struct filter_display *);
