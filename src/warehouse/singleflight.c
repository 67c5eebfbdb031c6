#include <stdlib.h>
#include <string.h>

#include "base/metrics.h"
#include "base/yield.h"
#include "loop/wait_list.h"
#include "warehouse/singleflight.h"

/* A result with its cells and their text, in one block. */
struct shared_result {
	struct query_result result;
	struct arena *error_arena;
	int64_t began_ms;
	size_t bytes, holders;
	struct cell cells[];
};

/* The waiters for one query that has not yet begun for them. */
struct inflight {
	struct hash_entry slot;
	struct waiter_list waiters;
	struct wait_list held; /* those of them that wait for a run to end */
	size_t running; /* runs that serve earlier callers */
	char key[];
};

struct singleflight {
	struct hash_table inflight;
	struct cache *results;
};

static struct metric_family shared = { "facetd_queries_shared_total",
	"Queries that took the answer of an identical one.", .kind = METRIC_COUNTER };
static struct metric_family held = { "facetd_queries_held",
	"Queries that wait for an identical one to end, to run as one after it.",
	.kind = METRIC_GAUGE };

static struct str
copy_text(char **room, struct str text)
{
	char *copy = *room;

	if (text.ptr == NULL)
		return text;
	memcpy(copy, text.ptr, text.len);
	*room += text.len + 1;
	return (struct str){ copy, text.len };
}

static struct shared_result *
shared_result_new(const struct query_result *result)
{
	size_t bytes = sizeof(struct shared_result) + result->count * sizeof(struct cell);
	struct shared_result *copy;
	char *room;

	for (size_t i = 0; i < result->count; i++)
		bytes += result->cells[i].text.len + 1;
	copy = xcalloc(1, bytes);
	copy->result = *result;
	copy->result.cells = copy->cells;
	copy->bytes = bytes;
	copy->holders = 1;
	room = (char *)(copy->cells + result->count);
	copy->error_arena = arena_new();
	copy->result.error = error_copy(copy->error_arena, result->error);
	for (size_t i = 0; i < result->count; i++) {
		yield_at_pass(i);
		copy->cells[i] = result->cells[i];
		copy->cells[i].text = copy_text(&room, result->cells[i].text);
	}
	return copy;
}

static void
shared_result_release(void *arg)
{
	struct shared_result *copy = arg;

	if (--copy->holders > 0)
		return;
	arena_free(copy->error_arena);
	free(copy);
}

struct singleflight *
singleflight_new(struct arena *arena, size_t cache_bytes)
{
	struct singleflight *singleflight = ARENA_NEW(arena, struct singleflight);

	singleflight->results = cache_new(arena, "results", cache_bytes, shared_result_release);
	hash_fini_with(arena, &singleflight->inflight);
	return singleflight;
}

bool
singleflight_cache_get(struct singleflight *singleflight, struct str key, int64_t max_age_ms,
    struct arena *arena, struct query_result *result)
{
	const struct shared_result *copy = cache_get(singleflight->results, key, arena);
	bool is_fresh = copy != NULL && clock_ms() - copy->began_ms < max_age_ms;

	cache_count(singleflight->results, is_fresh);
	if (is_fresh)
		*result = copy->result;
	return is_fresh;
}

void
singleflight_cache_put(struct singleflight *singleflight, struct str key,
    const struct query_result *result, int64_t began_ms)
{
	struct shared_result *copy = shared_result_new(result);

	copy->began_ms = began_ms;
	cache_put(singleflight->results, key, copy, copy->bytes, NULL);
}

static struct inflight *
inflight_for(struct singleflight *singleflight, struct str key)
{
	struct inflight *inflight = (struct inflight *)hash_find(&singleflight->inflight, key);

	if (inflight == NULL) {
		inflight = xcalloc(1, sizeof(*inflight) + key.len);
		inflight->slot.key =
		    (struct str){ memcpy(inflight->key, key.ptr, key.len), key.len };
		hash_add(&singleflight->inflight, &inflight->slot);
	}
	return inflight;
}

static void
drop_if_unused(struct singleflight *singleflight, struct inflight *inflight)
{
	if (!LIST_EMPTY(&inflight->waiters) || inflight->running > 0)
		return;
	hash_remove(&singleflight->inflight, &inflight->slot);
	free(inflight);
}

void
singleflight_enqueue(struct singleflight *singleflight, struct str key, struct task *task,
    int64_t until, struct waiter *waiter)
{
	*waiter = (struct waiter){ .inflight = inflight_for(singleflight, key), .task = task };
	LIST_INSERT_HEAD(&waiter->inflight->waiters, waiter, entry);
	if (waiter->inflight->running == 0)
		return;
	metric_add(&held, 1, STR_NONE, STR_NONE);
	wait_list_park(&waiter->inflight->held, task, until);
	metric_add(&held, -1, STR_NONE, STR_NONE);
}

bool
singleflight_follow(struct waiter *waiter, struct arena *arena, struct query_result *result)
{
	while (!waiter->is_complete && task_park(waiter->task, CLOCK_NEVER) == TASK_READY)
		continue;
	if (!waiter->is_complete) {
		LIST_REMOVE(waiter, entry);
		*result = (struct query_result){ .error.code = ERROR_INTERRUPTED };
		return true;
	}
	if (waiter->copy == NULL)
		return false;
	arena_defer(arena, shared_result_release, waiter->copy);
	*result = waiter->copy->result;
	return true;
}

void
singleflight_leave(struct singleflight *singleflight, struct waiter *waiter)
{
	LIST_REMOVE(waiter, entry);
	drop_if_unused(singleflight, waiter->inflight);
}

void
singleflight_lead(struct waiter *leader)
{
	struct waiter *waiter;

	LIST_REMOVE(leader, entry);
	leader->inflight->running++;
	wait_list_wake(&leader->inflight->held);
	while ((waiter = LIST_FIRST(&leader->inflight->waiters)) != NULL) {
		LIST_REMOVE(waiter, entry);
		LIST_INSERT_HEAD(&leader->followers, waiter, entry);
		waiter->is_following = true;
		task_wake(waiter->task);
		metric_add(&shared, 1, STR_NONE, STR_NONE);
	}
}

void
singleflight_complete(
    struct singleflight *singleflight, struct waiter *leader, const struct query_result *result)
{
	struct shared_result *copy =
	    result != NULL && !LIST_EMPTY(&leader->followers) ? shared_result_new(result) : NULL;
	struct waiter *waiter;

	LIST_FOREACH (waiter, &leader->followers, entry) {
		waiter->is_complete = true;
		if ((waiter->copy = copy) != NULL)
			copy->holders++;
		task_wake(waiter->task);
	}
	if (copy != NULL)
		shared_result_release(copy);

	wait_list_wake(&leader->inflight->held);
	leader->inflight->running--;
	drop_if_unused(singleflight, leader->inflight);
}
