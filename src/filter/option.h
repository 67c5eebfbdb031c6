/* One of a dropdown's values, as a dashboard keeps it and as a caller reads it. */
#pragma once

#include "filter/graph.h"

/* The two differ for times: milliseconds since 1970, and ISO 8601. */
struct filter_option {
	const struct json *stored, *shown;
};

/* False if a client could not pass the value on unchanged. */
bool option_from_cell(
    struct arena *, const struct cell *, const struct column *, struct filter_option *);

/* What a term or a search is compared with; STR_NONE for NULL. */
struct str option_text(const struct filter_option *);

/* A copy of a scalar, which outlives the scalar's own arena. */
const struct json *option_keep(struct arena *, const struct json *scalar);

/* A filter's whole selection, as a caller reads it. */
const struct json *option_show_all(
    struct arena *, const struct filter_node *, const struct json *value);
