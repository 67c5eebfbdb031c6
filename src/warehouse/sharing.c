#include <stdlib.h>
#include <string.h>

#include "core/metrics.h"
#include "warehouse/sharing.h"

/* An answer with its cells and their text, in one block. */
struct copy {
	struct answer answer;
	int64_t began_ms;
	size_t bytes, holders;
	struct cell cells[];
};

struct follower {
	LIST_ENTRY(follower) entry;
	struct task *task;
	struct copy *copy;
	bool has_landed;
};

/* All who wait to run one query. */
struct line {
	struct hash_entry slot;
	LIST_HEAD(, ticket) tickets;
	char key[];
};

struct sharing {
	struct hash_table flights, lines;
	struct cache *results;
};

static struct metric_family shared = { "facetd_queries_shared_total",
	"Queries that took the answer of an identical one in flight.", .kind = METRIC_COUNTER };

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

static struct copy *
copy_new(const struct answer *answer)
{
	struct str cause = str_from(answer->cause);
	size_t bytes = sizeof(struct copy) + answer->count * sizeof(struct cell) + cause.len + 1;
	struct copy *copy;
	char *room;

	for (size_t i = 0; i < answer->count; i++)
		bytes += answer->cells[i].text.len + 1;
	copy = xcalloc(1, bytes);
	copy->answer = *answer;
	copy->answer.cells = copy->cells;
	copy->bytes = bytes;
	copy->holders = 1;
	room = (char *)(copy->cells + answer->count);
	copy->answer.cause = copy_text(&room, cause).ptr;
	for (size_t i = 0; i < answer->count; i++) {
		copy->cells[i] = answer->cells[i];
		copy->cells[i].text = copy_text(&room, answer->cells[i].text);
	}
	return copy;
}

static void
copy_release(void *copy)
{
	if (--((struct copy *)copy)->holders == 0)
		free(copy);
}

static void
free_table(void *table)
{
	hash_fini(table);
}

struct sharing *
sharing_new(struct arena *arena, size_t cache_bytes)
{
	struct sharing *sharing = ARENA_NEW(arena, struct sharing);

	sharing->results = cache_new(arena, "results", cache_bytes, copy_release);
	arena_defer(arena, free_table, &sharing->flights);
	arena_defer(arena, free_table, &sharing->lines);
	return sharing;
}

bool
sharing_recall(struct sharing *sharing, struct str key, int64_t max_age_ms, struct arena *arena,
    struct answer *answer)
{
	const struct copy *copy = cache_get(sharing->results, key, arena);
	bool is_fresh = copy != NULL && clock_ms() - copy->began_ms < max_age_ms;

	cache_count(sharing->results, is_fresh);
	if (is_fresh)
		*answer = copy->answer;
	return is_fresh;
}

void
sharing_keep(struct sharing *sharing, struct str key, const struct answer *answer, int64_t began_ms)
{
	struct copy *copy = copy_new(answer);

	copy->began_ms = began_ms;
	cache_put(sharing->results, key, copy, copy->bytes, NULL);
}

bool
sharing_is_running(const struct sharing *sharing, struct str key)
{
	return hash_find(&sharing->flights, key) != NULL;
}

bool
sharing_follow(struct sharing *sharing, struct str key, struct task *task, struct arena *arena,
    struct answer *answer)
{
	struct flight *flight = (struct flight *)hash_find(&sharing->flights, key);
	struct follower self = { .task = task };

	if (flight == NULL)
		return false;
	LIST_INSERT_HEAD(&flight->followers, &self, entry);
	metric_add(&shared, 1, STR_NONE, STR_NONE);
	while (!self.has_landed && task_park(task, CLOCK_NEVER) == TASK_READY)
		continue;
	if (!self.has_landed) {
		LIST_REMOVE(&self, entry);
		*answer = (struct answer){ .status = ANSWER_INTERRUPTED };
		return true;
	}
	if (self.copy == NULL)
		return false;
	arena_defer(arena, copy_release, self.copy);
	*answer = self.copy->answer;
	return true;
}

void
sharing_line_up(struct sharing *sharing, struct str key, struct task *task, struct ticket *ticket)
{
	struct line *line = (struct line *)hash_find(&sharing->lines, key);

	if (line == NULL) {
		line = xcalloc(1, sizeof(*line) + key.len);
		line->slot.key = (struct str){ memcpy(line->key, key.ptr, key.len), key.len };
		hash_add(&sharing->lines, &line->slot);
	}
	*ticket = (struct ticket){ .line = line, .task = task };
	LIST_INSERT_HEAD(&line->tickets, ticket, entry);
}

void
sharing_step_out(struct sharing *sharing, struct ticket *ticket)
{
	LIST_REMOVE(ticket, entry);
	if (!LIST_EMPTY(&ticket->line->tickets))
		return;
	hash_remove(&sharing->lines, &ticket->line->slot);
	free(ticket->line);
}

void
sharing_lead(struct sharing *sharing, struct str key, struct flight *flight)
{
	const struct line *line = (struct line *)hash_find(&sharing->lines, key);
	struct ticket *ticket;

	*flight = (struct flight){ .slot.key = key };
	hash_add(&sharing->flights, &flight->slot);
	if (line != NULL)
		LIST_FOREACH (ticket, &line->tickets, entry)
			ticket->is_called |= task_wake(ticket->task);
}

/* Without an answer, the followers ask again, and one of them leads. */
void
sharing_land(struct sharing *sharing, struct flight *flight, const struct answer *answer)
{
	struct follower *follower;
	struct copy *copy;

	hash_remove(&sharing->flights, &flight->slot);
	if (LIST_EMPTY(&flight->followers))
		return;
	copy = answer != NULL ? copy_new(answer) : NULL;
	LIST_FOREACH (follower, &flight->followers, entry) {
		follower->has_landed = true;
		if ((follower->copy = copy) != NULL)
			copy->holders++;
		task_wake(follower->task);
	}
	if (copy != NULL)
		copy_release(copy);
}
