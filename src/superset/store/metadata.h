/*
 * Superset's metadata database.  A call reads it in one snapshot, taken after
 * the call arrived: a change in Superset binds the very next call, and no call
 * can see a new grant yet miss the row rule that came with it.
 *
 * The snapshot closes by itself, and gives its connection back, when its task waits for anything
 * else or takes another snapshot.  So does a transaction that writes, which is then rolled back.
 * What was read stays, but a later statement is a bug: it is logged, and fails the call.
 */
#pragma once

#include "auth/auth.h"
#include "base/error.h"
#include "http/client.h"
#include "superset/store/effective.h"
#include "superset/store/metadata_cache.h"
#include "superset/store/user.h"

struct change_record;
struct snapshots;
struct superset;

/* What facetd's role may write.  Each level takes in those before it; see write/privileges.c. */
enum writes {
	WRITES_NOTHING,
	WRITES_LINKS,
	WRITES_OBJECTS, /* changes charts and dashboards, and adds charts */
	WRITES_DASHBOARDS, /* also adds dashboards, and takes charts off them */
	WRITES_DELETIONS, /* also deletes charts and dashboards, and puts them back */
	WRITES_DATASETS, /* also changes and deletes datasets, with their columns and metrics */
};

/* One run of a tool, which may span several snapshots. */
struct attempt {
	bool fell_short; /* its work is void: see call_load_datasets() */
	bool has_written; /* or may have, so it cannot be run again */
	bool is_dry_run; /* what it saves is rolled back */
	const char *tool; /* its name, for the history */
	struct change_record *record; /* of what it has saved: see write/record.h */
	const struct permalink *url_state; /* what a URL among its arguments selects */
};

/* One call's snapshot.  It and all that is read through it belong to the task's arena. */
struct metadata {
	struct superset *superset;
	struct http_client *http;
	struct cache *settings; /* by json_metadata, of `struct cached_settings' */
	struct cache *words; /* for search/: values that free() releases */
	struct arena *arena;
	struct attempt *attempt; /* NULL outside a call */
	struct pg_session session;
	struct error error; /* the first failure stays */
	bool is_closed;
	bool is_writing; /* from transaction_begin() until it closes */
	bool is_held; /* it stays open through a wait: for its own database, or see api/allows.h */
	struct str revision;
	enum writes may_write; /* by the privileges of facetd's role */
	bool keeps_history; /* it may also use the table facetd.history */
	const struct user user; /* only metadata.c changes it */

	bool is_outdated; /* it failed only because it was shared; a new one would do */

	/* Kept by metadata.c and snapshot.c. */
	struct snapshots *snapshots;
	struct versions versions; /* without an epoch once the snapshot has ended */
	bool is_shared, is_prefetch_due;
	struct statement_batch shared_reads, expected;
	struct pg_statement user_statement;
	struct prefetch_list prefetch;
};

/* What one text of json_metadata gives, as the fields of a dashboard. */
struct cached_settings {
	struct arena *arena; /* holds this struct */
	struct dashboard *fields;
};

/*
 * Borrows the options.  `ask_permissions' gives those of a user with a role from FAB_ROLES.
 * NULL if libpq cannot read the `metadata' setting.
 */
struct superset *superset_new(struct arena *, struct reactor *, struct http_client *,
    const struct superset_options *, struct str (*ask_permissions)(struct metadata *));

/* Where each call's options come from. */
struct effective *superset_effective(const struct superset *);

/* Take a snapshot, and read the user or the guest role that the identity stands for. */
struct metadata *metadata_open(struct superset *, struct task *, const struct identity *);

/*
 * The same, but calls that wait together may share a snapshot and its cached rows.  A later read
 * may then fail with `is_outdated', and the caller starts again with metadata_open().
 */
struct metadata *metadata_open_shared(struct superset *, struct task *, const struct identity *);

/* Trade a shared snapshot for one with a connection now, and not with the first uncached read. */
bool metadata_stop_sharing(struct metadata *);

/* Wait for a connection now, and not with the first statement. */
bool metadata_connect(struct metadata *);

/* Run a batch in the snapshot; false if it fails, or the snapshot already has. */
bool metadata_run(struct metadata *, struct pg_statement *, size_t count);

/* metadata_run() through the cache, for fixed SQL whose rows depend only on the snapshot. */
bool metadata_run_cached(struct metadata *, struct pg_statement *, size_t count);

/* Have a statement join the snapshot's next read into the cache, where its reader will find it. */
void metadata_prefetch(struct metadata *, struct pg_statement);

/* Whether the change signal keeps such a statement's rows cached until its own tables change. */
bool metadata_is_watched(struct metadata *, const char *sql);

/* Run one statement.  It has no rows if the snapshot fails. */
struct pg_rows metadata_query(struct metadata *, struct pg_statement);
struct pg_rows metadata_query_cached(struct metadata *, struct pg_statement);

/*
 * metadata_query() for rows that the caller can do without.  If the server refuses the statement
 * or needs longer than `limit_ms', this logs why and returns false, and the snapshot goes on.
 */
bool metadata_try_query(struct metadata *, struct pg_statement, int limit_ms, struct pg_rows *);

/* The first field of the statement's first row; STR_NONE without one. */
struct str metadata_read_one(struct metadata *, struct pg_statement);

/*
 * In a transaction that writes, once the row is locked: read `user' afresh, with the roles
 * and permissions that they have now.  The caller then tests these again.
 */
bool metadata_refresh_user(struct metadata *);

/* Give up, and return false.  An earlier failure stays. */
bool metadata_stop(struct metadata *, enum error_code, const char *message);

/* Set memory aside for a long parse, as task_reserve() does.  If that fails, so does the snapshot.
 */
struct arena *metadata_reserve(struct metadata *, size_t bytes);

/* Give up because the task is interrupted, and return false. */
bool metadata_stop_interrupted(struct metadata *);

/* Close it now.  For the code that opened it; a tool never needs to. */
void metadata_close(struct metadata *);

/* A snapshot without a user, to learn whether the database can be read and trusted. */
struct metadata *metadata_open_anonymous(struct superset *, struct task *);

/* The tables that facetd's role may not read, as "a, b"; STR_NONE if there are none. */
struct str metadata_unreadable_tables(struct metadata *);

/* The rows of changes_statement(); none without speedup.sql. */
struct pg_rows metadata_read_signal(struct metadata *);

/* Whether this call's queries pass by the result cache. */
void metadata_skip_result_cache(struct metadata *, bool);

/*
 * For extensions: {id, username, email, first_name, last_name, roles}; NULL if the snapshot fails.
 * From then on, user_can() knows the user's permissions on every class.
 */
const struct json *metadata_read_profile(struct metadata *);
