/* A transaction that writes, which follows a call's snapshot. */
#pragma once

#include "superset/store/metadata.h"

/*
 * End the snapshot, and begin a transaction that writes with the next round trip.  It may wait for
 * locks, so it takes its connection as a long job; a wait of 5 s fails it with ERROR_LOCKED.
 * Only a commit keeps its work, and in a dry run each commit is a rollback.
 * An attempt that fell short is refused.
 */
bool transaction_begin(struct metadata *);

/*
 * These two surround each wait for a commit, or for a write through Superset's API.  The first
 * fails the snapshot if the attempt fell short or the memory budget refuses the call.  Until the
 * second, the budget is not asked again.
 */
bool transaction_before_write(struct metadata *);
void transaction_after_write(struct metadata *, bool may_be_written);

/* Have one of a fixed set of statements sent with the next round trip. */
void transaction_add(struct metadata *, struct pg_statement);

/*
 * Queue the taking of an advisory lock, until the transaction ends.  Every facetd on this database
 * waits for it, and Superset does not.
 */
void transaction_lock(struct metadata *, const char *name, int64_t id);

/* Send what is queued, in one round trip. */
bool transaction_send(struct metadata *);

/* For a transaction with nothing queued.  It fails as transaction_save() does. */
enum error_code transaction_commit(struct metadata *);

/* The same, but a new transaction follows on the same connection, and takes over this lock. */
bool transaction_commit_keeping_lock(struct metadata *, const char *name, int64_t id);

/*
 * Send what is queued and commit, as a rule in one round trip.  If that is the transaction's first,
 * the writes must be harmless to repeat.  What was read ahead can still be taken.  After
 * ERROR_METADATA nothing was saved, and after ERROR_COMMIT_UNCONFIRMED that is not known.
 */
enum error_code transaction_save(struct metadata *);
