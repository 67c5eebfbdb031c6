#include <stdlib.h>

#include <event2/http.h>
#include <event2/listener.h>

#include "base/clock.h"
#include "http/connection.h"
#include "http/connection_state.h"
#include "http/connections.h"
#include "http/tls.h"

#define GRACE_MS 1000 /* for what is under way when room is short, or in a drain */

/* The connection that has been idle or slow the longest; the new one if all others are busy. */
static struct http_connection *
longest_idle(const struct http_connections *all, struct http_connection *newcomer)
{
	static const enum connection_state waiting[] = { IDLE, HANDSHAKING, READING, WRITING };
	struct http_connection *found = newcomer;
	int64_t oldest = CLOCK_NEVER;

	for (size_t i = 0; i < nitems(waiting); i++) {
		struct http_connection *c = TAILQ_FIRST(&all->in[waiting[i]]);

		if (c == NULL || c == newcomer || c->since >= oldest ||
		    (c->state == WRITING && clock_ms() - c->since < GRACE_MS))
			continue;
		found = c;
		oldest = c->since;
	}
	return found;
}

static void
finish_accept(struct http_connection *c)
{
	struct http_connections *all = c->all;
	bool is_last = TAILQ_NEXT(c, in_state) == NULL;

	if (connection_adopt(c) && is_last && all->count > (size_t)all->limits->connections)
		connection_drop(longest_idle(all, c), "connections");
	connections_accept_again(all);
}

static void
on_deferred(evutil_socket_t fd UNUSED, short what UNUSED, void *arg)
{
	struct http_connection *c = arg;

	if (c->state == ARRIVING)
		finish_accept(c);
	else
		connection_do_deferred(c);
}

static void
sweep_handshakes(struct http_connections *all, int64_t cutoff)
{
	int64_t crowded_cutoff =
	    all->handshakes >= HTTP_MAX_HANDSHAKES ? clock_ms() - GRACE_MS : INT64_MIN;

	for (struct http_connection *c = TAILQ_FIRST(&all->in[HANDSHAKING]), *next; c != NULL;
	     c = next) {
		next = TAILQ_NEXT(c, in_state);
		if (!http_tls_is_handshaking(c->stream))
			connection_become_idle(c);
		else if (c->since <= cutoff)
			connection_drop(c, "request_timeout");
		else if (c->since <= crowded_cutoff)
			connection_drop(c, "handshakes");
	}
}

static void
on_sweep(evutil_socket_t fd UNUSED, short what UNUSED, void *arg)
{
	struct http_connections *all = arg;
	int64_t now = clock_ms();
	bool is_over = now >= all->drained_by;
	int64_t cutoff = is_over ? CLOCK_NEVER : now - all->limits->request_timeout_ms;
	struct http_connection *c;

	sweep_handshakes(all, cutoff);
	while (connections_are_draining(all) && (c = TAILQ_FIRST(&all->in[IDLE])) != NULL)
		connection_become_idle(c);
	while ((c = TAILQ_FIRST(&all->in[READING])) != NULL && c->since <= cutoff) {
		if (is_over)
			connection_close_soon(c);
		else
			connection_time_out(c);
	}
	while ((c = TAILQ_FIRST(&all->in[WRITING])) != NULL &&
	    c->since <= now - all->limits->reply_timeout_ms) {
		http_connection_cut(c);
		connection_drop(c, "reply_timeout");
	}
	if (!TAILQ_EMPTY(&all->in[HANDSHAKING]) || !TAILQ_EMPTY(&all->in[READING]) ||
	    !TAILQ_EMPTY(&all->in[WRITING]))
		connections_sweep_soon(all);
}

struct http_connections *
http_connections_new(struct event_base *base, const struct http_limits *limits)
{
	struct http_connections *all = xcalloc(1, sizeof(*all));

	all->base = base;
	all->limits = limits;
	all->drained_by = CLOCK_NEVER;
	all->sweep = must(evtimer_new(base, on_sweep, all));
	for (size_t state = 0; state < STATES; state++)
		TAILQ_INIT(&all->in[state]);
	TAILQ_INIT(&all->holders);
	return all;
}

static void
adopt_all(struct http_connections *all)
{
	for (struct http_connection *c = TAILQ_FIRST(&all->in[ARRIVING]), *next; c != NULL;
	     c = next) {
		next = TAILQ_NEXT(c, in_state);
		connection_adopt(c);
	}
}

void
http_connections_free(struct http_connections *all)
{
	all->paused = NULL;
	adopt_all(all);
	for (size_t state = 0; state < STATES; state++)
		while (!TAILQ_EMPTY(&all->in[state]))
			evhttp_connection_free(TAILQ_FIRST(&all->in[state])->raw);
	event_free(all->sweep);
	free(all->by_fd);
	free(all);
}

void
http_connections_add(
    struct http_connections *all, struct bufferevent *stream, struct evconnlistener *socket)
{
	struct http_connection *c = connection_new(all, stream);

	/* This runs before the loop next looks for input. */
	c->deferred = must(event_new(all->base, -1, 0, on_deferred, c));
	event_active(c->deferred, 0, 0);

	/* Otherwise the whole backlog would be accepted before a descriptor is given back. */
	if (++all->count > (size_t)all->limits->connections ||
	    all->handshakes >= HTTP_MAX_HANDSHAKES) {
		evconnlistener_disable(socket);
		all->paused = socket;
	}
}

void
http_connections_drain(struct http_connections *all)
{
	all->paused = NULL;
	all->drained_by = clock_ms() + GRACE_MS;
	adopt_all(all);
	event_active(all->sweep, EV_TIMEOUT, 0);
}

size_t
http_connections_count(const struct http_connections *all)
{
	return all->count;
}
