/*
 * One answer for several calls: from an identical query that is running, or from the result
 * cache.  Row rules are part of a query's text, so equal queries may see equal rows.
 */
#pragma once

#include "core/cache.h"
#include "core/hash.h"
#include "warehouse/answer.h"

struct sharing;

/* A query that is running.  It lives on its leader's stack. */
struct flight {
	struct hash_entry slot;
	LIST_HEAD(, follower) followers;
};

/* A task that waits for a seat, to run a query. */
struct ticket {
	LIST_ENTRY(ticket) entry;
	struct line *line;
	struct task *task;
	bool is_called; /* it was woken, since another has begun to run that query */
};

/* It belongs to the arena. */
struct sharing *sharing_new(struct arena *, size_t cache_bytes);

/*
 * The key must hold all that decides the answer.  The answers below last as long as the arena
 * that is given, and their cells are not to be changed.
 */

/* A cached answer that is younger than `max_age_ms'. */
bool sharing_recall(
    struct sharing *, struct str key, int64_t max_age_ms, struct arena *, struct answer *);

bool sharing_is_running(const struct sharing *, struct str key);

/* Wait for the running query.  False if there is none, or its leader gave it up. */
bool sharing_follow(
    struct sharing *, struct str key, struct task *, struct arena *, struct answer *);

/* Before and after the wait for a seat. */
void sharing_line_up(struct sharing *, struct str key, struct task *, struct ticket *);
void sharing_step_out(struct sharing *, struct ticket *);

/* Before and after a query that was not running.  The key is borrowed. */
void sharing_lead(struct sharing *, struct str key, struct flight *);
void sharing_land(struct sharing *, struct flight *, const struct answer *);

/* Offer the cache the answer of a query that began then. */
void sharing_keep(struct sharing *, struct str key, const struct answer *, int64_t began_ms);
