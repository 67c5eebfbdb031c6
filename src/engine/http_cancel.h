/* A server runs a query until a request stops it, which an interrupted call can no longer send. */
#pragma once

#include "http/client.h"

struct http_cancels;

/*
 * They belong to the arena.  Shutting down cancels every task, these too, so
 * what is then left unsent is sent as the arena is freed.  `server' names it in the log.
 */
struct http_cancels *http_cancels_new(
    struct arena *, struct reactor *, struct http_client *, const char *server);

/* Send this request, which is copied, from a task of its own. */
void http_cancel(struct http_cancels *, const struct http_fetch *);
