/*
 * Superset stores two hashes of a key: a quick one to find its row, and a password hash that
 * takes tens of milliseconds.  The first has 256 bits of the whole key, which is random and no
 * password, so to match it is to hold the key.  The second would only stall the reactor.
 */
#include <time.h>

#include <openssl/evp.h>

#include "base/log.h"
#include "superset/model/api_key.h"
#include "superset/store/parameters.h"
#include "superset/store/wall_clock.h"

#define KEY_MAX_BYTES 512
#define LOOKUP_HASH_BYTES 32

/* $1 the look-up hash, $2 the time on Superset's clock, in seconds as if that kept UTC. */
static const char key_sql[] =
    "SELECT u.id, u.username, k.scopes, k.active AND k.revoked_on IS NULL,"
    " k.expires_on <= to_timestamp($2::bigint) AT TIME ZONE 'UTC'"
    " FROM ab_api_key k JOIN ab_user u ON u.id = k.user_id WHERE k.lookup_hash = $1";

static const char *
lookup_hash(struct arena *arena, struct str key, struct str secret_key)
{
	uint8_t hash[LOOKUP_HASH_BYTES];
	struct buf hex = { .arena = arena };

	/* N = 2, r = 1, p = 1: the least work that scrypt can do. */
	if (EVP_PBE_scrypt(key.ptr, key.len, (const uint8_t *)secret_key.ptr, secret_key.len, 2, 1,
		1, 0, hash, sizeof(hash)) != 1)
		log_fatal("OpenSSL cannot do scrypt");
	for (size_t i = 0; i < sizeof(hash); i++)
		buf_printf(&hex, "%02x", hash[i]);
	return hex.data;
}

static enum api_key_table
look_up(struct metadata *m, struct str key, struct pg_rows *row)
{
	/* While Superset's clock is unknown, a key expires when it does in the earliest zone. */
	time_t now = wall_clock_is_known(m->user.options) ?
	    wall_clock_now(m->user.options) / 1000000 :
	    time(NULL) + WALL_CLOCK_MAX_OFFSET_S;
	const char *params[] = { lookup_hash(m->arena, key, m->user.options->secret_key),
		parameter_id(m->arena, now) };
	struct pg_statement statement = PG_STATEMENT(key_sql, params);

	if (m->error.code != ERROR_NONE)
		return API_KEYS_UNREADABLE;
	if (!metadata_run(m, &statement, 1))
		return str_is(str_from(m->session.sqlstate), SQLSTATE_NO_TABLE) ?
		    API_KEYS_ABSENT :
		    API_KEYS_UNREADABLE;
	metadata_close(m);
	*row = pg_rows(statement.rows);
	return API_KEYS_READABLE;
}

enum api_key_table
api_key_try_table(struct metadata *m)
{
	struct pg_rows row;

	return look_up(m, STR("none"), &row);
}

/* NULL for a key that was made without scopes. */
static const struct json *
scope_list(struct arena *arena, struct str text)
{
	return text.ptr != NULL ? json_split(arena, text, "," STR_BLANKS) : NULL;
}

static enum mcp_admission
refuse(const char *error)
{
	log_rate_limited(LOG_LEVEL_INFO, "an API key was refused: %s", error);
	return MCP_BAD_TOKEN;
}

enum mcp_admission
api_key_identify(
    struct superset *superset, struct task *task, struct str key, struct identity *identity)
{
	struct identity owner = { 0 };
	struct metadata *m;
	struct pg_rows row;

	*identity = owner;
	if (key.len > KEY_MAX_BYTES)
		return refuse("it is too long");
	m = metadata_open_anonymous(superset, task);
	switch (look_up(m, key, &row)) {
	case API_KEYS_ABSENT:
		return refuse("this release of Superset has no API keys");
	case API_KEYS_UNREADABLE:
		log_rate_limited(
		    LOG_LEVEL_ERROR, "cannot read Superset's API keys: %s", m->error.for_log);
		return MCP_UNVERIFIED;
	case API_KEYS_READABLE:
		break;
	}
	if (!pg_next_row(&row))
		return refuse("Superset has no such key");
	owner.user_id = pg_take_str(&row);
	owner.name = pg_take_str(&row);
	owner.scopes = scope_list(m->arena, pg_take_str(&row));
	if (!pg_take_bool(&row))
		return refuse("it is revoked or inactive");
	if (pg_take_bool(&row))
		return refuse("it has expired");
	if (owner.scopes != NULL && json_count(owner.scopes) == 0) {
		log_rate_limited(
		    LOG_LEVEL_INFO, "an API key was refused: its list of scopes is empty");
		return MCP_INSUFFICIENT_SCOPE;
	}
	*identity = owner;
	return MCP_ADMITTED;
}
