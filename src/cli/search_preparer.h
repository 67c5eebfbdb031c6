/* On a large site, reads the words and the views for the tool `search' before a call needs them. */
#pragma once

#include "cli/runtime.h"

/* Initialize with the runtime, and all else zero. */
struct search_preparer {
	struct runtime *runtime;
	struct event *timer;
	struct task *task; /* while it reads */
};

/* Start anew for the runtime's present service, and repeat while the site is large. */
void search_preparer_follow(struct search_preparer *);

/* The struct must outlast the task that this cancels. */
void search_preparer_stop(struct search_preparer *);
