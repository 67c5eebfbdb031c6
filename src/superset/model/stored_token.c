#include <stdlib.h>
#include <string.h>
#include <time.h>

#include "base/base64.h"
#include "base/cache.h"
#include "base/clock.h"
#include "base/log.h"
#include "superset/model/stored_token.h"

#define TOKEN_MAX_BYTES 512
#define HOLDERS_MAX_BYTES ((size_t)4 * 1024 * 1024)

struct stored_tokens {
	struct own_schema *schema;
	const char *resource;
	struct cache *holders; /* by a token's hash, of `struct holder' */
};

/* A token that has been refused is remembered as expired. */
struct holder {
	struct str text; /* as holder_sql joins it */
	int64_t expires_at;
	int64_t unconfirmed_until_ms; /* CLOCK_NEVER until its first use after a confirmation */
};

/* One row, even for no token.  It does not read the clock, so it can be cached. */
static const char holder_sql[] =
    "SELECT version, s.user_id || E'\\n' || t.scopes || E'\\n' || s.username, s.resource,"
    " floor(extract(epoch FROM least(t.expires_at, s.expires_at)))::bigint"
    " FROM (SELECT max(number) FROM facetd.migrations) AS latest (version)"
    " LEFT JOIN (facetd.access_tokens t JOIN facetd.sign_ins s ON s.id = t.sign_in_id)"
    " ON t.hash = $1";

struct stored_tokens *
stored_tokens_new(struct arena *arena, struct own_schema *schema, const char *resource)
{
	struct stored_tokens *tokens = ARENA_NEW(arena, struct stored_tokens);

	*tokens = (struct stored_tokens){ schema, resource,
		cache_new(arena, "tokens", HOLDERS_MAX_BYTES, free) };
	return tokens;
}

static enum mcp_admission
refuse(enum mcp_admission admission, const char *error)
{
	if (admission == MCP_UNVERIFIED)
		log_rate_limited(LOG_LEVEL_ERROR, "cannot verify a stored token: %s", error);
	else
		log_rate_limited(LOG_LEVEL_INFO, "a stored token was refused: %s", error);
	return admission;
}

static void
remember(struct stored_tokens *tokens, struct str hash, struct holder holder)
{
	size_t size = sizeof(holder) + holder.text.len;
	struct holder *kept = must(malloc(size));

	*kept = holder;
	kept->text.ptr = memcpy(kept + 1, holder.text.ptr, holder.text.len);
	cache_put(tokens->holders, hash, kept, size, NULL);
}

static bool
recall(struct stored_tokens *tokens, struct str hash, struct holder *holder)
{
	const struct holder *kept = cache_get(tokens->holders, hash, NULL);

	if (kept == NULL || kept->expires_at <= time(NULL) ||
	    kept->unconfirmed_until_ms <= clock_ms())
		return false;
	*holder = *kept;
	return true;
}

static enum mcp_admission
read_holder(
    struct stored_tokens *tokens, struct metadata *m, struct str hash, struct holder *holder)
{
	const char *params[] = { hash.ptr };
	struct pg_rows row = metadata_query_cached(m, PG_STATEMENT(holder_sql, params));

	if (!pg_next_row(&row))
		return refuse(MCP_UNVERIFIED, m->error.for_log);
	if (!own_schema_serves_sign_in(pg_take_int(&row)))
		return refuse(MCP_UNVERIFIED, "the schema facetd is of another release");
	if ((holder->text = pg_take_str(&row)).ptr == NULL)
		return refuse(MCP_BAD_TOKEN, "it is unknown or revoked");
	if (!str_is(pg_take_str(&row), tokens->resource))
		return refuse(MCP_BAD_TOKEN, "it was issued for another public_url");
	if ((holder->expires_at = pg_take_int(&row)) <= time(NULL))
		return refuse(MCP_BAD_TOKEN, "it has expired");
	holder->unconfirmed_until_ms = CLOCK_NEVER;
	return MCP_ADMITTED;
}

static enum mcp_admission
look_up(struct stored_tokens *tokens, struct task *task, struct str hash, struct holder *holder)
{
	struct own_transaction t;
	enum mcp_admission admission;

	if (own_schema_begin(&t, tokens->schema, task, "token"))
		admission = read_holder(tokens, t.metadata, hash, holder);
	else
		admission = refuse(t.state == OWN_SCHEMA_ABSENT ? MCP_BAD_TOKEN : MCP_UNVERIFIED,
		    own_schema_cause(&t));
	own_schema_end(&t);
	return admission;
}

static struct identity
identity_of(struct arena *arena, struct str holder)
{
	struct identity identity = { 0 };
	struct str scopes;

	str_cut(holder, "\n", &identity.user_id, &holder);
	str_cut(holder, "\n", &scopes, &identity.name);
	identity.scopes = json_split(arena, scopes, " ");
	return identity;
}

enum mcp_admission
stored_token_identify(struct stored_tokens *tokens, struct task *task, struct str token,
    int64_t grace_ms, struct identity *identity)
{
	struct arena *arena = task_arena(task);
	enum mcp_admission admission = MCP_ADMITTED;
	struct holder holder = { 0 };
	struct str hash;

	*identity = (struct identity){ 0 };
	if (token.len > TOKEN_MAX_BYTES)
		return refuse(MCP_BAD_TOKEN, "it is too long");
	hash = base64_sha256(arena, token);
	if (!recall(tokens, hash, &holder))
		admission = look_up(tokens, task, hash, &holder);
	if (admission != MCP_ADMITTED)
		return admission;
	*identity = identity_of(arena, arena_str(arena, holder.text));
	if (holder.unconfirmed_until_ms == CLOCK_NEVER) {
		holder.unconfirmed_until_ms = clock_ms() + grace_ms;
		remember(tokens, hash, holder);
	}
	return MCP_ADMITTED;
}

enum mcp_admission
stored_token_confirm(struct stored_tokens *tokens, struct metadata *m, struct str token,
    const struct identity *identity)
{
	struct str hash = base64_sha256(m->arena, token);
	struct holder holder = { 0 };
	enum mcp_admission admission = read_holder(tokens, m, hash, &holder);
	const char *expected = arena_printf(m->arena, "%.*s\n%s\n%.*s", STR_ARG(m->user.id),
	    json_join(m->arena, identity->scopes, " "), STR_ARG(m->user.username));

	if (admission == MCP_ADMITTED && !str_is(holder.text, expected))
		admission = refuse(MCP_BAD_TOKEN, "its user has been renamed");
	remember(
	    tokens, hash, admission == MCP_ADMITTED ? holder : (struct holder){ .text = STR("") });
	return admission;
}
