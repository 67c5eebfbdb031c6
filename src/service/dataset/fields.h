/* What a dataset's query selects, tests and sorts by. */
#pragma once

#include "chart/form.h"
#include "superset/access/access.h"
#include "superset/model/part_names.h"

struct dataset_fields {
	struct form form; /* which holds the first error */
	const struct json *request;
	struct json *columns, *metrics, *order; /* as a query object has them */
	struct json *tests; /* {col, op, val} on the labels of metrics */
	struct str grain;
	bool is_compared;
};

/* Add the request's names, with those inside texts like "SUM(revenue)". */
void dataset_fields_add_names(struct arena *, struct part_names *, const struct json *request);

/* The order is total, since it ends with every column. */
struct dataset_fields dataset_fields_read(
    struct arena *, const struct grant *, const struct json *request);

/* The labels of the columns, and then of the metrics. */
const struct json *dataset_fields_labels(const struct dataset_fields *);
