/* Taking a call's snapshot, and reading it through the cache. */
#pragma once

#include "superset/store/metadata.h"

#define SNAPSHOT_REVISION "(SELECT string_agg(version_num, ' ') FROM alembic_version)"

struct snapshots *snapshots_new(struct arena *);

/* Whether later snapshots read the change signal.  A snapshot that fails turns that off. */
void snapshots_use_signal(struct snapshots *, bool);

/*
 * Take a snapshot, and in the same round trip read `first', the user and the user's prefetch list,
 * as far as they are not cached.  One that `may_share' borrows another call's snapshot, if that
 * was taken after this function was called and all those rows are cached for it.
 */
bool snapshot_begin(struct metadata *, const struct pg_statement *first, bool may_share);

/*
 * A borrowed snapshot has no connection.  Replace it by one of the call's own, in which all that
 * the call has read must read the same; or else stop, and set `is_outdated'.
 */
bool snapshot_stop_sharing(struct metadata *);

/* The work of metadata_run_cached() and metadata_is_watched(). */
bool snapshot_run_cached(struct metadata *, struct pg_statement *, size_t count);
bool snapshot_is_watched(struct metadata *, const char *sql);

/* It reads all of the change signal, and has no `sql' if there is none. */
struct pg_statement snapshot_signal_statement(struct metadata *);

/*
 * Go on in a new snapshot, after a wait has closed the first.  What was read of the user must fit
 * what is read next, so this fails with ERROR_BUSY if their roles or the schema have changed.
 */
bool snapshot_resume(struct metadata *);

/* From now on nothing comes from the cache. */
void snapshot_leave(struct metadata *);

/*
 * The cache knows a statement by its address.  This gives SQL that was put together in a call one
 * lasting address, under a key that decides its text.  With no `sql' it only looks for the key.
 */
const char *snapshot_fixed_sql(struct metadata *, struct str key, const char *sql);
