#include <malloc.h>

#include "base/budget.h"
#include "base/clock.h"
#include "base/util.h"
#include "loop/fiber.h"
#include "loop/trim.h"

#define CHECK_INTERVAL_MS 1000

/* After mimalloc's own 25 ms, most calls would fault in again what the last one freed. */
#define KEEP_FREED_MS 500

/* These are null in a program without mimalloc, which returns pages only while it is in use. */
#if __has_include(<mimalloc.h>)
#include <mimalloc.h>
#pragma weak mi_collect
#pragma weak mi_option_set
#else
extern void mi_collect(bool force) __attribute__((weak));
#endif

/*
 * Before release 2.1, mi_collect() passes over the free pages of a segment that is still in use.
 * Those go back only if that is done as they are freed, which is too slow for ordinary loads.
 */
static void
return_pages_at_once(bool on UNUSED)
{
#if defined(MI_MALLOC_VERSION) && MI_MALLOC_VERSION >= 200 && MI_MALLOC_VERSION < 210
	if (mi_option_set != NULL)
		mi_option_set(mi_option_decommit_delay, on ? 0 : KEEP_FREED_MS);
#endif
}

static void
give_back(struct reactor *reactor)
{
	while (reactor->spare_count > 0)
		fiber_free(reactor->spare_fibers[--reactor->spare_count]);
	if (mi_collect != NULL)
		mi_collect(true);
	else
		malloc_trim(0);
}

static void
check_soon(void *arg)
{
	struct reactor *reactor = arg;

	if (budget_level() == BUDGET_STRAINED)
		return_pages_at_once(true);
	if (!evtimer_pending(reactor->trim, NULL))
		evtimer_add(reactor->trim, TIMEOUT(CHECK_INTERVAL_MS));
}

/* Open streams may keep the total high for days, so a fall by half counts as an end too. */
static void
on_check(evutil_socket_t fd UNUSED, short what UNUSED, void *arg)
{
	struct reactor *reactor = arg;
	size_t load = budget_total();
	bool has_passed = budget_level() == BUDGET_LIGHT || load < reactor->recent_load / 2;

	if (has_passed)
		give_back(reactor);
	if (has_passed || load > reactor->recent_load)
		reactor->recent_load = load;
	if (budget_level() == BUDGET_LIGHT)
		return_pages_at_once(false);
	if (budget_level() != BUDGET_LIGHT)
		evtimer_add(reactor->trim, TIMEOUT(CHECK_INTERVAL_MS));
}

void
trim_start(struct reactor *reactor)
{
	reactor->trim = must(evtimer_new(reactor->base, on_check, reactor));
	return_pages_at_once(false);
	budget_watch(check_soon, reactor);
}

void
trim_stop(struct reactor *reactor)
{
	budget_watch(NULL, NULL);
	event_free(reactor->trim);
}
