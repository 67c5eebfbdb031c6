/*
 * A task is a coroutine on the reactor's thread, with an arena and a deadline.
 * Its code reads top to bottom, and other tasks run only while it waits, or at a
 * yield_point() (base/yield.h).
 *
 * A task that is cancelled, or past its deadline, is "interrupted": the wait it
 * is in fails, so does every later one, and it unwinds by its ordinary error
 * path.  It is never torn down from outside.
 */
#pragma once

#include "base/arena.h"
#include "base/clock.h"
#include "loop/reactor.h"

struct task;

enum task_wait {
	TASK_READY,
	TASK_TIMED_OUT, /* this wait's own `until' came */
	TASK_INTERRUPTED,
};

/*
 * `run' starts from the event loop, never from inside this call, and it starts
 * even if the task is cancelled first.  The task and its arena are freed when
 * it returns, so whoever keeps the pointer drops it then: see arena_defer().
 */
struct task *task_spawn(struct reactor *, void (*run)(struct task *, void *), void *arg);

/* Spawn a task and serve events until it has ended.  For commands and tests. */
void task_run(struct reactor *, void (*run)(struct task *, void *), void *arg);

/*
 * Call `run' for each index below `count', in order, in up to `width' child tasks, and wait until
 * all have returned.  The children share the parent's arena, and so its memory budget.  They are
 * interrupted at `deadline', and whenever the parent is; `run' is still called for what is left.
 */
void task_run_each(struct task *parent, size_t count, size_t width, int64_t deadline,
    void (*run)(struct task *child, size_t index, void *), void *arg);

/*
 * Run a task that nothing cancels, and wait for it even if the parent is interrupted.  It is for
 * undoing what the parent has begun elsewhere, and holds up a shutdown until `deadline'.
 */
void task_run_shielded(
    struct task *parent, int64_t deadline, void (*run)(struct task *, void *), void *arg);

struct arena *task_arena(const struct task *);
struct reactor *task_reactor(const struct task *);

/* Call before the task starts.  Its log lines then carry this ID, which is borrowed. */
void task_set_call_id(struct task *, const char *id);

/* A reading of clock_ms(); at first CLOCK_NEVER.  Applies from the next wait on. */
void task_set_deadline(struct task *, int64_t deadline);
int64_t task_deadline(const struct task *);

void task_cancel(struct task *);
bool task_is_cancelled(const struct task *);
bool task_is_interrupted(const struct task *);

/*
 * Each wait asks this first.  A task whose arena has outgrown what the memory budget allows is
 * then refused, which interrupts it.
 */
bool task_may_wait(struct task *);
bool task_is_refused(const struct task *);

/* While this is on, waits do not ask the budget, lest a refusal lose an answer or a connection. */
bool task_defer_refusal(struct task *, bool on); /* returns the former setting */

/* Set memory aside for work to come, until the arena is cleared.  NULL unless task_may_wait(). */
struct arena *task_reserve(struct task *, size_t bytes);

/* Cancel every task, also those spawned meanwhile, and serve events until all have ended. */
void task_cancel_all(struct reactor *);

/*
 * Have `release' called before each wait, to give up what must not be held while waiting.  A task
 * has one such function: the one that this replaces is called a last time.  It must not wait.
 */
void task_release_on_wait(struct task *, void (*release)(void *), void *arg);

/*
 * Wait for task_wake(), at most until the clock reads `until'.  A wake that
 * comes together with an interruption wins, so nothing handed over is lost.
 */
enum task_wait task_park(struct task *, int64_t until);

/* The task goes on from the event loop.  False, and no effect, unless it is parked. */
bool task_wake(struct task *);

/* `events' is EV_READ, EV_WRITE or both. */
enum task_wait task_wait_fd(struct task *, int fd, short events, int64_t until);

/* False if interrupted. */
bool task_sleep(struct task *, int64_t ms);
