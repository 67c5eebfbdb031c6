/* What json_metadata says of the layout: the scopes of filters, and other mentions of charts. */
#pragma once

#include "base/json.h"

struct scopes_change {
	const struct json *saved_layout, *saved_settings;
	const struct json *layout, *settings; /* as edited */
};

/*
 * The settings in which each filter, cross-filter and display control reaches the charts that it
 * reached before.  A new chart joins those whose scope holds its place, and a chart that left the
 * layout is mentioned no more.  A scope that the edit itself set stays as it is.  `warnings' gains
 * a sentence for each scope that was rewritten or now reaches nothing.  The inputs are not changed.
 */
struct json *scopes_follow(struct arena *, const struct scopes_change *, struct json *warnings);

/* The IDs of the charts that a {rootPath, excluded} reaches, in the page's order. */
struct json *scopes_charts(struct arena *, const struct json *layout, const struct json *scope);

/* The settings with other charts in place of these.  `new_ids' maps an ID, as text, to an ID. */
struct json *scopes_renumber(
    struct arena *, const struct json *settings, const struct json *new_ids);
