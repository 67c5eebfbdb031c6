/*
 * Wakes tasks when a device or a command has changed, whichever copy of the server changed it.
 *
 * Its one connection listens, and holds an advisory lock under a number of its own.  A device is
 * marked with the number of the copy that it is connected to.  So when that copy dies, PostgreSQL
 * drops the lock, and all the others see the device go offline.
 */
#pragma once

#include "loop/task.h"
#include "pg/login.h"

#define DISPATCHER_CHANNEL "facet_workspaces"
#define DISPATCHER_BUCKETS 1024

/* For a row `d' of devices.  A device reconnects every 20 seconds, so a lost one ages out. */
#define SQL_IS_ONLINE \
	" (d.line IS NOT NULL AND d.last_seen_at > now() - interval '30 seconds'" \
	" AND NOT pg_try_advisory_xact_lock_shared(d.served_by))"

struct ws_watch {
	LIST_ENTRY(ws_watch) entry;
	const char *id;
	struct task *task;
	bool is_notified, is_waiting;
};

struct dispatcher {
	const struct pg_login *login;
	int64_t number; /* 0 while it has no connection */
	LIST_HEAD(, ws_watch) watches[DISPATCHER_BUCKETS];
};

/* Takes a zeroed dispatcher.  It reconnects after each failure, until all tasks are cancelled. */
void dispatcher_start(struct dispatcher *, struct reactor *, const struct pg_login *);

/* It and the ID last as long as the task.  A change of connection notifies every watch. */
struct ws_watch *dispatcher_watch(struct dispatcher *, struct task *, const char *id);

void dispatcher_wake_all(struct dispatcher *);

/* Wait until notified since the last wait, or until `until'.  False if the task is interrupted. */
bool watch_wait(struct ws_watch *, int64_t until);
void watch_wake(struct ws_watch *);
