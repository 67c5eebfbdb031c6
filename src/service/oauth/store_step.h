/* One transaction of the store.  After a failure each statement has no rows. */
#pragma once

#include "service/oauth/store.h"
#include "superset/store/own_schema.h"

/* Whether the row `x' belongs to a user who is still active, and still has that name. */
#define HAS_USER(x) \
	" EXISTS (SELECT FROM ab_user u" \
	" WHERE u.id = " x ".user_id AND u.username = " x ".username AND u.active)"

#define EPOCH(time) " floor(extract(epoch FROM " time "))::bigint"
#define FROM_NOW(seconds) " now() + " seconds "::bigint * interval '1 second'"

/* Copies of facetd take turns at `what', until the transaction ends. */
#define LOCK_SQL(what, number) \
	"SELECT pg_advisory_xact_lock(hashtext('facetd." what "'), " number ")"

/* It passes over locked rows, so as a transaction's last statement it cannot deadlock. */
#define PURGE_SQL(table, key) \
	"DELETE FROM facetd." table " WHERE " key " = ANY (ARRAY(SELECT " key \
	" FROM facetd." table " WHERE expires_at <= now() LIMIT 1000 FOR UPDATE SKIP LOCKED))"

struct store_step {
	struct oauth_store *store;
	struct arena *arena;
	struct own_transaction transaction;
	bool writes;
};

/* `kind' names the queue in which it waits.  store_end() or store_refuse() must follow. */
struct store_step store_begin_reading(struct oauth_store *, const char *kind);
struct store_step store_begin_writing(struct oauth_store *, const char *kind);

/* A constant statement and its parameters. */
#define STORE_RUN(step, sql, ...) store_run(step, PG_PREPARED(sql, __VA_ARGS__))
struct pg_rows store_run(struct store_step *, struct pg_statement);
void store_run_plain(struct store_step *, const char *sql);

/* Both commit what was written, and give OAUTH_UNAVAILABLE if anything failed. */
enum oauth_outcome store_end(struct store_step *);
enum oauth_outcome store_refuse(struct store_step *, const char *reason);

/* Parameters.  Text that is absent, or that PostgreSQL cannot hold, is NULL and matches nothing. */
const char *store_text(const struct store_step *, struct str);
const char *store_number(const struct store_step *, int64_t);
const char *store_hash(const struct store_step *, struct str secret);

/* The prefix, and 256 random bits. */
struct str store_new_secret(const struct store_step *, const char *prefix);
