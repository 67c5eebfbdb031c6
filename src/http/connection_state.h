/* What connections.c uses of connection.c.  Nothing else includes this. */
#pragma once

#include <sys/queue.h>

#include "base/budget.h"
#include "base/clock.h"
#include "http/limits.h"
#include "loop/reactor.h"

enum connection_state {
	ARRIVING, /* evhttp has yet to make its own connection */
	HANDSHAKING,
	IDLE,
	READING,
	SERVING,
	WRITING,
	CLOSING,
	STATES,
};

struct http_connection {
	TAILQ_ENTRY(http_connection) in_state, in_holders;
	struct http_connections *all;
	struct bufferevent *stream;
	struct evhttp_connection *raw;
	struct event *deferred; /* for work that cannot be done inside evhttp's callbacks */
	enum connection_state state;
	bool in_handshake; /* until its handshake is seen to have ended */
	int fd;
	int64_t since;
	size_t taken, pieces; /* what evhttp has parsed of the unfinished request */
	size_t weight; /* about the memory that this and the unread input take */
	bool lacks_room; /* it is closing, and is told so first */
	struct budget_claim reply; /* what its client has yet to take */
	void (*closed)(void *);
	void *closed_arg;
};

TAILQ_HEAD(connection_queue, http_connection);

struct http_connections {
	struct event_base *base;
	const struct http_limits *limits;
	struct connection_queue in[STATES];
	struct connection_queue holders; /* those with any weight */
	size_t count, handshakes, weight;
	struct http_connection **by_fd; /* evhttp keeps no pointer of ours */
	size_t fds;
	struct event *sweep;
	struct evconnlistener *paused;
	int64_t drained_by; /* CLOCK_NEVER until a drain */
};

static inline bool
connections_are_draining(const struct http_connections *all)
{
	return all->drained_by != CLOCK_NEVER;
}

void connections_sweep_soon(struct http_connections *);

/* Resume a paused socket, if there is room again. */
void connections_accept_again(struct http_connections *);

/* It starts as ARRIVING.  The caller counts it, and gives it its `deferred' event. */
struct http_connection *connection_new(struct http_connections *, struct bufferevent *);

/* Leave ARRIVING.  False if evhttp has given it up, and then it is freed. */
bool connection_adopt(struct http_connection *);

/* The work of its `deferred' event, once it is adopted. */
void connection_do_deferred(struct http_connection *);

/* Wait for the next request or, in a drain, close unless one has arrived. */
void connection_become_idle(struct http_connection *);
void connection_close_soon(struct http_connection *);

/* Close it, and count that against the limit. */
void connection_drop(struct http_connection *, const char *limit);

/* Tell its client that the request came too slowly, and close. */
void connection_time_out(struct http_connection *);
