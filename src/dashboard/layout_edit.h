/*
 * Changes to a layout from layout_open().  A component is replaced, never changed in place, so a
 * json_copy() of the layout keeps its earlier state.  `parents' is stale until layout_close().
 *
 * A function that returns text returns NULL, or a sentence for the caller.  After that the layout
 * may be half changed, and must be dropped.
 */
#pragma once

#include "dashboard/layout_walk.h"

#define LAYOUT_CHART_HEIGHT 50 /* what the editor gives a new chart */
#define LAYOUT_LAST SIZE_MAX /* as a position among children, which count from 0 */

/* A checked copy to edit; an empty grid if `saved' is absent or {}.  Otherwise NULL and `*error'.
 */
struct json *layout_open(struct arena *, const struct json *saved, const char **error);

/* layout_complete() of an edited layout. */
const struct json *layout_close(
    const struct json *layout, struct json *chart_ids, const char **error);

/* A new component, which is yet to be placed.  `meta' may be NULL, and goes over the defaults. */
struct str layout_new(struct json *layout, const char *type, const struct json *meta);

/* The same for a chart.  Its ID is CHART-<chart_id>, unless that is taken. */
struct str layout_new_chart(
    struct json *layout, int64_t chart_id, struct str name, int width, int height);

/* Put a new component last in `parent', as it is.  Returns `id'. */
struct str layout_append(struct json *layout, struct str parent, struct str id);

/*
 * Put a new component in `parent', or move one there.  On a grid or tab, a chart, text or column
 * gets a row of its own.  What would not fit is refused.  Rows and columns left empty go.
 */
const char *layout_put(struct json *layout, struct str id, struct str parent, size_t position);

struct layout_move {
	struct str id, parent;
	size_t position; /* that it has afterwards */
	struct str beside; /* in place of those two: to the right of this component */
	int width; /* or 0 for the one that it has */
};

/* layout_put(), with more choices. */
const char *layout_move(struct json *layout, const struct layout_move *);

/* Give each of these charts that has no place the one that the page would: last on the first tab.
 */
void layout_adopt(struct json *layout, const struct json *chart_ids);

/* Merge into a component's `meta'.  A new width must fit; in a column, it is the column's too. */
const char *layout_set_meta(struct json *layout, struct str id, const struct json *meta);

/* With what it holds, and each row or column that it leaves empty.  `removed' gains the IDs. */
void layout_remove(struct json *layout, struct str id, struct json *removed);

/* layout_remove() of each of the chart's components. */
void layout_remove_chart(struct json *layout, int64_t chart_id, struct json *removed);

/* The ID of the component that holds this one, or STR_NONE. */
struct str layout_parent(const struct json *layout, struct str id);

/*
 * Add a tab to the outermost group, and return its ID.  Without a group one is made, and this
 * first tab takes what the grid held.
 */
struct str layout_add_tab(struct json *layout, struct str name, size_t position);

/*
 * What it held goes last in the tab `heir', or with STR_NONE in its neighbour.  The last tab of a
 * group leaves its content where the group was.
 */
const char *layout_remove_tab(struct json *layout, struct str id, struct str heir);
