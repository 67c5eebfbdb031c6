/* One connection that speaks the Chrome DevTools Protocol, over either transport. */
#pragma once

#include "base/json.h"
#include "loop/task.h"

#define CDP_MAX_MESSAGE ((size_t)64 * 1024 * 1024)

struct cdp_reply {
	const struct json *result;
	const char *error; /* with neither, no reply came in time */
};

struct cdp {
	struct arena *arena; /* holds the connection and its transport */
	const char *error; /* why it is of no more use, if so */

	/* From the event loop.  It may send, but not wait. */
	void (*on_event)(void *arg, struct arena *, const struct json *event);
	void *arg;

	/* Set by the transport.  close() may wait, and returns details of the error, if any. */
	void (*send)(void *transport, struct str message);
	const char *(*close)(void *transport, struct task *, struct arena *);
	void *transport;

	struct evbuffer *message; /* as much as has come of the next one */
	int64_t last_id;
	struct cdp_wait *wait;
};

struct cdp *cdp_new(void (*on_event)(void *, struct arena *, const struct json *), void *arg);

/* Returns its error, if it had one, in the arena.  Without a task it does not wait. */
const char *cdp_free(struct cdp *, struct task *, struct arena *);

/* An object of parameters that holds this one. */
struct json *cdp_param(struct arena *, const char *key, struct str value);

/* Send without waiting.  A NULL session is the browser's own, and `params' may be NULL. */
void cdp_send(struct cdp *, const char *session, const char *method, const struct json *params);

/* Only one task may wait at a time.  The reply belongs to the task. */
struct cdp_reply cdp_call(struct cdp *, struct task *, const char *session, const char *method,
    const struct json *params, int64_t until);

/* The session will answer no more, so a call to it ends with this error, a constant. */
void cdp_abandon(struct cdp *, struct str session, const char *error);

/* For transports.  Only the first error is kept. */
void cdp_take(struct cdp *, struct str piece, bool is_last);
void cdp_fail(struct cdp *, const char *format, ...) PRINTF_LIKE(2, 3);
