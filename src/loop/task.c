/*
 * A round is the time between two polls for I/O.  A task that can go on does so at once while the
 * round is young.  Otherwise it joins the ready list, as does one that yields.  That list is served
 * a little in each round, those that have yielded least first, so short work passes long work.
 */
#include <stdlib.h>

#include "base/budget.h"
#include "base/log.h"
#include "base/yield.h"
#include "loop/fiber.h"
#include "loop/task.h"

/* Only the pages that a task touches take memory. */
#define STACK_SIZE ((size_t)256 * 1024)

/* A task yields after this long, and a round this old starts no more tasks. */
#define TURN_US 1000

/* One round in so many goes to the task that has yielded most, so that it ends and frees memory. */
#define ROUNDS_PER_LONGEST 3

struct task {
	LIST_ENTRY(task) entry, sibling_entry;
	TAILQ_ENTRY(task) ready_entry;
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
	struct yielder yielder;
	int64_t turn_ends_us;
	unsigned yields; /* since it last waited */
	bool is_ready, parked, woken, cancelled, expired, defers_refusal;
	bool borrows_arena, is_shielded;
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

	if (!task->borrows_arena)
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
make_ready(struct task *task)
{
	struct reactor *reactor = task->reactor;

	if (TAILQ_EMPTY(&reactor->ready))
		evtimer_add(reactor->next_round, TIMEOUT(0));
	TAILQ_INSERT_TAIL(&reactor->ready, task, ready_entry);
	task->is_ready = true;
}

static void
yield_if_due(void *arg)
{
	struct task *task = arg;

	if (clock_us() < task->turn_ends_us)
		return;
	task->yields++;
	make_ready(task);
	fiber_pause(task->fiber);
}

static void
take_turn(struct task *task, int64_t now_us)
{
	bool has_ended;

	task->parked = false;
	task->turn_ends_us = now_us + TURN_US;
	log_set_call(task->call_id);
	yield_switch(&task->yielder);
	has_ended = fiber_resume(task->fiber);
	yield_switch(NULL);
	log_set_call(NULL);
	if (has_ended)
		task_free(task);
}

/* Of equals, the one that has been ready longest. */
static struct task *
take_ready(struct reactor *reactor, bool wants_longest)
{
	struct task *best = TAILQ_FIRST(&reactor->ready), *task;

	TAILQ_FOREACH (task, &reactor->ready, ready_entry) {
		/* NOLINTNEXTLINE(clang-analyzer-unix.Malloc): it cannot follow TAILQ_REMOVE() */
		if (!wants_longest && best->yields == 0)
			break;
		if (wants_longest ? task->yields > best->yields : task->yields < best->yields)
			best = task;
	}
	TAILQ_REMOVE(&reactor->ready, best, ready_entry);
	best->is_ready = false;
	return best;
}

static void
on_next_round(evutil_socket_t fd UNUSED, short what UNUSED, void *arg)
{
	struct reactor *reactor = arg;
	bool wants_longest = ++reactor->rounds % ROUNDS_PER_LONGEST == 0;
	int64_t now_us = reactor->round_began_us = clock_us();

	while (!TAILQ_EMPTY(&reactor->ready) && now_us < reactor->round_began_us + TURN_US) {
		take_turn(take_ready(reactor, wants_longest), now_us);
		wants_longest = false;
		now_us = clock_us();
	}
	if (!TAILQ_EMPTY(&reactor->ready))
		evtimer_add(reactor->next_round, TIMEOUT(0));
}

static void
on_resume(evutil_socket_t fd UNUSED, short what UNUSED, void *arg)
{
	struct task *task = arg;
	struct reactor *reactor = task->reactor;
	int64_t now_us = clock_us();

	if (task->is_ready)
		return;
	if (reactor->round_began_us == 0)
		reactor->round_began_us = now_us;
	if (TAILQ_EMPTY(&reactor->ready) && now_us < reactor->round_began_us + TURN_US)
		take_turn(task, now_us);
	else
		make_ready(task);
}

static struct task *
spawn_in(
    struct arena *arena, struct reactor *reactor, void (*run)(struct task *, void *), void *arg)
{
	struct task *task = xcalloc(1, sizeof(*task));

	task->reactor = reactor;
	task->arena = arena;
	task->run = run;
	task->arg = arg;
	task->yielder = (struct yielder){ yield_if_due, task, false };
	task->deadline = CLOCK_NEVER;
	task->cancelled = reactor->cancelling;
	task->fiber = reactor->spare_count > 0 ? reactor->spare_fibers[--reactor->spare_count] :
						 fiber_new(STACK_SIZE);
	fiber_assign(task->fiber, task_main, task);
	if (reactor->next_round == NULL)
		reactor->next_round = must(evtimer_new(reactor->base, on_next_round, reactor));
	task->resume = must(evtimer_new(reactor->base, on_resume, task));
	event_active(task->resume, EV_TIMEOUT, 0);
	LIST_INSERT_HEAD(&reactor->tasks, task, entry);
	return task;
}

struct task *
task_spawn(struct reactor *reactor, void (*run)(struct task *, void *), void *arg)
{
	return spawn_in(arena_new(), reactor, run, arg);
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
	if (task->is_shielded)
		return;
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
task_is_refused(const struct task *task)
{
	const struct budget_claim *claim = arena_claim(task->arena);

	return claim != NULL && claim->is_refused;
}

bool
task_may_wait(struct task *task)
{
	struct budget_claim *claim = arena_claim(task->arena);

	return !task_is_interrupted(task) &&
	    (claim == NULL || task->defers_refusal || budget_allows_growth(claim));
}

bool
task_defer_refusal(struct task *task, bool on)
{
	bool before = task->defers_refusal;

	task->defers_refusal = on;
	return before;
}

struct arena *
task_reserve(struct task *task, size_t bytes)
{
	struct arena *reserved = arena_child(task->arena);

	arena_charge(reserved, bytes);
	if (task_may_wait(task))
		return reserved;
	arena_clear(reserved);
	return NULL;
}

bool
task_is_interrupted(const struct task *task)
{
	return task->cancelled || task->expired || task_is_refused(task) ||
	    clock_ms() >= task->deadline;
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

static void
suspend(struct task *task)
{
	task->yields = 0;
	task->woken = false;
	task->parked = true;
	fiber_pause(task->fiber);
	evtimer_del(task->resume);
}

enum task_wait
task_park(struct task *task, int64_t until)
{
	int64_t limit = until < task->deadline ? until : task->deadline;

	if (task->release != NULL)
		task->release(task->release_arg);
	if (!task_may_wait(task))
		return TASK_INTERRUPTED;
	if (limit != CLOCK_NEVER) {
		int64_t left = limit - clock_ms();

		event_base_update_cache_time(task->reactor->base);
		evtimer_add(task->resume, TIMEOUT(left > 0 ? left : 0));
	}
	suspend(task);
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

struct shielded_run {
	struct task *parent;
	void (*run)(struct task *, void *);
	void *arg;
	bool has_ended;
};

static void
run_shielded(struct task *task, void *arg)
{
	struct shielded_run *shielded = arg;

	shielded->run(task, shielded->arg);
	shielded->has_ended = true;
	task_wake(shielded->parent);
}

void
task_run_shielded(
    struct task *parent, int64_t deadline, void (*run)(struct task *, void *), void *arg)
{
	struct shielded_run shielded = { parent, run, arg, false };
	struct task *task = task_spawn(parent->reactor, run_shielded, &shielded);

	task->is_shielded = true;
	task->cancelled = false;
	task->call_id = parent->call_id;
	task->deadline = deadline;
	while (!shielded.has_ended)
		suspend(parent);
}

struct task_family {
	struct task *parent;
	LIST_HEAD(, task) children;
	size_t next, count;
	void (*run)(struct task *, size_t, void *);
	void *arg;
};

static void
run_child(struct task *child, void *arg)
{
	struct task_family *family = arg;

	while (family->next < family->count)
		family->run(child, family->next++, family->arg);
	LIST_REMOVE(child, sibling_entry);
	if (LIST_EMPTY(&family->children) || task_is_refused(child))
		task_wake(family->parent);
}

void
task_run_each(struct task *parent, size_t count, size_t width, int64_t deadline,
    void (*run)(struct task *, size_t, void *), void *arg)
{
	struct task_family family = { parent, .count = count, .run = run, .arg = arg };
	struct task *child;

	for (size_t i = 0; i < count && i < width; i++) {
		child = spawn_in(parent->arena, parent->reactor, run_child, &family);
		child->borrows_arena = true;
		child->call_id = parent->call_id;
		child->deadline = deadline < parent->deadline ? deadline : parent->deadline;
		child->yielder.allows_implicit = parent->yielder.allows_implicit;
		LIST_INSERT_HEAD(&family.children, child, sibling_entry);
	}
	while (!LIST_EMPTY(&family.children) && task_park(parent, CLOCK_NEVER) != TASK_INTERRUPTED)
		continue;
	LIST_FOREACH (child, &family.children, sibling_entry)
		task_cancel(child);

	/* They use the parent's memory, so even an interrupted parent waits until they unwind. */
	while (!LIST_EMPTY(&family.children))
		suspend(parent);
}
