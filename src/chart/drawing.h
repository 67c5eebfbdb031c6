/* What a drawing of a chart's rows needs to know of its settings. */
#pragma once

#include "query/cell_table.h"
#include "superset/model/dataset.h"

struct drawing {
	struct str viz_type;
	const struct json *form, *query;
	const struct cell_table *table; /* of that query */
	const struct dataset *dataset;
	bool aggregates_trend; /* the release's page applies a big number's `aggregation' */
};

/*
 * Put `kind', `columns' and the rest that docs/app.md lists.  The kind is "other" whenever
 * Superset's page would show anything but these rows as they are.
 */
void drawing_describe(struct json *out, const struct drawing *);
