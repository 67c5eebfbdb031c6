/* A connection of its own, on which a task hears a server's notifications. */
#pragma once

#include "pg/connect.h"

struct pg_listener {
	const struct pg_login *login;
	const char *const
	    *statements; /* LISTEN, and whatever else the session needs; ended by NULL */

	void (*on_ready)(void *arg); /* once the statements have run */
	void (*on_notice)(void *arg, struct str payload);
	void *arg;
};

/* Returns when the connection fails or the task is interrupted: the cause, in the task's arena. */
const char *pg_listen(struct task *, const struct pg_listener *);
