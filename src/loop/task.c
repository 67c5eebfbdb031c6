#include <stdlib.h>

#include "base/log.h"
#include "loop/fiber.h"
#include "loop/task.h"

/* Only the pages that a task touches take memory. */
#define STACK_SIZE ((size_t)256 * 1024)

struct task {
	LIST_ENTRY(task) entry;
	struct reactor *reactor;
	struct arena *arena;
	struct fiber *fiber;
	struct event *resume; /* activated to go on now, or added as a timer */
	void (*run)(struct task *, void *);
	void *arg;
	void (*release)(void *); /* called before each wait */
	void *release_arg;
	const char *call_id;
	int64_t deadline;
	bool parked, woken, cancelled, expired;
};

static void
task_main(void *arg)
{
	struct task *task = arg;

	task->run(task, task->arg);
}

static void
task_free(struct task *task)
{
	struct reactor *reactor = task->reactor;

	arena_free(task->arena);
	LIST_REMOVE(task, entry);
	event_free(task->resume);
	if (reactor->spare_count < nitems(reactor->spare_fibers))
		reactor->spare_fibers[reactor->spare_count++] = task->fiber;
	else
		fiber_free(task->fiber);
	free(task);
}

static void
on_resume(evutil_socket_t fd UNUSED, short what UNUSED, void *arg)
{
	struct task *task = arg;
	bool has_ended;

	task->parked = false;
	log_set_call(task->call_id);
	has_ended = fiber_resume(task->fiber);
	log_set_call(NULL);
	if (has_ended)
		task_free(task);
}

struct task *
task_spawn(struct reactor *reactor, void (*run)(struct task *, void *), void *arg)
{
	struct task *task = xcalloc(1, sizeof(*task));

	task->reactor = reactor;
	task->arena = arena_new();
	task->run = run;
	task->arg = arg;
	task->deadline = CLOCK_NEVER;
	task->cancelled = reactor->cancelling;
	task->fiber = reactor->spare_count > 0 ? reactor->spare_fibers[--reactor->spare_count] :
						 fiber_new(STACK_SIZE);
	fiber_assign(task->fiber, task_main, task);
	task->resume = must(evtimer_new(reactor->base, on_resume, task));
	event_active(task->resume, EV_TIMEOUT, 0);
	LIST_INSERT_HEAD(&reactor->tasks, task, entry);
	return task;
}

static void
set_true(void *flag)
{
	*(bool *)flag = true;
}

void
task_run(struct reactor *reactor, void (*run)(struct task *, void *), void *arg)
{
	bool ended = false;

	arena_defer(task_spawn(reactor, run, arg)->arena, set_true, &ended);
	while (!ended)
		event_base_loop(reactor->base, EVLOOP_ONCE);
}

struct arena *
task_arena(const struct task *task)
{
	return task->arena;
}

struct reactor *
task_reactor(const struct task *task)
{
	return task->reactor;
}

void
task_set_call_id(struct task *task, const char *id)
{
	task->call_id = id;
}

void
task_set_deadline(struct task *task, int64_t deadline)
{
	task->deadline = deadline;
	task->expired = false;
}

int64_t
task_deadline(const struct task *task)
{
	return task->deadline;
}

void
task_cancel(struct task *task)
{
	task->cancelled = true;
	if (task->parked)
		event_active(task->resume, EV_TIMEOUT, 0);
}

bool
task_is_cancelled(const struct task *task)
{
	return task->cancelled;
}

bool
task_is_interrupted(const struct task *task)
{
	return task->cancelled || task->expired || clock_ms() >= task->deadline;
}

void
task_cancel_all(struct reactor *reactor)
{
	struct task *task;

	reactor->cancelling = true;
	LIST_FOREACH (task, &reactor->tasks, entry)
		task_cancel(task);

	/* Single passes, as a busy loop never empties.  The second flushes the tasks' output. */
	for (int pass = 0; pass < 2 || !LIST_EMPTY(&reactor->tasks); pass++)
		event_base_loop(reactor->base, EVLOOP_ONCE | EVLOOP_NONBLOCK);
	reactor->cancelling = false;
}

void
task_release_on_wait(struct task *task, void (*release)(void *), void *arg)
{
	if (task->release != NULL)
		task->release(task->release_arg);
	task->release = release;
	task->release_arg = arg;
}

enum task_wait
task_park(struct task *task, int64_t until)
{
	int64_t limit = until < task->deadline ? until : task->deadline;

	if (task->release != NULL)
		task->release(task->release_arg);
	if (task_is_interrupted(task))
		return TASK_INTERRUPTED;
	if (limit != CLOCK_NEVER) {
		int64_t left = limit - clock_ms();

		event_base_update_cache_time(task->reactor->base);
		evtimer_add(task->resume, TIMEOUT(left > 0 ? left : 0));
	}
	task->woken = false;
	task->parked = true;
	fiber_pause(task->fiber);
	evtimer_del(task->resume);

	if (task->woken)
		return TASK_READY;

	/* The loop's coarser clock may fire a moment before ours reads the deadline. */
	task->expired = !task->cancelled && limit == task->deadline;
	return task_is_interrupted(task) ? TASK_INTERRUPTED : TASK_TIMED_OUT;
}

bool
task_wake(struct task *task)
{
	if (!task->parked)
		return false;
	task->woken = true;
	event_active(task->resume, EV_TIMEOUT, 0);
	return true;
}

static void
on_fd_ready(evutil_socket_t fd UNUSED, short what UNUSED, void *task)
{
	task_wake(task);
}

enum task_wait
task_wait_fd(struct task *task, int fd, short events, int64_t until)
{
	struct event *ready = must(event_new(task->reactor->base, fd, events, on_fd_ready, task));
	enum task_wait outcome;

	event_add(ready, NULL);
	outcome = task_park(task, until);
	event_free(ready);
	return outcome;
}

bool
task_sleep(struct task *task, int64_t ms)
{
	int64_t until = clock_ms() + ms;
	enum task_wait outcome;

	do
		outcome = task_park(task, until);
	while (outcome == TASK_READY);
	return outcome == TASK_TIMED_OUT;
}
