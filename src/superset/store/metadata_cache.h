/*
 * A cache of the results of statements on Superset's metadata database.
 *
 * Two snapshots that PostgreSQL describes alike see the same rows.  Such snapshots make an
 * epoch, and rows are used only in the epoch in which they were read, so none is ever stale.
 * Any write to the server, even to Superset's logs, begins a new epoch.  A call therefore
 * prefetches: the statements of its user's last call are sent in the same round trip as BEGIN.
 */
#pragma once

#include "base/buf.h"
#include "pg/session.h"

#define EPOCH_NONE 0

struct metadata_cache;

/* The statements that one call has needed.  Set `keys.arena' before use. */
struct prefetch_list {
	struct buf keys;
	size_t count;
};

struct statement_batch {
	struct pg_statement *items;
	size_t count;
};

/* The arena owns the cache.  Keys hold the address of a statement's text, which must outlive it. */
struct metadata_cache *metadata_cache_new(struct arena *);

/* The epoch of the snapshot with this description; without one, an epoch of its own. */
uint64_t metadata_cache_enter(struct metadata_cache *, struct str description);
uint64_t metadata_cache_latest(const struct metadata_cache *);

/* Set the statement's rows, for as long as the arena lasts, if they were read in the epoch. */
bool metadata_cache_get(
    struct metadata_cache *, struct arena *, struct pg_statement *, uint64_t epoch);

/* Take over the rows of a statement that was run with `gives_rows_away'. */
void metadata_cache_put(
    struct metadata_cache *, struct arena *, const struct pg_statement *, uint64_t epoch);

void prefetch_list_add(struct prefetch_list *, const struct pg_statement *);

/* A prefetch list's key is the statement that reads its user. */
void metadata_cache_put_prefetch(
    struct metadata_cache *, const struct pg_statement *user, const struct prefetch_list *);

/* Add to the batch those statements of the user's prefetch list that are not cached.  A user's
 * statement without SQL has none. */
void metadata_cache_prefetch(struct metadata_cache *, struct arena *,
    const struct pg_statement *user, uint64_t epoch, struct statement_batch *);
