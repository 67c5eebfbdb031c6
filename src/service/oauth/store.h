/*
 * What sign-in keeps in the schema facetd.  Each function is one transaction, so any copy of facetd
 * can serve any step, and none holds a connection afterwards.  The store makes every secret, and
 * keeps only its hash.  It binds each code and token to this server's resource, and purges what has
 * expired as it adds rows.  Any text may be passed in.  Answers live in the task's arena.  Times
 * are seconds since 1970, and scopes are words with spaces between.
 */
#pragma once

#include "service/call.h"

#define OAUTH_CODE_LIFETIME_S 120
#define OAUTH_ACCESS_LIFETIME_S 3600
#define OAUTH_SESSION_LIFETIME_S 900
#define OAUTH_TOKEN_NAME_MAX_CHARACTERS 100

enum oauth_outcome {
	OAUTH_DONE,
	OAUTH_REFUSED, /* unknown, expired, revoked, replayed, not theirs, or past a limit */
	OAUTH_SCOPE_REFUSED, /* only from oauth_store_refresh() */
	OAUTH_UNAVAILABLE, /* the schema is missing or of another version, or the database failed */
};

/* Initialize with the service and the task. */
struct oauth_store {
	const struct service *service;
	struct task *task;

	/* Of the last outcome but OAUTH_DONE: ASCII that anyone may read.  The log has the rest. */
	const char *reason;
};

/* Clients that have registered. */

struct oauth_registration {
	struct str id;
	struct str name;
	const struct json *redirect_uris; /* a list of strings */
	bool has_secret;
	struct str secret; /* known only as it is made */
	int64_t created_at;
};

/* Sets `id', `created_at' and `secret'.  The oldest of those that nobody has approved make room. */
enum oauth_outcome oauth_store_add_client(struct oauth_store *, struct oauth_registration *);
enum oauth_outcome oauth_store_find_client(
    struct oauth_store *, struct str id, struct oauth_registration *);

/* Refused unless the client is registered and has either this secret or none. */
enum oauth_outcome oauth_store_check_client(struct oauth_store *, struct str id, struct str secret);

/* People.  What they hold is good only while an active user has both this ID and this name. */

struct oauth_person {
	struct str id; /* in decimal */
	struct str username;
	int64_t vouched_at; /* when Superset last said who they are */
};

/* `*secret' is for a cookie, and lasts OAUTH_SESSION_LIFETIME_S. */
enum oauth_outcome oauth_store_add_session(
    struct oauth_store *, const struct oauth_person *, struct str *secret);
enum oauth_outcome oauth_store_find_session(
    struct oauth_store *, struct str secret, struct oauth_person *);
enum oauth_outcome oauth_store_end_session(struct oauth_store *, struct str secret);

/* Sign-ins, each of which ends sign_in_lifetime after Superset vouched for the person. */

struct oauth_approval {
	struct oauth_person person;
	struct str client_id; /* of a registration, or the URL of a client's document */
	struct str client_name;
	struct str redirect_uri;
	struct str challenge; /* PKCE's, by S256 */
	struct str scopes;
};

struct oauth_redemption {
	struct str code, client_id, verifier;
	struct str redirect_uri; /* compared unless absent */
};

struct oauth_tokens {
	struct str access, refresh;
	struct str username, scopes;
	int64_t expires_in; /* of the access token */
};

enum oauth_outcome oauth_store_add_code(
    struct oauth_store *, const struct oauth_approval *, struct str *code);

/* A code that is presented again, with all else right, ends its sign-in. */
enum oauth_outcome oauth_store_redeem(
    struct oauth_store *, const struct oauth_redemption *, struct oauth_tokens *);

/*
 * So does a refresh token, but for the one just replaced, which for a short while gets the same
 * successor again.  `scopes', unless empty, narrow the new access token.
 */
enum oauth_outcome oauth_store_refresh(struct oauth_store *, struct str refresh_token,
    struct str client_id, struct str scopes, struct oauth_tokens *);

/* End the sign-in of an access or refresh token, if it is that client's.  Never refused. */
enum oauth_outcome oauth_store_revoke_token(
    struct oauth_store *, struct str token, struct str client_id);

/* A token's name as it was typed, less the blanks around it.  Absent if that is empty or too long.
 */
struct str oauth_store_token_name(struct str typed);

/* A sign-in with no client and one token.  Refused past token_lifetime_max, or with too many. */
enum oauth_outcome oauth_store_add_named_token(struct oauth_store *, const struct oauth_person *,
    struct str name, struct str scopes, int64_t lifetime_s, struct str *token);

struct oauth_sign_in {
	int64_t id;
	struct str username;
	struct str name; /* of the client or the token */
	struct str client_id, redirect_uri; /* absent for a named token */
	struct str scopes;
	int64_t created_at, expires_at;
};

struct oauth_sign_ins {
	struct oauth_sign_in *items;
	size_t count;
};

/* Newest first.  In both, a person of NULL stands for everyone. */
enum oauth_outcome oauth_store_list(
    struct oauth_store *, const struct oauth_person *, struct oauth_sign_ins *);
enum oauth_outcome oauth_store_revoke(
    struct oauth_store *, const struct oauth_person *, int64_t sign_in_id);

/* End all the sign-ins and sessions of the user with this name, active or not. */
enum oauth_outcome oauth_store_revoke_user(
    struct oauth_store *, struct str username, int64_t *sign_in_count);

/* Attempts. */

struct oauth_limit {
	struct str key; /* such as "password emma"; stored as a hash */
	int64_t attempts, window_s;
};

/*
 * Count one attempt against each limit.  If any is used up, nothing is written, the attempt is
 * refused, and `*retry_after_s' is set.  To bound the rows, let one of the keys be a constant.
 */
enum oauth_outcome oauth_store_attempt(
    struct oauth_store *, const struct oauth_limit *, size_t count, int64_t *retry_after_s);

/* Take back one attempt from each, as when it succeeded. */
enum oauth_outcome oauth_store_refund_attempt(
    struct oauth_store *, const struct oauth_limit *, size_t count);
