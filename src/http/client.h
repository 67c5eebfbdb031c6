/*
 * HTTP and HTTPS requests from a task, through libcurl on the reactor.  It uses
 * no proxy and follows no redirect, so a credential goes only where it is sent.
 */
#pragma once

#include "loop/task.h"

struct http_client;

struct http_fetch {
	const char *method, *url;
	const char *const *headers; /* "Name: value", ended by NULL; may be NULL */
	struct str body;
	size_t max_bytes; /* of the response's body */
	int64_t until; /* a reading of clock_ms(); the task's deadline binds too */
	int64_t connect_ms; /* bounds making a new connection; 0 for 5 seconds */

	struct str ca_pem; /* to trust in place of the system's authorities */
	bool skips_verification;

	/* For a URL from outside: connect anew, and only where http_address_is_public(). */
	bool needs_public_address;

	/* Else libcurl sends it again if a kept connection closes without an answer. */
	bool is_sent_once;
	const char *wanted_header; /* of the response; may be NULL */

	/*
	 * If set, a text/event-stream comes here piece by piece, from the event loop,
	 * and not into the body.  Returning false ends the fetch, as answered.
	 */
	bool (*on_stream)(void *context, struct str piece);
	void *context;
};

enum http_outcome {
	HTTP_ANSWERED,
	HTTP_UNREACHED, /* nothing was sent */
	HTTP_BROKEN, /* cut off, too slow or too large */
	HTTP_INTERRUPTED, /* the task was cancelled, or passed its deadline */
};

struct http_response {
	enum http_outcome outcome;
	const char *cause; /* unless answered; for the operator */
	bool is_too_large;
	int status;
	struct str body;
	const char *cookies; /* those it set, as "a=1; b=2"; or NULL */
	const char *wanted_header; /* its value, or NULL */
	int64_t retry_after_s; /* 0 without that header */
};

/* Connections are kept between requests.  Free it only when no task is using it. */
struct http_client *http_client_new(struct reactor *);
void http_client_free(struct http_client *);

/* The response belongs to the arena.  A header with a line break in it is never sent. */
struct http_response http_fetch(
    struct http_client *, struct task *, struct arena *, const struct http_fetch *);
