/*
 * One database, with its driver's handle and its queue.  A host that does not answer costs each
 * attempt seconds.  So if Superset can run the query instead, calls skip the host, and a
 * background task probes it until it answers or is no longer wanted.
 */
#pragma once

#include "engine/engine.h"
#include "loop/fair_queue.h"

struct backend {
	TAILQ_ENTRY(backend) entry;
	struct str key;
	size_t users;
	struct arena *arena; /* owns the backend, and the handle */
	uint64_t number; /* never reused */
	const struct engine *engine;
	void *handle;
	struct fair_queue queue;

	/* While the host does not answer. */
	struct task *probe;
	char outage[256];
	int64_t last_wanted;
	bool is_closed;
};

/* Run a statement, for a task that has a slot in the queue. */
struct query_result backend_run(
    struct backend *, struct task *, const struct sql *, struct str schema, bool has_fallback);

/* Free an unused backend, at once or as soon as its probe has unwound. */
void backend_close(struct backend *);
