#include <netdb.h>
#include <stdlib.h>

#include <event2/dns.h>

#include "loop/resolve.h"

/* A cancelled look-up still calls back, so this may outlive its task. */
struct dns_lookup {
	struct task *task; /* NULL once abandoned */
	struct evutil_addrinfo *addresses;
	int error;
	bool done;
};

static void
on_resolved(int error, struct evutil_addrinfo *addresses, void *arg)
{
	struct dns_lookup *lookup = arg;

	if (lookup->task == NULL) {
		if (addresses != NULL)
			evutil_freeaddrinfo(addresses);
		free(lookup);
		return;
	}
	lookup->addresses = addresses;
	lookup->error = error;
	lookup->done = true;
	task_wake(lookup->task);
}

static struct evutil_addrinfo *
look_up(struct task *task, const char *host, int64_t until, const char **cause)
{
	struct evutil_addrinfo hints = { .ai_socktype = SOCK_STREAM }, *addresses;
	struct dns_lookup *lookup = xcalloc(1, sizeof(*lookup));
	struct evdns_getaddrinfo_request *request;

	lookup->task = task;
	request = evdns_getaddrinfo(
	    reactor_dns(task_reactor(task)), host, NULL, &hints, on_resolved, lookup);
	if (!lookup->done)
		task_park(task, until);
	if (!lookup->done) {
		lookup->task = NULL;
		evdns_getaddrinfo_cancel(request);
		*cause = arena_printf(task_arena(task), "no answer to the look-up of \"%s\"", host);
		return NULL;
	}
	if ((addresses = lookup->addresses) == NULL)
		*cause = arena_printf(task_arena(task), "cannot resolve \"%s\": %s", host,
		    evutil_gai_strerror(lookup->error));
	free(lookup);
	return addresses;
}

const char *const *
resolve_host(struct task *task, const char *host, int64_t until, const char **cause)
{
	struct evutil_addrinfo *addresses = look_up(task, host, until, cause);
	struct arena *arena = task_arena(task);
	const char **list = NULL;
	size_t count = 0;

	for (const struct evutil_addrinfo *at = addresses; at != NULL; at = at->ai_next) {
		char numeric[NI_MAXHOST] = "";

		getnameinfo(
		    at->ai_addr, at->ai_addrlen, numeric, sizeof(numeric), NULL, 0, NI_NUMERICHOST);
		*ARENA_PUSH(arena, list, count) = arena_strdup(arena, numeric);
	}
	*ARENA_PUSH(arena, list, count) = NULL;
	if (addresses != NULL)
		evutil_freeaddrinfo(addresses);
	return list;
}
