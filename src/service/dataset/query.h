/* A question that a caller puts to a dataset, from a request like query_dataset's to its rows. */
#pragma once

#include "service/dataset/conditions.h"

#define DATASET_QUERY_ROWS_MAX 50000

struct dataset_answer {
	const struct dataset *dataset;
	struct predicates filters;
	struct cell_table table; /* one page */
	size_t offset; /* of its first row */
	bool may_have_more;
	struct json *warnings;
	bool is_compared;
	struct time_range earlier;
};

/* In Superset, the rows of any query come from the charts' API. */
bool dataset_query_is_allowed(const struct call *);

/* The request must be valid.  Returns an error, or else fills the answer.  Closes the snapshot. */
struct reply dataset_query_run(struct call *, const struct json *request, struct dataset_answer *);
