/* One connection: its state, the memory that it holds, and its replies and refusals. */
#pragma once

#include <stdbool.h>

struct budget_claim;
struct bufferevent;
struct evhttp_request;
struct http_connection;
struct http_connections;

/*
 * A request has been read.  Its connection is spared by the limits until
 * http_connection_reply(), and `closed' runs if it ends before http_connection_release().
 */
struct http_connection *http_connection_serve(
    struct http_connections *, struct evhttp_request *, void (*closed)(void *), void *arg);

/* Before and after the last of a reply is given to evhttp. */
void http_connection_reply(struct http_connection *);
void http_connection_release(struct http_connection *);

/* Whether the reply should say that no further request is taken. */
bool http_connection_is_ending(const struct http_connection *);
struct bufferevent *http_connection_stream(const struct http_connection *);

/* For the memory of its reply.  It is released once that is written. */
struct budget_claim *http_connection_claim(struct http_connection *);

/* Have evhttp close it, as if its client had left. */
void http_connection_cut(struct http_connection *);
