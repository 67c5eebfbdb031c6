#include "engine/http_cancel.h"
#include "base/log.h"
#include "engine/http_retry.h"

#define PENDING_MAX 1024
#define CANCEL_TIMEOUT_MS 10000
#define SHUTDOWN_TIMEOUT_MS 3000
#define REPLY_MAX_BYTES 65536

struct cancel {
	LIST_ENTRY(cancel) entry;
	struct arena *arena; /* owns it */
	struct http_cancels *owner; /* NULL once that is gone */
	struct http_client *http;
	const char *server;
	struct http_fetch fetch;
};

struct http_cancels {
	struct reactor *reactor;
	struct http_client *http;
	const char *server;
	LIST_HEAD(cancel_list, cancel) sending, unsent;
	size_t count;
};

static void
warn(const char *server, const char *cause)
{
	log_warning("a query runs on until %s abandons it, since it cannot be cancelled: %s",
	    server, cause);
}

/* False if a shutdown came in the way. */
static bool
deliver(struct task *task, const struct cancel *cancel)
{
	struct http_response response =
	    http_fetch_retrying(cancel->http, task, arena_child(cancel->arena), cancel->fetch, 0);

	if (task_is_cancelled(task))
		return false;
	if (response.outcome != HTTP_ANSWERED)
		warn(cancel->server, response.cause);
	else if (response.status >= 300 && response.status != 404 && response.status != 410)
		warn(cancel->server, arena_printf(cancel->arena, "HTTP %d", response.status));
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
	const struct http_cancels *all = arg;
	const struct cancel *cancel;

	task_set_deadline(task, clock_ms() + SHUTDOWN_TIMEOUT_MS);
	LIST_FOREACH (cancel, &all->unsent, entry)
		deliver(task, cancel);
}

static void
close_cancels(void *arg)
{
	struct http_cancels *all = arg;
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

struct http_cancels *
http_cancels_new(
    struct arena *arena, struct reactor *reactor, struct http_client *http, const char *server)
{
	struct http_cancels *all = ARENA_NEW(arena, struct http_cancels);

	all->reactor = reactor;
	all->http = http;
	all->server = server;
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
http_cancel(struct http_cancels *all, const struct http_fetch *fetch)
{
	struct arena *arena;
	struct cancel *cancel;

	if (all->count == PENDING_MAX) {
		warn(all->server, "too many others are being cancelled");
		return;
	}
	arena = arena_new();
	cancel = ARENA_NEW(arena, struct cancel);
	*cancel = (struct cancel){
		.arena = arena, .owner = all, .http = all->http, .server = all->server
	};
	cancel->fetch = (struct http_fetch){
		.method = arena_strdup(arena, fetch->method),
		.url = arena_strdup(arena, fetch->url),
		.headers = copy_headers(arena, fetch->headers),
		.body = fetch->body.ptr != NULL ? arena_str(arena, fetch->body) : STR_NONE,
		.max_bytes = REPLY_MAX_BYTES,
		.ca_pem = arena_str(arena, fetch->ca_pem),
		.skips_verification = fetch->skips_verification,
	};
	LIST_INSERT_HEAD(&all->sending, cancel, entry);
	all->count++;
	task_spawn(all->reactor, send_one, cancel);
}
