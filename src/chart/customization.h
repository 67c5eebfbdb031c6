/*
 * What a dashboard's chart customizations make of one chart.  The rules were read in the page's
 * source from around Superset 6.1.  What its versions disagree on is refused.
 */
#pragma once

#include "superset/model/chart.h"
#include "superset/model/placement.h"
#include "superset/store/release.h"

struct customizations {
	struct arena *arena;
	const struct saved_chart *chart;
	enum feature is_supported; /* by the release */

	struct json *groups; /* the names of the columns to group by, or NULL */
	bool repeats_groups; /* they are just the chart's own */
	bool has_own_groups; /* they are neither those nor the saved defaults */
	struct str time_grain, time_column;
	bool has_unused; /* one has a value that does nothing to this chart */
};

/*
 * Add a member of chart_customization_config, with its mask in the state or else NULL.
 * Returns NULL, or why its effect is not known.
 */
const char *customizations_add(struct customizations *, const struct placement *,
    const struct json *saved, const struct json *mask);

/* Whether they change the chart's dimensions. */
bool customizations_regroup(const struct customizations *);

/* The chart's form data, or a copy with the controls that they set. */
struct json *customizations_apply(
    const struct customizations *, struct arena *, struct json *form_data);
