#include <inttypes.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <sys/socket.h>
#include <sys/un.h>
#include <unistd.h>

#include "base/clock.h"
#include "base/str.h"
#include "base/util.h"
#include "loop/systemd.h"

/* Made once, so that the watchdog is fed even when descriptors have run out. */
static int notifier = -1;

void
systemd_notify(const char *state)
{
	struct str path = str_from(getenv("NOTIFY_SOCKET"));
	struct sockaddr_un address = { .sun_family = AF_UNIX };

	if (path.len == 0 || path.len >= sizeof(address.sun_path))
		return;
	memcpy(address.sun_path, path.ptr, path.len);
	if (path.ptr[0] == '@')
		address.sun_path[0] = '\0';
	if (notifier < 0)
		notifier = socket(AF_UNIX, SOCK_DGRAM | SOCK_CLOEXEC | SOCK_NONBLOCK, 0);
	sendto(notifier, state, strlen(state), 0, (struct sockaddr *)&address,
	    (socklen_t)(offsetof(struct sockaddr_un, sun_path) + path.len));
}

void
systemd_notify_reloading(void)
{
	char state[64];

	snprintf(state, sizeof(state), "RELOADING=1\nMONOTONIC_USEC=%" PRId64, clock_us());
	systemd_notify(state);
}

static void
on_tick(evutil_socket_t fd UNUSED, short what UNUSED, void *arg UNUSED)
{
	systemd_notify("WATCHDOG=1");
}

struct event *
systemd_feed_watchdog(struct reactor *reactor)
{
	int64_t limit_us, watched;
	struct event *tick;

	if (!str_to_int(str_from(getenv("WATCHDOG_USEC")), &limit_us) || limit_us <= 0 ||
	    (str_to_int(str_from(getenv("WATCHDOG_PID")), &watched) && watched != getpid()))
		return NULL;
	tick = must(event_new(reactor->base, -1, EV_PERSIST, on_tick, NULL));
	event_add(tick, TIMEOUT(limit_us / 1000 / 3 + 1));
	return tick;
}
