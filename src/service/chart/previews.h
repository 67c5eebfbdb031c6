/* Sketches of a chart, from the first rows of its query. */
#pragma once

#include "service/chart/draft.h"

#define PREVIEW_NO_PLOT "This type of chart has no Vega-Lite preview. Ask for table or ascii."

/* A legacy page draws its rows in order of __timestamp, whatever order its query has. */
struct cell_table preview_in_time_order(struct arena *, const struct cell_table *);

/* How many of a table's columns a text shows, and the length of the longest bar after them. */
struct text_layout {
	size_t columns, bar_characters;
};

/* For lines of at most so many characters, if the first column fits in that. */
struct text_layout preview_layout(struct arena *, const struct cell_table *, size_t characters);
struct str preview_text(struct arena *, const struct cell_table *, struct text_layout);

/* NULL if Vega-Lite has no mark for the type. */
struct json *preview_vega_lite(
    struct arena *, const struct cell_table *, struct str viz_type, const struct json *query);

void preview_put_accessibility(struct json *result, const char *alt_text);

/* A `check_members' for the tools that link to unsaved state. */
const char *preview_check_storing(struct arena *, const struct json *request);

/* The previews that the request asks for, by format. */
struct json *chart_previews(struct chart_draft *, const char *url);
