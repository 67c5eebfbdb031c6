#include <signal.h>
#include <stdlib.h>

#include <event2/dns.h>

#include "base/log.h"
#include "base/log_output.h"
#include "loop/fiber.h"
#include "loop/reactor.h"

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
	return reactor;
}

void
reactor_free(struct reactor *reactor)
{
	if (reactor == NULL)
		return;
	log_output_detach();
	while (reactor->unreaped_children > 0)
		event_base_loop(reactor->base, EVLOOP_ONCE);
	while (reactor->spare_count > 0)
		fiber_free(reactor->spare_fibers[--reactor->spare_count]);
	for (size_t i = 0; i < nitems(reactor->signals); i++)
		if (reactor->signals[i] != NULL)
			event_free(reactor->signals[i]);

	/* A cancelled look-up frees itself only when its callback has run. */
	event_base_loop(reactor->base, EVLOOP_NONBLOCK);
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

void
reactor_run(struct reactor *reactor)
{
	reactor_stop_on_signals(reactor);
	event_base_dispatch(reactor->base);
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
