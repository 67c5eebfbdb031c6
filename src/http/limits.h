/* The bounds on what clients can make a listener hold. */
#pragma once

#include <stddef.h>
#include <stdint.h>

#define HTTP_MAX_BODY ((size_t)1024 * 1024)
#define HTTP_MAX_HEAD ((size_t)128 * 1024) /* the request line and all headers */
#define HTTP_MAX_LINES 8192 /* of one request: a header is one, and a chunk two */
#define HTTP_MAX_HANDSHAKES 1024 /* unfinished; a client can make each take about 200 KiB */

/* Whoever passes these on to a listener may leave any at 0, for its default. */
struct http_limits {
	int64_t connections;
	int64_t buffered_bytes; /* of all unfinished requests together */
	int64_t idle_timeout_ms; /* of silence */
	int64_t request_timeout_ms; /* from its first byte to its last; also for a handshake */
	int64_t reply_timeout_ms; /* for the client to take a finished reply */
};
