#include "engine/trino/cancel.h"
#include "base/log.h"
#include "engine/trino/request.h"

#define PENDING_MAX 1024
#define CANCEL_TIMEOUT_MS 10000
#define SHUTDOWN_TIMEOUT_MS 3000
#define REPLY_MAX_BYTES 65536

struct cancel {
	LIST_ENTRY(cancel) entry;
	struct arena *arena; /* owns it */
	struct trino_cancels *owner; /* NULL once that is gone */
	struct http_client *http;
	struct http_fetch fetch;
};

struct trino_cancels {
	struct reactor *reactor;
	struct http_client *http;
	LIST_HEAD(cancel_list, cancel) sending, unsent;
	size_t count;
};

static void
warn(const char *cause)
{
	log_warning(
	    "a query runs on until Trino abandons it, since it cannot be cancelled: %s", cause);
}

/* False if a shutdown came in the way. */
static bool
deliver(struct task *task, const struct cancel *cancel)
{
	struct http_response response =
	    trino_request(cancel->http, task, arena_child(cancel->arena), cancel->fetch, 0);

	if (task_is_cancelled(task))
		return false;
	if (response.outcome != HTTP_ANSWERED)
		warn(response.cause);
	else if (response.status >= 300 && response.status != 404 && response.status != 410)
		warn(arena_printf(cancel->arena, "HTTP %d", response.status));
	return true;
}

static void
send_one(struct task *task, void *arg)
{
	struct cancel *cancel = arg;
	bool settled;

	task_set_deadline(task, clock_ms() + CANCEL_TIMEOUT_MS);
	settled = deliver(task, cancel);
	if (cancel->owner != NULL) {
		LIST_REMOVE(cancel, entry);
		if (!settled) {
			LIST_INSERT_HEAD(&cancel->owner->unsent, cancel, entry);
			return;
		}
		cancel->owner->count--;
	}
	arena_free(cancel->arena);
}

static void
send_unsent(struct task *task, void *arg)
{
	const struct trino_cancels *all = arg;
	const struct cancel *cancel;

	task_set_deadline(task, clock_ms() + SHUTDOWN_TIMEOUT_MS);
	LIST_FOREACH (cancel, &all->unsent, entry)
		deliver(task, cancel);
}

static void
close_cancels(void *arg)
{
	struct trino_cancels *all = arg;
	struct cancel *cancel, *next;

	LIST_FOREACH (cancel, &all->sending, entry)
		cancel->owner = NULL;

	/* While there are tasks this may be one of them, which cannot run the loop. */
	if (!LIST_EMPTY(&all->unsent) && LIST_EMPTY(&all->reactor->tasks))
		task_run(all->reactor, send_unsent, all);
	for (cancel = LIST_FIRST(&all->unsent); cancel != NULL; cancel = next) {
		next = LIST_NEXT(cancel, entry);
		arena_free(cancel->arena);
	}
}

struct trino_cancels *
trino_cancels_new(struct arena *arena, struct reactor *reactor, struct http_client *http)
{
	struct trino_cancels *all = ARENA_NEW(arena, struct trino_cancels);

	all->reactor = reactor;
	all->http = http;
	arena_defer(arena, close_cancels, all);
	return all;
}

static const char *const *
copy_headers(struct arena *arena, const char *const *headers)
{
	const char **copy = NULL;
	size_t count = 0;

	for (; *headers != NULL; headers++)
		*ARENA_PUSH(arena, copy, count) = arena_strdup(arena, *headers);
	*ARENA_PUSH(arena, copy, count) = NULL;
	return copy;
}

void
trino_cancel(struct trino_cancels *all, const struct http_fetch *fetch)
{
	struct arena *arena;
	struct cancel *cancel;

	if (all->count == PENDING_MAX) {
		warn("too many others are being cancelled");
		return;
	}
	arena = arena_new();
	cancel = ARENA_NEW(arena, struct cancel);
	*cancel = (struct cancel){ .arena = arena, .owner = all, .http = all->http };
	cancel->fetch = (struct http_fetch){
		.method = "DELETE",
		.url = arena_strdup(arena, fetch->url),
		.headers = copy_headers(arena, fetch->headers),
		.max_bytes = REPLY_MAX_BYTES,
		.ca_pem = arena_str(arena, fetch->ca_pem),
		.skips_verification = fetch->skips_verification,
	};
	LIST_INSERT_HEAD(&all->sending, cancel, entry);
	all->count++;
	task_spawn(all->reactor, send_one, cancel);
}
