/* Each limit counts the attempts in a window that begins with the first of them. */
#include "service/oauth/store_step.h"

/* clang-format off */

static const char lock_sql[] = LOCK_SQL("attempts", "0");

static const char wait_sql[] =
	"SELECT ceil(extract(epoch FROM expires_at - now()))::bigint FROM facetd.attempts"
	" WHERE hash = $1 AND count >= $2::bigint AND expires_at > now()";

static const char count_sql[] =
	"INSERT INTO facetd.attempts AS a (hash, count, expires_at) VALUES ($1, 1," FROM_NOW("$2") ")"
	" ON CONFLICT (hash) DO UPDATE"
	" SET count = CASE WHEN a.expires_at > now() THEN a.count + 1 ELSE 1 END,"
	" expires_at = CASE WHEN a.expires_at > now() THEN a.expires_at ELSE excluded.expires_at END";

static const char refund_sql[] =
	"UPDATE facetd.attempts SET count = count - 1 WHERE hash = $1 AND count > 0";

/* clang-format on */

enum oauth_outcome
oauth_store_attempt(struct oauth_store *store, const struct oauth_limit *limits, size_t count,
    int64_t *retry_after_s)
{
	struct store_step step = store_begin_writing(store, "attempt");

	*retry_after_s = 0;
	store_run_plain(&step, lock_sql);
	for (size_t i = 0; i < count; i++) {
		struct pg_rows row = STORE_RUN(&step, wait_sql, store_hash(&step, limits[i].key),
		    store_number(&step, limits[i].attempts));
		int64_t wait_s = pg_next_row(&row) ? pg_take_int(&row) : 0;

		if (wait_s > *retry_after_s)
			*retry_after_s = wait_s;
	}
	if (*retry_after_s > 0)
		return store_refuse(&step, "there have been too many attempts");
	for (size_t i = 0; i < count; i++)
		STORE_RUN(&step, count_sql, store_hash(&step, limits[i].key),
		    store_number(&step, limits[i].window_s));
	store_run_plain(&step, PURGE_SQL("attempts", "hash"));
	return store_end(&step);
}

enum oauth_outcome
oauth_store_refund_attempt(
    struct oauth_store *store, const struct oauth_limit *limits, size_t count)
{
	struct store_step step = store_begin_writing(store, "attempt");

	store_run_plain(&step, lock_sql);
	for (size_t i = 0; i < count; i++)
		STORE_RUN(&step, refund_sql, store_hash(&step, limits[i].key));
	return store_end(&step);
}
