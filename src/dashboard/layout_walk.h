/* Reading a layout.  It need not be valid: what is missing, repeated or too deep is passed over. */
#pragma once

#include "dashboard/layout.h"

/* A position_json's object, or NULL.  Blank text and null are no layout, and are not unreadable. */
const struct json *layout_read(struct arena *, struct str text, bool *is_unreadable);

/* The ID of one of a component's children, or STR_NONE. */
struct str layout_child(const struct json *layout, struct str id, size_t position);

/* The ID of the group of tabs at the top, or of the grid's first; else STR_NONE. */
struct str layout_outer_tabs(const struct json *layout);

/* The ID of each chart, once, in the page's order. */
struct json *layout_chart_ids(struct arena *, const struct json *layout);

/* What the page shows on a tab. */
struct str layout_tab_name(const struct json *tab);

/*
 * The ID of the tab, at any depth, with this ID or name.  A name is compared without case, emoji
 * and outer spaces.  STR_NONE asks for the first tab, or else the grid.  If none fits, or several
 * do: STR_NONE, and `*error' is a sentence that lists the tabs.
 */
struct str layout_find_tab(
    struct arena *, const struct json *layout, struct str name, const char **error);

/* Push a warning if layout_find_tab() could take another tab's name for this one's. */
void layout_warn_of_namesake(const struct json *layout, struct str tab, struct json *warnings);

/* What the page shows above a chart. */
struct str layout_chart_name(const struct json *chart);

/* From that name to the chart's ID, or to null if several charts have it. */
const struct json *layout_charts_by_name(struct arena *, const struct json *layout);
