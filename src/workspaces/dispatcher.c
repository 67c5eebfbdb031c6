#include <inttypes.h>
#include <stdlib.h>

#include "base/log.h"
#include "pg/listen.h"
#include "workspaces/dispatcher.h"

#define RETRY_MS 250

struct dispatcher_connection {
	struct dispatcher *dispatcher;
	int64_t number;
};

/* The first digits of a random UUID serve as its hash. */
static size_t
bucket_of(const char *id)
{
	return strtoul(id, NULL, 16) % DISPATCHER_BUCKETS;
}

void
watch_wake(struct ws_watch *watch)
{
	watch->is_notified = true;
	if (watch->is_waiting)
		task_wake(watch->task);
}

void
dispatcher_wake_all(struct dispatcher *dispatcher)
{
	struct ws_watch *watch;

	for (size_t i = 0; i < DISPATCHER_BUCKETS; i++)
		LIST_FOREACH (watch, &dispatcher->watches[i], entry)
			watch_wake(watch);
}

static void
on_ready(void *arg)
{
	const struct dispatcher_connection *connection = arg;

	connection->dispatcher->number = connection->number;
	dispatcher_wake_all(connection->dispatcher);
}

static void
on_notice(void *arg, struct str id)
{
	const struct dispatcher_connection *connection = arg;
	struct ws_watch *watch;

	LIST_FOREACH (watch, &connection->dispatcher->watches[bucket_of(id.ptr)], entry)
		if (str_is(id, watch->id))
			watch_wake(watch);
}

/* Each connection has a task, so that what it allocates goes with it. */
static void
listen_task(struct task *task, void *dispatcher)
{
	struct dispatcher_connection connection = { dispatcher,
		(int64_t)arc4random() << 30 | arc4random() | 1 };
	const char *statements[] = { "LISTEN " DISPATCHER_CHANNEL,
		arena_printf(
		    task_arena(task), "SELECT pg_advisory_lock(%" PRId64 ")", connection.number),
		NULL };
	const char *error = pg_listen(task,
	    &(struct pg_listener){
		connection.dispatcher->login, statements, on_ready, on_notice, &connection });

	if (connection.dispatcher->number != 0) {
		connection.dispatcher->number = 0;
		dispatcher_wake_all(dispatcher);
		if (!task_is_cancelled(task))
			log_warning("lost the database's notifications: %s", error);
	}
	if (task_sleep(task, RETRY_MS))
		task_spawn(task_reactor(task), listen_task, dispatcher);
}

void
dispatcher_start(
    struct dispatcher *dispatcher, struct reactor *reactor, const struct pg_login *login)
{
	dispatcher->login = login;
	task_spawn(reactor, listen_task, dispatcher);
}

static void
end_watch(void *watch)
{
	LIST_REMOVE((struct ws_watch *)watch, entry);
}

struct ws_watch *
dispatcher_watch(struct dispatcher *dispatcher, struct task *task, const char *id)
{
	struct ws_watch *watch = ARENA_NEW(task_arena(task), struct ws_watch);

	watch->id = id;
	watch->task = task;
	LIST_INSERT_HEAD(&dispatcher->watches[bucket_of(id)], watch, entry);
	arena_defer(task_arena(task), end_watch, watch);
	return watch;
}

bool
watch_wait(struct ws_watch *watch, int64_t until)
{
	watch->is_waiting = true;
	if (!watch->is_notified)
		task_park(watch->task, until);
	watch->is_notified = watch->is_waiting = false;
	return !task_is_interrupted(watch->task);
}
