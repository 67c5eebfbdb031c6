/* Keeps an event stream open to the server, and starts a job for each command that it brings. */
#pragma once

#include "workspaces/device/job.h"

struct stream_client {
	struct device *device;
	struct event *timer;
	struct task *newest; /* reads the latest stream; NULL once that has ended */
	int64_t pause_ms;
	bool is_connected, has_warned;
	bool is_refused; /* the server does not know the key, so the reactor was stopped */
};

void stream_client_start(struct stream_client *, struct device *);

/* Start no more jobs.  Those under way begin no further item, and the last stops the reactor. */
void stream_client_drain(struct stream_client *);

/* Cancel all tasks, and wait for them to end. */
void stream_client_stop(struct stream_client *);
