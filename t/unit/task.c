#include <unistd.h>

#include "base/yield.h"
#include "loop/task.h"
#include "loop/wait_list.h"
#include "support.h"

#define AN_HOUR_MS 3600000

static struct reactor *reactor;

static void
start(void)
{
	reactor = reactor_new(REACTOR_SOCKETS);
}

static void
stop(void)
{
	task_cancel_all(reactor);
	reactor_free(reactor);
}

TestSuite(task, .init = start, .fini = stop, .timeout = 60);

/* A task that waits twice, and records how that went. */
struct waiter {
	struct task *task;
	int fd; /* to read; 0 to park instead */
	bool started, ended, freed;
	enum task_wait first, second;
};

static void
wait_twice(struct task *task, void *arg)
{
	struct waiter *w = arg;

	w->started = true;
	w->first = w->fd != 0 ? task_wait_fd(task, w->fd, EV_READ, CLOCK_NEVER) :
				task_park(task, CLOCK_NEVER);
	w->second = task_park(task, clock_ms());
	w->ended = true;
}

static void
mark_freed(void *waiter)
{
	((struct waiter *)waiter)->freed = true;
}

static void
spawn_waiter(struct waiter *w)
{
	w->task = task_spawn(reactor, wait_twice, w);
	arena_defer(task_arena(w->task), mark_freed, w);
}

static void
serve_until(const bool *flag)
{
	while (!*flag)
		event_base_loop(reactor->base, EVLOOP_NONBLOCK);
}

Test(task, it_starts_and_wakes_from_the_loop_and_its_arena_ends_with_it)
{
	struct waiter w = { 0 };

	spawn_waiter(&w);
	cr_expect_not(w.started);
	cr_expect_not(task_wake(w.task));
	serve_until(&w.started);
	cr_expect(task_wake(w.task) && task_wake(w.task));
	cr_expect_not(w.ended);
	serve_until(&w.freed);
	cr_expect(w.ended && w.first == TASK_READY && w.second == TASK_TIMED_OUT);
}

Test(task, cancelling_fails_the_current_wait_and_every_later_one)
{
	struct waiter w = { 0 };

	spawn_waiter(&w);
	serve_until(&w.started);
	task_cancel(w.task);
	cr_expect(task_is_cancelled(w.task) && task_is_interrupted(w.task) && !w.ended);
	serve_until(&w.freed);
	cr_expect(w.first == TASK_INTERRUPTED && w.second == TASK_INTERRUPTED);
}

Test(task, one_cancelled_before_it_starts_still_runs)
{
	struct waiter w = { 0 };

	spawn_waiter(&w);
	task_cancel(w.task);
	serve_until(&w.freed);
	cr_expect(w.ended && w.first == TASK_INTERRUPTED);
}

Test(task, a_wake_wins_over_a_cancellation_that_comes_with_it)
{
	struct waiter w = { 0 };

	spawn_waiter(&w);
	serve_until(&w.started);
	task_cancel(w.task);
	cr_expect(task_wake(w.task));
	serve_until(&w.freed);
	cr_expect(w.first == TASK_READY && w.second == TASK_INTERRUPTED);
}

static void
outlive_the_deadline(struct task *task, void *arg UNUSED)
{
	cr_expect_eq(task_deadline(task), CLOCK_NEVER);
	task_set_deadline(task, clock_ms() + 5);
	cr_expect_not(task_sleep(task, AN_HOUR_MS));
	cr_expect(task_is_interrupted(task) && !task_is_cancelled(task));
	cr_expect_eq(task_park(task, CLOCK_NEVER), TASK_INTERRUPTED);

	task_set_deadline(task, clock_ms() + AN_HOUR_MS);
	cr_expect_eq(task_park(task, clock_ms() + 1), TASK_TIMED_OUT);
	cr_expect_not(task_is_interrupted(task));
}

Test(task, a_deadline_interrupts_until_a_later_one_is_set)
{
	task_run(reactor, outlive_the_deadline, NULL);
}

static void
wake_other(struct task *task UNUSED, void *other)
{
	cr_expect(task_wake(other));
}

static void
sleep_through_a_wake(struct task *task, void *arg UNUSED)
{
	int64_t before = clock_ms();

	task_spawn(reactor, wake_other, task);
	cr_expect(task_sleep(task, 50));

	/* The loop's clock may be a tick of the kernel's behind. */
	cr_expect_geq(clock_ms() - before, 50 - 10);
}

Test(task, a_sleep_lets_others_run_and_is_not_ended_by_a_wake)
{
	task_run(reactor, sleep_through_a_wake, NULL);
}

static void
write_a_byte(struct task *task, void *pipe_ends)
{
	int fd = ((int *)pipe_ends)[1];

	cr_expect_eq(task_wait_fd(task, fd, EV_WRITE, CLOCK_NEVER), TASK_READY);
	cr_expect_eq(write(fd, "x", 1), 1);
}

static void
read_a_byte(struct task *task, void *pipe_ends)
{
	int fd = ((int *)pipe_ends)[0];
	char byte;

	cr_expect_eq(task_wait_fd(task, fd, EV_READ, clock_ms() + 2), TASK_TIMED_OUT);
	task_spawn(reactor, write_a_byte, pipe_ends);
	cr_expect_eq(task_wait_fd(task, fd, EV_READ, CLOCK_NEVER), TASK_READY);
	cr_expect_eq(read(fd, &byte, 1), 1);
}

Test(task, a_wait_for_a_descriptor_ends_when_it_is_ready_or_times_out)
{
	int ends[2];

	cr_assert_eq(pipe(ends), 0);
	task_run(reactor, read_a_byte, ends);
}

Test(task, cancelling_all_unwinds_each_and_their_stacks_serve_again)
{
	int ends[2];

	cr_assert_eq(pipe(ends), 0);
	for (int round = 0; round < 2; round++) {
		struct waiter waiters[REACTOR_SPARE_FIBERS * 2] = { 0 };

		for (size_t i = 0; i < nitems(waiters); i++) {
			waiters[i].fd = i % 2 == 0 ? ends[0] : 0;
			spawn_waiter(&waiters[i]);
		}
		serve_until(&waiters[nitems(waiters) - 1].started);
		task_cancel_all(reactor);
		for (size_t i = 0; i < nitems(waiters); i++)
			cr_assert(waiters[i].freed && waiters[i].first == TASK_INTERRUPTED,
			    "task %zu", i);
		cr_expect_eq(reactor->spare_count, REACTOR_SPARE_FIBERS);
	}
}

static void
sleep_on(struct task *task, void *arg UNUSED)
{
	task_park(task, CLOCK_NEVER);
}

static void
on_arrival(evutil_socket_t fd UNUSED, short what UNUSED, void *arg UNUSED)
{
	task_spawn(reactor, sleep_on, NULL);
}

Test(task, cancelling_all_ends_though_new_tasks_keep_coming)
{
	struct event *arrivals;
	int ends[2];

	cr_assert_eq(pipe(ends), 0);
	arrivals = event_new(reactor->base, ends[1], EV_WRITE | EV_PERSIST, on_arrival, NULL);
	event_add(arrivals, NULL);
	task_spawn(reactor, sleep_on, NULL);
	task_cancel_all(reactor);
	cr_expect(LIST_EMPTY(&reactor->tasks));
	event_free(arrivals);
	close(ends[0]);
	close(ends[1]);
}

static void
count_release(void *count)
{
	++*(int *)count;
}

static void
wait_while_holding(struct task *task, void *arg UNUSED)
{
	int first = 0, second = 0;

	task_release_on_wait(task, count_release, &first);
	cr_expect_eq(first, 0);
	task_sleep(task, 0);
	cr_expect_eq(first, 1);
	task_release_on_wait(task, count_release, &second);
	cr_expect_eq(first, 2);
	task_park(task, clock_ms());
	cr_expect_eq(first, 2);
	cr_expect_eq(second, 1);
}

Test(task, what_is_held_is_released_before_a_wait_and_when_replaced)
{
	task_run(reactor, wait_while_holding, NULL);
}

/* Long tasks that compute until a short one, which needs a poll, has ended. */
struct crowd {
	int ends[2];
	int started, releases;
	bool is_served;
};

static void
compute(struct task *task, void *arg)
{
	struct crowd *crowd = arg;

	task_release_on_wait(task, count_release, &crowd->releases);
	if (++crowd->started == 20)
		cr_assert_eq(write(crowd->ends[1], "x", 1), 1);
	while (!crowd->is_served)
		yield_point();
}

static void
await_byte(struct task *task, void *arg)
{
	struct crowd *crowd = arg;

	cr_expect_eq(task_wait_fd(task, crowd->ends[0], EV_READ, CLOCK_NEVER), TASK_READY);
	crowd->is_served = true;
}

Test(task, long_work_lets_the_loop_poll_and_keeps_what_it_holds)
{
	struct crowd crowd = { 0 };

	cr_assert_eq(pipe(crowd.ends), 0);
	for (int i = 0; i < 20; i++)
		task_spawn(reactor, compute, &crowd);
	task_run(reactor, await_byte, &crowd);
	task_cancel_all(reactor);
	cr_expect_eq(crowd.started, 20);
	cr_expect_eq(crowd.releases, 0);
	close(crowd.ends[0]);
	close(crowd.ends[1]);
}

/* It takes more than a turn, and never yields. */
static void
hold_thread(struct task *task UNUSED, void *count)
{
	for (int64_t until = clock_us() + 2000; clock_us() < until;)
		continue;
	++*(int *)count;
}

Test(task, the_loop_polls_between_tasks_that_are_ready_together)
{
	int ended = 0;

	for (int i = 0; i < 5; i++)
		task_spawn(reactor, hold_thread, &ended);
	for (int round = 1; round <= 5; round++) {
		event_base_loop(reactor->base, EVLOOP_ONCE);
		cr_expect_eq(ended, round);
	}
}

struct listed {
	struct wait_list *list;
	enum task_wait outcome;
	bool started, ended;
};

static void
wait_on_list(struct task *task, void *arg)
{
	struct listed *l = arg;

	l->started = true;
	l->outcome = wait_list_park(l->list, task, CLOCK_NEVER);
	l->ended = true;
}

Test(task, a_wait_list_wakes_those_still_on_it_and_may_then_be_freed)
{
	struct arena *arena = arena_new();
	struct wait_list *list = ARENA_NEW(arena, struct wait_list);
	struct listed l[] = { { .list = list }, { .list = list }, { .list = list } };
	struct task *tasks[nitems(l)];

	for (size_t i = 0; i < nitems(l); i++) {
		tasks[i] = task_spawn(reactor, wait_on_list, &l[i]);
		serve_until(&l[i].started);
	}
	task_cancel(tasks[1]);
	serve_until(&l[1].ended);
	cr_assert(l[1].outcome == TASK_INTERRUPTED && !l[0].ended && !l[2].ended);
	wait_list_wake(list);
	cr_assert(TAILQ_EMPTY(list));
	arena_free(arena);
	serve_until(&l[2].ended);
	cr_assert(l[0].ended && l[0].outcome == TASK_READY && l[2].outcome == TASK_READY);
}

/* Five items, of which the first waits for ever and the rest sleep a moment. */
struct errands {
	int64_t budget_ms;
	size_t running, most_running, finished, failed;
	bool others_done, ended;
};

static void
run_errand(struct task *child, size_t index, void *arg)
{
	struct errands *e = arg;

	if (++e->running > e->most_running)
		e->most_running = e->running;
	if (task_sleep(child, index == 0 ? AN_HOUR_MS : 1))
		e->others_done = ++e->finished == 4;
	else
		e->failed++;
	e->running--;
}

static void
run_errands(struct task *task, void *arg)
{
	struct errands *e = arg;

	task_run_each(task, 5, 2, clock_ms() + e->budget_ms, run_errand, e);
	e->ended = e->running == 0;
}

Test(task, children_pass_a_slow_sibling_and_are_cancelled_with_their_parent)
{
	struct errands e = { .budget_ms = AN_HOUR_MS };
	struct task *parent = task_spawn(reactor, run_errands, &e);

	serve_until(&e.others_done);
	cr_assert(e.most_running == 2 && e.running == 1 && !e.ended);
	task_cancel(parent);
	serve_until(&e.ended);
	cr_assert(e.ended && e.finished == 4 && e.failed == 1);
}

Test(task, past_their_deadline_children_still_visit_every_item)
{
	struct errands e = { .budget_ms = 0 };

	task_run(reactor, run_errands, &e);
	cr_assert(e.ended && e.failed == 5);
}
