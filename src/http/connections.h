/*
 * The connections of one listener, and the limits on them.  evhttp parses and
 * frames; this keeps count.  Each state has a queue, oldest first, so the next
 * connection to expire or to give way is at the head of one, and an ordinary
 * request costs a few list moves and no system call.
 */
#pragma once

#include "http/limits.h"
#include "loop/reactor.h"

struct bufferevent;
struct evconnlistener;
struct http_connections;

/* Borrows the limits, which may change at any time. */
struct http_connections *http_connections_new(struct event_base *, const struct http_limits *);

/* Closes every connection.  All requests must have been ended. */
void http_connections_free(struct http_connections *);

/* Track a connection that evhttp is about to use.  `socket' is paused while there is no room. */
void http_connections_add(
    struct http_connections *, struct bufferevent *, struct evconnlistener *socket);

/* Close the idle ones now, and each other after its reply.  The socket is not touched again. */
void http_connections_drain(struct http_connections *);
size_t http_connections_count(const struct http_connections *);
