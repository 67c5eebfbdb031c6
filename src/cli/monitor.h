/* The pages that operators' programs read: /ready and /metrics. */
#pragma once

#include "cli/runtime.h"
#include "http/listener.h"

/* Initialize with only `runtime' set. */
struct monitor {
	struct runtime *runtime;
	bool is_draining;

	struct http_listener *listener;
	struct task *check; /* of readiness; its arena holds the list of waiters */
	struct http_request **waiters;
	size_t waiter_count;
	int64_t checked_at;
	bool is_ready;
};

/* Listen at metrics_listen, if that is set.  Returns NULL, or the cause in the runtime's arena. */
const char *monitor_listen(struct monitor *, int64_t instance);

/* After task_cancel_all(). */
void monitor_fini(struct monitor *);

/* For mcp_http_add_pages(). */
bool monitor_serve_public(struct http_request *, void *monitor);
