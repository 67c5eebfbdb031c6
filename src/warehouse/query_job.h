/* Get one query's result: from the cache, from an identical query, or by running it. */
#pragma once

#include "warehouse/backend.h"
#include "warehouse/singleflight.h"

#define QUERY_QUEUE_FULL query_error(ERROR_BUSY, "too many queries are waiting")

struct query_job {
	struct singleflight *singleflight;
	const struct warehouse_options *options;
	struct task *task;
	const struct dataset *dataset;
	const struct sql *sql;
	bool has_fallback; /* Superset is asked if it fails */
	struct backend *backend;
};

struct query_result query_job_run(const struct query_job *);
