/* Who is at the browser, for facetd's own pages. */
#include "service/oauth/store_step.h"

#define SESSIONS_PER_USER 20

/* clang-format off */

static const char insert_sql[] =
	"INSERT INTO facetd.browser_sessions (hash, user_id, username, vouched_at, expires_at)"
	" VALUES ($1, $2, $3, to_timestamp($4::bigint)," FROM_NOW("$5") ")";

static const char trim_sql[] =
	"DELETE FROM facetd.browser_sessions WHERE hash = ANY (ARRAY("
	" SELECT hash FROM facetd.browser_sessions WHERE user_id = $1"
	" ORDER BY expires_at DESC OFFSET $2))";

static const char find_sql[] =
	"SELECT user_id, username," EPOCH("vouched_at") " FROM facetd.browser_sessions b"
	" WHERE hash = $1 AND expires_at > now() AND" HAS_USER("b");

/* clang-format on */

enum oauth_outcome
oauth_store_add_session(
    struct oauth_store *store, const struct oauth_person *person, struct str *secret)
{
	struct store_step step = store_begin_writing(store, "session");
	const char *user_id = store_text(&step, person->id);

	*secret = store_new_secret(&step, "");
	STORE_RUN(&step, LOCK_SQL("users", "$1"), user_id);
	STORE_RUN(&step, insert_sql, store_hash(&step, *secret), user_id,
	    store_text(&step, person->username), store_number(&step, person->vouched_at),
	    store_number(&step, OAUTH_SESSION_LIFETIME_S));
	STORE_RUN(&step, trim_sql, user_id, store_number(&step, SESSIONS_PER_USER));
	store_run_plain(&step, PURGE_SQL("browser_sessions", "hash"));
	return store_end(&step);
}

enum oauth_outcome
oauth_store_find_session(struct oauth_store *store, struct str secret, struct oauth_person *person)
{
	struct store_step step = store_begin_reading(store, "session");
	struct pg_rows row = STORE_RUN(&step, find_sql, store_hash(&step, secret));

	*person = (struct oauth_person){ 0 };
	if (!pg_next_row(&row))
		return store_refuse(&step, "the session has ended");
	person->id = pg_take_str(&row);
	person->username = pg_take_str(&row);
	person->vouched_at = pg_take_int(&row);
	return store_end(&step);
}

enum oauth_outcome
oauth_store_end_session(struct oauth_store *store, struct str secret)
{
	struct store_step step = store_begin_writing(store, "session");

	STORE_RUN(&step, "DELETE FROM facetd.browser_sessions WHERE hash = $1",
	    store_hash(&step, secret));
	return store_end(&step);
}
