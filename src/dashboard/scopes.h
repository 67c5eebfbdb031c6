/* What json_metadata says of the layout: the scopes of filters, and other mentions of charts. */
#pragma once

#include "base/json.h"

struct scopes_change {
	const struct json *saved_layout, *saved_settings;
	const struct json *layout, *settings; /* as edited */
};

/*
 * The settings in which each filter, cross-filter and display control reaches the charts that it
 * reached before.  A new chart joins those whose scope holds its place, except a control that
 * misses another chart there.  A chart that left the layout is mentioned no more.  A scope that the
 * edit itself set stays as it is.  `warnings' gains a sentence for each of the first scopes that
 * were rewritten, now reach nothing or miss a new chart.  The inputs are not changed.  NULL if the
 * settings would be too large to be read again: see SCOPES_TOO_LARGE.
 */
struct json *scopes_follow(struct arena *, const struct scopes_change *, struct json *warnings);

/* The same, but a chart also returns to each control whose scope is as in the `earlier' settings.
 */
struct json *scopes_follow_undo(struct arena *, const struct scopes_change *,
    const struct json *earlier, struct json *warnings);

#define SCOPES_TOO_LARGE "the scopes of the filters and cross-filters would list too many charts"

/* The settings with other charts in place of these.  `new_ids' maps an ID, as text, to an ID. */
struct json *scopes_renumber(
    struct arena *, const struct json *settings, const struct json *new_ids);
