/* One query on its way to a database: recalled, shared with an identical one, or run. */
#pragma once

#include "core/admission.h"
#include "warehouse/driver.h"
#include "warehouse/sharing.h"

#define ANSWER_QUEUE_FULL \
	((struct answer){ .status = ANSWER_BUSY, .cause = "too many queries are waiting" })

/* Where the queries of one link wait and run. */
struct door {
	uint64_t number; /* no other link has had it */
	void *handle;
	struct admission admission;
};

struct errand {
	struct sharing *sharing;
	const struct warehouse_options *options;
	struct task *task;
	const struct driver *driver;
	const struct dataset *place;
	const struct sql *sql;
	struct door *door;
};

struct answer errand_run(const struct errand *);
