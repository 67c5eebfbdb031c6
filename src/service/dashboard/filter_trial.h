/* Trying a filter's new default and pre-filters on its dataset, before every viewer's page does. */
#pragma once

#include "filter/graph.h"
#include "service/dashboard/edit.h"

struct filter_trial {
	struct str label, column;
	const struct grant *grant;

	/* Pre-filters, as an extra_form_data.  For a default, all that shapes the dropdown. */
	const struct json *conditions;

	/* Only for a default, which this filter's dropdown must offer. */
	const struct filter_graph *graph;
	const struct filter_node *node;
	bool is_own_change; /* not just an ancestor's, so it is refused unless it can be checked */
};

/*
 * Add a trial of each default that differs from `saved', the earlier list of filters, or whose
 * dropdown does.  Returns NULL, or a filter whose default this user may not choose.
 */
const struct filter_node *filter_trials_add_defaults(
    struct dashboard_edit *, struct filter_graph *, const struct json *saved);

/* Close the snapshot first.  If it returns false, it has set the reply. */
bool filter_trial_run(struct dashboard_edit *, const struct filter_trial *);

/* Whether one of the others asks the same of the same dataset. */
bool filter_trial_is_among(
    struct arena *, const struct filter_trial *, const struct filter_trial *others, size_t count);
