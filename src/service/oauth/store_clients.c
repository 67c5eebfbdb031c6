/* Anyone may register a client, so those that nobody has approved are few and do not last. */
#include "base/base64.h"
#include "service/oauth/store_step.h"

#define ID_BYTES 18
#define UNAPPROVED_MAX 5000
#define UNAPPROVED_LIFETIME_S (INT64_C(7) * 86400)

/* clang-format off */

static const char insert_sql[] =
	"INSERT INTO facetd.clients (id, name, redirect_uris, secret_hash, expires_at)"
	" VALUES ($1, $2, $3, $4," FROM_NOW("$5") ") RETURNING" EPOCH("created_at");

static const char trim_sql[] =
	"DELETE FROM facetd.clients WHERE NOT is_approved AND id = ANY (ARRAY("
	" SELECT id FROM facetd.clients WHERE NOT is_approved ORDER BY created_at DESC OFFSET $1))";

static const char find_sql[] =
	"SELECT id, name, redirect_uris, secret_hash IS NOT NULL," EPOCH("created_at")
	" FROM facetd.clients WHERE id = $1 AND expires_at > now()";

static const char check_sql[] =
	"SELECT secret_hash IS NULL OR secret_hash = $2"
	" FROM facetd.clients WHERE id = $1 AND expires_at > now()";

static const char unknown[] = "the client is not registered, or its registration has expired";

/* clang-format on */

enum oauth_outcome
oauth_store_add_client(struct oauth_store *store, struct oauth_registration *client)
{
	struct store_step step = store_begin_writing(store, "register");
	const char *name = client->name.len > 0 ? store_text(&step, client->name) : "";
	struct pg_rows row;

	if (name == NULL)
		return store_refuse(&step, "the client's name is not text");
	client->id = base64_random(step.arena, ID_BYTES);
	client->secret = client->has_secret ? store_new_secret(&step, "facetd_cs_") : STR_NONE;
	store_run_plain(&step, LOCK_SQL("clients", "0"));
	row = STORE_RUN(&step, insert_sql, client->id.ptr, name,
	    arena_cstr(step.arena, json_text(step.arena, client->redirect_uris)),
	    client->has_secret ? store_hash(&step, client->secret) : NULL,
	    store_number(&step, UNAPPROVED_LIFETIME_S));
	client->created_at = pg_next_row(&row) ? pg_take_int(&row) : 0;
	STORE_RUN(&step, trim_sql, store_number(&step, UNAPPROVED_MAX));
	store_run_plain(&step, PURGE_SQL("clients", "id"));
	return store_end(&step);
}

enum oauth_outcome
oauth_store_find_client(struct oauth_store *store, struct str id, struct oauth_registration *client)
{
	struct store_step step = store_begin_reading(store, "client");
	struct pg_rows row = STORE_RUN(&step, find_sql, store_text(&step, id));

	*client = (struct oauth_registration){ 0 };
	if (!pg_next_row(&row))
		return store_refuse(&step, unknown);
	client->id = pg_take_str(&row);
	client->name = pg_take_str(&row);
	client->redirect_uris = json_read(step.arena, pg_take_str(&row), NULL);
	client->has_secret = pg_take_bool(&row);
	client->created_at = pg_take_int(&row);
	return store_end(&step);
}

enum oauth_outcome
oauth_store_check_client(struct oauth_store *store, struct str id, struct str secret)
{
	struct store_step step = store_begin_reading(store, "client");
	struct pg_rows row =
	    STORE_RUN(&step, check_sql, store_text(&step, id), store_hash(&step, secret));

	if (!pg_next_row(&row))
		return store_refuse(&step, unknown);
	return pg_take_bool(&row) ? store_end(&step) :
				    store_refuse(&step, "the client's secret is missing or wrong");
}
