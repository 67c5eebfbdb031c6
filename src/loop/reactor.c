#include <signal.h>
#include <stdlib.h>
#include <sys/param.h>

#include <event2/dns.h>

#include "base/clock.h"
#include "base/log.h"
#include "base/log_output.h"
#include "base/metrics.h"
#include "loop/fiber.h"
#include "loop/reactor.h"
#include "loop/trim.h"

#define LONG_HOLD_US 20000
#define SHORT_ROUNDS_US 1000

static struct metric_family longest_hold = { "facetd_reactor_longest_hold_seconds",
	"The longest time between two polls for I/O.", METRIC_GAUGE, .labels = { "clock" } };
static struct metric_family long_holds = { "facetd_reactor_long_holds_total",
	"Times that over 20 ms of CPU passed between two polls for I/O.", .kind = METRIC_COUNTER };

static void
on_library_message(int severity, const char *message)
{
	log_at(severity >= EVENT_LOG_WARN ? LOG_LEVEL_WARNING : LOG_LEVEL_DEBUG, "libevent: %s",
	    message);
}

static void
on_signal(evutil_socket_t number UNUSED, short what UNUSED, void *reactor)
{
	reactor_stop(reactor);
}

struct reactor *
reactor_new(enum reactor_kind kind)
{
	struct reactor *reactor = xcalloc(1, sizeof(*reactor));
	struct event_config *config = must(event_config_new());

	signal(SIGPIPE, SIG_IGN);
	event_set_log_callback(on_library_message);
	event_config_set_flag(config, EVENT_BASE_FLAG_NOLOCK);
	if (kind == REACTOR_ANY_FILE)
		event_config_require_features(config, EV_FEATURE_FDS);
	reactor->base = must(event_base_new_with_config(config));
	event_config_free(config);
	trim_start(reactor);
	TAILQ_INIT(&reactor->ready);
	return reactor;
}

void
reactor_free(struct reactor *reactor)
{
	if (reactor == NULL)
		return;
	log_output_detach();
	trim_stop(reactor);
	while (reactor->unreaped_children > 0)
		event_base_loop(reactor->base, EVLOOP_ONCE);
	while (reactor->spare_count > 0)
		fiber_free(reactor->spare_fibers[--reactor->spare_count]);
	for (size_t i = 0; i < nitems(reactor->signals); i++)
		if (reactor->signals[i] != NULL)
			event_free(reactor->signals[i]);

	/* A cancelled look-up frees itself only when its callback has run. */
	event_base_loop(reactor->base, EVLOOP_NONBLOCK);
	if (reactor->next_round != NULL)
		event_free(reactor->next_round);
	if (reactor->dns != NULL)
		evdns_base_free(reactor->dns, 0);
	event_base_free(reactor->base);
	free(reactor);
}

void
reactor_stop_on_signals(struct reactor *reactor)
{
	static const int numbers[] = { SIGINT, SIGTERM };

	for (size_t i = 0; i < nitems(numbers) && reactor->signals[i] == NULL; i++) {
		reactor->signals[i] =
		    must(evsignal_new(reactor->base, numbers[i], on_signal, reactor));
		evsignal_add(reactor->signals[i], NULL);
	}
}

static void
note_longest(int64_t *longest_us, int64_t us, struct str clock)
{
	if (us <= *longest_us)
		return;
	metric_add(&longest_hold, (double)(us - *longest_us) / 1e6, clock, STR_NONE);
	*longest_us = us;
}

/* libevent does not say when its poll returned, so wall time counts from the round's first task. */
static void
note_round(const struct reactor *reactor, int64_t cpu_us)
{
	static int64_t longest_cpu_us, longest_wall_us;
	int64_t wall_us = reactor->round_began_us != 0 ? clock_us() - reactor->round_began_us : 0;

	note_longest(&longest_cpu_us, cpu_us, STR("cpu"));
	note_longest(&longest_wall_us, MAX(wall_us, cpu_us), STR("wall"));
	metric_add(&long_holds, cpu_us > LONG_HOLD_US, STR_NONE, STR_NONE);
}

void
reactor_run(struct reactor *reactor)
{
	int64_t cpu_us = clock_cpu_us(), read_at_us = clock_us();
	int status;

	reactor_stop_on_signals(reactor);
	do {
		int64_t before_us = cpu_us;

		reactor->round_began_us = 0;
		status = event_base_loop(reactor->base, EVLOOP_ONCE);

		/* Reading the CPU time is a system call, so short rounds count with the next. */
		if (clock_us() - read_at_us < SHORT_ROUNDS_US)
			continue;
		read_at_us = clock_us();
		cpu_us = clock_cpu_us();
		note_round(reactor, cpu_us - before_us);
	} while (status == 0 && !event_base_got_exit(reactor->base));
}

void
reactor_stop(struct reactor *reactor)
{
	event_base_loopexit(reactor->base, NULL);
}

struct evdns_base *
reactor_dns(struct reactor *reactor)
{
	if (reactor->dns == NULL) {
		reactor->dns =
		    must(evdns_base_new(reactor->base, EVDNS_BASE_DISABLE_WHEN_INACTIVE));

		/* Without resolv.conf this still reads /etc/hosts and asks this machine. */
		evdns_base_resolv_conf_parse(reactor->dns, DNS_OPTIONS_ALL, "/etc/resolv.conf");
	}
	return reactor->dns;
}
