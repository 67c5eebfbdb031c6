#include <stdlib.h>
#include <string.h>

#include "base/cache.h"
#include "superset/store/metadata_cache.h"

#define ROWS_MAX_BYTES ((size_t)16 * 1024 * 1024)
#define PREFETCH_MAX_BYTES ((size_t)4 * 1024 * 1024)
#define PREFETCH_MAX_STATEMENTS 16

/* A key is this, and then each parameter as a mark and a C string. */
struct statement_key_head {
	const char *sql;
	size_t param_count;
};

enum mark {
	MARK_NULL = 'n',
	MARK_TEXT = 't'
};

struct cached_rows {
	PGresult *rows;
	uint64_t epoch;
};

struct cached_prefetch_list {
	size_t length;
	char keys[];
};

struct metadata_cache {
	struct cache *results, *prefetch_lists;
	struct arena *latest_arena;
	struct str latest_description;
	uint64_t latest;
};

static void
free_cached_rows(void *cached)
{
	PQclear(((struct cached_rows *)cached)->rows);
	free(cached);
}

struct metadata_cache *
metadata_cache_new(struct arena *arena)
{
	struct metadata_cache *cache = ARENA_NEW(arena, struct metadata_cache);

	cache->results = cache_new(arena, "metadata", ROWS_MAX_BYTES, free_cached_rows);
	cache->prefetch_lists = cache_new(arena, "trails", PREFETCH_MAX_BYTES, free);
	cache->latest_arena = arena_child(arena);
	return cache;
}

uint64_t
metadata_cache_enter(struct metadata_cache *cache, struct str description)
{
	if (description.len > 0 && str_eq(description, cache->latest_description))
		return cache->latest;
	arena_clear(cache->latest_arena);
	cache->latest_description = arena_str(cache->latest_arena, description);
	return ++cache->latest;
}

uint64_t
metadata_cache_latest(const struct metadata_cache *cache)
{
	return cache->latest;
}

static void
write_key(struct buf *out, const struct pg_statement *statement)
{
	const struct statement_key_head head = { statement->sql, statement->param_count };

	buf_add(out, (struct str){ (const char *)&head, sizeof(head) });
	for (size_t i = 0; i < statement->param_count; i++) {
		buf_putc(out, statement->params[i] != NULL ? MARK_TEXT : MARK_NULL);
		buf_add(out, str_from(statement->params[i]));
		buf_putc(out, '\0');
	}
}

static struct str
key_of(struct arena *arena, const struct pg_statement *statement)
{
	struct buf key = { .arena = arena };

	write_key(&key, statement);
	return buf_str(&key);
}

/* Moves `*at' past the key, into which the statement then points. */
static struct pg_statement
read_key(struct arena *arena, const char **at)
{
	struct statement_key_head head;
	const char **params;

	memcpy(&head, *at, sizeof(head));
	*at += sizeof(head);
	params = arena_array(arena, head.param_count, sizeof(*params));
	for (size_t i = 0; i < head.param_count; i++) {
		params[i] = **at == MARK_TEXT ? *at + 1 : NULL;
		*at += strlen(*at) + 1;
	}
	return (struct pg_statement){
		.sql = head.sql, .params = params, .param_count = head.param_count
	};
}

bool
metadata_cache_get(struct metadata_cache *cache, struct arena *arena,
    struct pg_statement *statement, uint64_t epoch)
{
	const struct cached_rows *cached =
	    cache_get(cache->results, key_of(arena, statement), arena);

	if (cached == NULL || cached->epoch != epoch)
		return false;
	statement->rows = cached->rows;
	cache_count(cache->results, true);
	return true;
}

void
metadata_cache_put(struct metadata_cache *cache, struct arena *arena,
    const struct pg_statement *statement, uint64_t epoch)
{
	struct cached_rows *cached = xcalloc(1, sizeof(*cached));

	*cached = (struct cached_rows){ (PGresult *)statement->rows, epoch };
	cache_count(cache->results, false);
	cache_put(cache->results, key_of(arena, statement), cached,
	    PQresultMemorySize(cached->rows), arena);
}

void
prefetch_list_add(struct prefetch_list *prefetch, const struct pg_statement *statement)
{
	if (prefetch->count++ < PREFETCH_MAX_STATEMENTS)
		write_key(&prefetch->keys, statement);
}

void
metadata_cache_put_prefetch(struct metadata_cache *cache, const struct pg_statement *user,
    const struct prefetch_list *prefetch)
{
	struct str key = key_of(prefetch->keys.arena, user), keys = buf_str(&prefetch->keys);
	struct cached_prefetch_list *kept = cache_get(cache->prefetch_lists, key, NULL);

	if (kept != NULL && str_eq((struct str){ kept->keys, kept->length }, keys))
		return;
	kept = xcalloc(1, sizeof(*kept) + keys.len);
	kept->length = keys.len;
	memcpy(kept->keys, keys.ptr, keys.len);
	cache_put(cache->prefetch_lists, key, kept, keys.len, NULL);
}

void
metadata_cache_prefetch(struct metadata_cache *cache, struct arena *arena,
    const struct pg_statement *user, uint64_t epoch, struct statement_batch *batch)
{
	const struct cached_prefetch_list *prefetch =
	    cache_get(cache->prefetch_lists, key_of(arena, user), arena);

	if (user->sql == NULL)
		return;
	if (prefetch == NULL) {
		*ARENA_PUSH(arena, batch->items, batch->count) = *user;
		return;
	}
	for (const char *at = prefetch->keys; at < prefetch->keys + prefetch->length;) {
		const char *start = at;
		struct pg_statement statement = read_key(arena, &at);
		const struct cached_rows *cached =
		    cache_get(cache->results, (struct str){ start, (size_t)(at - start) }, NULL);

		if (cached == NULL || cached->epoch != epoch)
			*ARENA_PUSH(arena, batch->items, batch->count) = statement;
	}
}
