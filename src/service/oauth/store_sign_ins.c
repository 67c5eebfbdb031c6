/*
 * Sign-ins, with their codes and tokens.  A step locks the sign-in's row before it touches those,
 * so two copies of facetd cannot both use one code or one refresh token.
 */
#include <time.h>

#include "base/buf.h"
#include "base/log.h"
#include "service/oauth/store_step.h"
#include "superset/model/stored_token.h"

#define REFRESH_PREFIX "facetd_rt_"

#define SIGN_INS_PER_USER 100 /* with clients; and as many named tokens */
#define ACCESS_TOKENS_PER_SIGN_IN 10

/* Clients refresh from several requests at once, and again after a reply that was lost. */
#define REFRESH_GRACE_S 30

/* A client keeps its ID, and cannot tell at the consent page that it should register again. */
#define CLIENT_GRACE_S (INT64_C(365) * 86400)

/* clang-format off */

static const char lock_user_sql[] = LOCK_SQL("users", "$1");
static const char purge_sql[] = PURGE_SQL("sign_ins", "id");

static const char insert_sql[] =
	"INSERT INTO facetd.sign_ins"
	" (user_id, username, name, client_id, redirect_uri, resource, scopes, expires_at)"
	" VALUES ($1, $2, $3, $4, $5, $6, $7," FROM_NOW("$8") ") RETURNING id";

static const char insert_code_sql[] =
	"INSERT INTO facetd.codes (hash, sign_in_id, challenge, expires_at, sign_in_expires_at)"
	" SELECT $1, id, $3, expires_at, to_timestamp($4::bigint) FROM facetd.sign_ins WHERE id = $2";

static const char approve_client_sql[] =
	"UPDATE facetd.clients SET is_approved = true,"
	" expires_at = greatest(expires_at, to_timestamp($2::bigint)) WHERE id = $1";

static const char trim_sql[] =
	"DELETE FROM facetd.sign_ins WHERE id = ANY (ARRAY(SELECT id FROM facetd.sign_ins"
	" WHERE user_id = $1 AND client_id IS NOT NULL AND expires_at > now()"
	" ORDER BY id DESC OFFSET $2))";

static const char count_named_sql[] =
	"SELECT count(*) FROM facetd.sign_ins"
	" WHERE user_id = $1 AND client_id IS NULL AND expires_at > now()";

/* The fields of a `struct held_sign_in'.  $2 is the client's ID, and $3 the resource. */
#define HELD_FIELDS \
	"s.id, s.username, s.scopes, s.client_id = $2, s.resource = $3, s.expires_at > now()," \
	HAS_USER("s")

static const char by_code_sql[] =
	"SELECT " HELD_FIELDS ", s.redirect_uri, c.challenge, s.refresh_hash IS NOT NULL,"
	" least(c.expires_at, c.sign_in_expires_at) > now()"
	" FROM facetd.codes c JOIN facetd.sign_ins s ON s.id = c.sign_in_id"
	" WHERE c.hash = $1 FOR UPDATE OF s";

/* The salt is NULL once the last refresh is $4 seconds old. */
static const char by_family_sql[] =
	"SELECT " HELD_FIELDS ", s.refresh_hash,"
	" CASE WHEN now() < s.refreshed_at + $4::bigint * interval '1 second' THEN s.refresh_salt END"
	" FROM facetd.sign_ins s WHERE s.family_hash = $1 FOR UPDATE OF s";

static const char start_sql[] =
	"UPDATE facetd.sign_ins s SET family_hash = $2, refresh_hash = $3,"
	" expires_at = c.sign_in_expires_at"
	" FROM facetd.codes c WHERE s.id = $1 AND c.sign_in_id = s.id";

static const char rotate_sql[] =
	"UPDATE facetd.sign_ins SET refresh_hash = $2, refresh_salt = $3,"
	" refreshed_at = clock_timestamp() WHERE id = $1";

static const char insert_access_sql[] =
	"INSERT INTO facetd.access_tokens (hash, sign_in_id, scopes, expires_at)"
	" SELECT $1, id, $3, least(expires_at," FROM_NOW("$4") ") FROM facetd.sign_ins WHERE id = $2"
	" RETURNING" EPOCH("expires_at - now()");

static const char trim_access_sql[] =
	"DELETE FROM facetd.access_tokens WHERE sign_in_id = $1 AND hash <> ALL (ARRAY("
	" SELECT hash FROM facetd.access_tokens WHERE sign_in_id = $1 AND expires_at > now()"
	" ORDER BY created_at DESC LIMIT $2))";

static const char revoke_token_sql[] =
	"DELETE FROM facetd.sign_ins WHERE client_id = $1 AND (family_hash = $2"
	" OR id = (SELECT sign_in_id FROM facetd.access_tokens WHERE hash = $3))";

/* $1 is false for everyone's, or else $2 and $3 are the person's ID and name. */
#define IS_THEIRS " (NOT $1::boolean OR user_id = $2 AND username = $3)"
#define IS_LISTED " expires_at > now() AND (client_id IS NULL OR refresh_hash IS NOT NULL)"

static const char list_sql[] =
	"SELECT id, username, name, client_id, redirect_uri, scopes,"
	EPOCH("created_at") "," EPOCH("expires_at")
	" FROM facetd.sign_ins WHERE" IS_THEIRS " AND" IS_LISTED " ORDER BY id DESC";

static const char revoke_sql[] =
	"DELETE FROM facetd.sign_ins WHERE" IS_THEIRS " AND id = $4 RETURNING id";

static const char revoke_user_sql[] =
	"WITH sessions AS (DELETE FROM facetd.browser_sessions WHERE username = $1),"
	" ended AS (DELETE FROM facetd.sign_ins WHERE username = $1 RETURNING *)"
	" SELECT count(*) FROM ended WHERE" IS_LISTED;

/* clang-format on */

/* A sign-in whose row is locked. */
struct held_sign_in {
	const char *id;
	struct str username, scopes;
	bool is_clients, is_for_resource, is_current, has_user;
};

static const struct auth_options *
options_of(const struct store_step *step)
{
	return auth_get_options(step->store->service->auth);
}

/* With single spaces, as a token's holder is compared. */
static const char *
scopes_param(const struct store_step *step, struct str scopes)
{
	return store_text(step,
	    str_from(json_join(step->arena, json_split(step->arena, scopes, STR_BLANKS), " ")));
}

/* Returns its ID.  The user must be locked. */
static const char *
insert_sign_in(struct store_step *step, const struct oauth_approval *a, int64_t lifetime_s)
{
	struct pg_rows row = STORE_RUN(step, insert_sql, store_text(step, a->person.id),
	    store_text(step, a->person.username),
	    a->client_name.len > 0 ? store_text(step, a->client_name) : "",
	    store_text(step, a->client_id), store_text(step, a->redirect_uri),
	    options_of(step)->resource, scopes_param(step, a->scopes),
	    store_number(step, lifetime_s));

	return pg_next_row(&row) ? pg_take_str(&row).ptr : NULL;
}

/* Returns the seconds for which it lasts. */
static int64_t
insert_access_token(struct store_step *step, const char *id, struct str scopes, int64_t lifetime_s,
    struct str *token)
{
	struct pg_rows row;

	*token = store_new_secret(step, STORED_TOKEN_PREFIX);
	row = STORE_RUN(step, insert_access_sql, store_hash(step, *token), id,
	    scopes_param(step, scopes), store_number(step, lifetime_s));
	return pg_next_row(&row) ? pg_take_int(&row) : 0;
}

enum oauth_outcome
oauth_store_add_code(struct oauth_store *store, const struct oauth_approval *a, struct str *code)
{
	struct store_step step = store_begin_writing(store, "approve");
	int64_t expires_at = a->person.vouched_at + options_of(&step)->sign_in_lifetime;
	const char *user_id = store_text(&step, a->person.id), *id;

	if (store_text(&step, a->client_id) == NULL || store_text(&step, a->challenge) == NULL ||
	    store_text(&step, a->redirect_uri) == NULL ||
	    (a->client_name.len > 0 && store_text(&step, a->client_name) == NULL))
		return store_refuse(&step, "a part of the request is not text");
	if (expires_at <= time(NULL))
		return store_refuse(&step, "the sign-in is too old; sign in again");
	*code = store_new_secret(&step, "");
	STORE_RUN(&step, lock_user_sql, user_id);
	id = insert_sign_in(&step, a, OAUTH_CODE_LIFETIME_S);
	STORE_RUN(&step, insert_code_sql, store_hash(&step, *code), id,
	    store_text(&step, a->challenge), store_number(&step, expires_at));
	STORE_RUN(&step, approve_client_sql, store_text(&step, a->client_id),
	    store_number(&step, expires_at + CLIENT_GRACE_S));
	STORE_RUN(&step, trim_sql, user_id, store_number(&step, SIGN_INS_PER_USER));
	store_run_plain(&step, purge_sql);
	return store_end(&step);
}

struct str
oauth_store_token_name(struct str typed)
{
	struct str name = str_trim(typed, STR_BLANKS);

	return name.len > 0 && str_count_characters(name) <= OAUTH_TOKEN_NAME_MAX_CHARACTERS ?
	    name :
	    STR_NONE;
}

enum oauth_outcome
oauth_store_add_named_token(struct oauth_store *store, const struct oauth_person *person,
    struct str name, struct str scopes, int64_t lifetime_s, struct str *token)
{
	struct store_step step = store_begin_writing(store, "approve");
	const struct oauth_approval a = {
		.person = *person, .client_name = name, .scopes = scopes
	};
	const char *user_id = store_text(&step, person->id);
	struct pg_rows row;

	if (store_text(&step, name) == NULL)
		return store_refuse(&step, "the token's name is not text");
	if (lifetime_s < 1 || lifetime_s > options_of(&step)->token_lifetime_max)
		return store_refuse(&step, "the lifetime is longer than token_lifetime_max allows");
	STORE_RUN(&step, lock_user_sql, user_id);
	row = STORE_RUN(&step, count_named_sql, user_id);
	if (pg_next_row(&row) && pg_take_int(&row) >= SIGN_INS_PER_USER)
		return store_refuse(&step,
		    arena_printf(step.arena, "a user may have at most %d named tokens; revoke one",
			SIGN_INS_PER_USER));
	insert_access_token(
	    &step, insert_sign_in(&step, &a, lifetime_s), scopes, lifetime_s, token);
	store_run_plain(&step, purge_sql);
	return store_end(&step);
}

static struct held_sign_in
take_held(struct pg_rows *row)
{
	struct held_sign_in held;

	held.id = pg_take_str(row).ptr;
	held.username = pg_take_str(row);
	held.scopes = pg_take_str(row);
	held.is_clients = pg_take_bool(row);
	held.is_for_resource = pg_take_bool(row);
	held.is_current = pg_take_bool(row);
	held.has_user = pg_take_bool(row);
	return held;
}

/* Why it gets no more tokens; or NULL. */
static const char *
held_error(const struct held_sign_in *held)
{
	if (!held->is_for_resource)
		return "the sign-in is for another resource";
	if (!held->is_current)
		return "the sign-in has expired; sign in again";
	return held->has_user ? NULL : "the user is no longer active in Superset";
}

/* Either the client or a thief has presented it before, and nobody can tell which. */
static enum oauth_outcome
end_replayed(struct store_step *step, const struct held_sign_in *held, const char *what)
{
	STORE_RUN(step, "DELETE FROM facetd.sign_ins WHERE id = $1", held->id);
	log_warning("a %s was used twice, so sign-in %s of \"%.*s\" is ended", what, held->id,
	    STR_ARG(held->username));
	return store_refuse(step,
	    arena_printf(step->arena,
		"the %s was used before, so the sign-in has ended; sign in again", what));
}

static enum oauth_outcome
issue(struct store_step *step, const struct held_sign_in *held, struct str refresh_token,
    struct str scopes, struct oauth_tokens *tokens)
{
	const char *id = held->id;

	tokens->username = held->username;
	tokens->refresh = refresh_token;
	tokens->scopes = str_from(scopes_param(step, scopes));
	tokens->expires_in =
	    insert_access_token(step, id, scopes, OAUTH_ACCESS_LIFETIME_S, &tokens->access);
	STORE_RUN(step, trim_access_sql, id, store_number(step, ACCESS_TOKENS_PER_SIGN_IN));
	store_run_plain(step, purge_sql);
	return store_end(step);
}

enum oauth_outcome
oauth_store_redeem(
    struct oauth_store *store, const struct oauth_redemption *r, struct oauth_tokens *tokens)
{
	struct store_step step = store_begin_writing(store, "redeem");
	struct pg_rows row = STORE_RUN(&step, by_code_sql, store_hash(&step, r->code),
	    store_text(&step, r->client_id), options_of(&step)->resource);
	struct held_sign_in held;
	struct str redirect_uri, family, token;

	if (!pg_next_row(&row))
		return store_refuse(&step, "the code is unknown, expired or revoked");
	held = take_held(&row);
	redirect_uri = pg_take_str(&row);
	if (!held.is_clients)
		return store_refuse(&step, "the code was issued to another client");
	if (r->redirect_uri.ptr != NULL && !str_eq(r->redirect_uri, redirect_uri))
		return store_refuse(&step, "redirect_uri is not the one that the code was sent to");
	if (!str_is(pg_take_str(&row), store_hash(&step, r->verifier)))
		return store_refuse(&step, "code_verifier does not match the code's challenge");
	if (pg_take_bool(&row))
		return end_replayed(&step, &held, "code");
	if (!pg_take_bool(&row))
		return store_refuse(&step, "the code has expired");
	if (held_error(&held) != NULL)
		return store_refuse(&step, held_error(&held));
	family = store_new_secret(&step, REFRESH_PREFIX);
	token = store_new_secret(&step, arena_printf(step.arena, "%.*s.", STR_ARG(family)));
	STORE_RUN(&step, start_sql, held.id, store_hash(&step, family), store_hash(&step, token));
	return issue(&step, &held, token, held.scopes, tokens);
}

static struct str
family_of(struct str refresh_token)
{
	struct str family, rest;

	str_cut(refresh_token, ".", &family, &rest);
	return family;
}

/* It takes both the token, which only the client has, and the salt, which only the store has. */
static struct str
successor_of(const struct store_step *step, struct str token, struct str salt)
{
	struct buf seed = { .arena = step->arena };
	struct str family = family_of(token);

	buf_add(&seed, salt);
	buf_add(&seed, token);
	return str_printf(
	    step->arena, "%.*s.%s", STR_ARG(family), store_hash(step, buf_str(&seed)));
}

static bool
is_within(struct str asked, struct str granted)
{
	struct str word;

	while (str_next_word(&asked, " ", &word))
		if (!str_has_word(granted, " ", word))
			return false;
	return true;
}

enum oauth_outcome
oauth_store_refresh(struct oauth_store *store, struct str token, struct str client_id,
    struct str scopes, struct oauth_tokens *tokens)
{
	struct store_step step = store_begin_writing(store, "refresh");
	struct pg_rows row = STORE_RUN(&step, by_family_sql, store_hash(&step, family_of(token)),
	    store_text(&step, client_id), options_of(&step)->resource,
	    store_number(&step, REFRESH_GRACE_S));
	struct held_sign_in held;
	struct str current_hash, salt, next;
	bool is_current;

	if (!pg_next_row(&row))
		return store_refuse(&step, "the refresh token is unknown, expired or revoked");
	held = take_held(&row);
	if (!held.is_clients)
		return store_refuse(&step, "the refresh token was issued to another client");
	current_hash = pg_take_str(&row);
	is_current = str_is(current_hash, store_hash(&step, token));
	salt = is_current ? store_new_secret(&step, "") : pg_take_str(&row);
	next = successor_of(&step, token, salt);
	if (!is_current && (salt.len == 0 || !str_is(current_hash, store_hash(&step, next))))
		return end_replayed(&step, &held, "refresh token");
	if (held_error(&held) != NULL)
		return store_refuse(&step, held_error(&held));
	if (!is_within(scopes, held.scopes))
		return store_refuse(&step, "the scope is wider than the user approved") ==
			OAUTH_REFUSED ?
		    OAUTH_SCOPE_REFUSED :
		    OAUTH_UNAVAILABLE;
	if (is_current)
		STORE_RUN(&step, rotate_sql, held.id, store_hash(&step, next), salt.ptr);
	return issue(
	    &step, &held, next, str_trim(scopes, " ").len > 0 ? scopes : held.scopes, tokens);
}

enum oauth_outcome
oauth_store_revoke_token(struct oauth_store *store, struct str token, struct str client_id)
{
	struct store_step step = store_begin_writing(store, "revoke");

	STORE_RUN(&step, revoke_token_sql, store_text(&step, client_id),
	    store_hash(&step, family_of(token)), store_hash(&step, token));
	return store_end(&step);
}

/* The three parameters of IS_THEIRS. */
#define PERSON_PARAMS(step, person) \
	(person) != NULL ? "true" : "false", \
	    (person) != NULL ? store_text(step, (person)->id) : NULL, \
	    (person) != NULL ? store_text(step, (person)->username) : NULL

enum oauth_outcome
oauth_store_list(
    struct oauth_store *store, const struct oauth_person *person, struct oauth_sign_ins *list)
{
	struct store_step step = store_begin_reading(store, "list");
	struct pg_rows row = STORE_RUN(&step, list_sql, PERSON_PARAMS(&step, person));

	*list = (struct oauth_sign_ins){ 0 };
	while (pg_next_row(&row)) {
		struct oauth_sign_in *item = ARENA_PUSH(step.arena, list->items, list->count);

		item->id = pg_take_int(&row);
		item->username = pg_take_str(&row);
		item->name = pg_take_str(&row);
		item->client_id = pg_take_str(&row);
		item->redirect_uri = pg_take_str(&row);
		item->scopes = pg_take_str(&row);
		item->created_at = pg_take_int(&row);
		item->expires_at = pg_take_int(&row);
	}
	return store_end(&step);
}

enum oauth_outcome
oauth_store_revoke(struct oauth_store *store, const struct oauth_person *person, int64_t id)
{
	struct store_step step = store_begin_writing(store, "list");
	struct pg_rows row =
	    STORE_RUN(&step, revoke_sql, PERSON_PARAMS(&step, person), store_number(&step, id));

	return pg_next_row(&row) ? store_end(&step) :
				   store_refuse(&step, "there is no such sign-in or token");
}

enum oauth_outcome
oauth_store_revoke_user(struct oauth_store *store, struct str username, int64_t *count)
{
	struct store_step step = store_begin_writing(store, "list");
	struct pg_rows row = STORE_RUN(&step, revoke_user_sql, store_text(&step, username));

	*count = pg_next_row(&row) ? pg_take_int(&row) : 0;
	return store_end(&step);
}
