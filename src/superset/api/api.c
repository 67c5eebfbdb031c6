#include <arpa/inet.h>
#include <stdio.h>
#include <string.h>
#include <time.h>

#include <openssl/hmac.h>
#include <openssl/sha.h>

#include "auth/jwt.h"
#include "base/base64.h"
#include "base/log.h"
#include "superset/api/send.h"

#define REPLY_MAX_BYTES ((size_t)16 << 20)
#define ROWS_MAX_BYTES ((size_t)64 << 20)
#define ROWS_DEPTH 3 /* {"result": [{"data": ...}]} */
#define TOKEN_LIFE_S 60
#define CLOCK_SKEW_S 60
#define CAUSE_CHARACTERS 300
#define CONSENT_URL_MAX 8192

static const char *
bearer_token(const struct api *api)
{
	const struct user *user = api->user;
	struct str secret = user->options->jwt_secret_key;
	struct json *claims = json_new_object(api->arena);

	json_put_str(claims, "sub", user->id);
	json_put_cstr(claims, "type", "access");
	json_put_int(claims, "exp", time(NULL) + TOKEN_LIFE_S);
	return arena_printf(api->arena, "Authorization: Bearer %s",
	    jwt_sign(api->arena,
		jwt_key_for_signing(
		    api->arena, secret.len > 0 ? secret : user->options->secret_key),
		claims)
		.ptr);
}

static struct str
hmac_sha1(struct arena *arena, struct str key, struct str text)
{
	uint8_t mac[SHA_DIGEST_LENGTH];

	if (HMAC(EVP_sha1(), key.ptr, (int)key.len, (const uint8_t *)text.ptr, text.len, mac,
		NULL) == NULL)
		log_fatal("OpenSSL failed to compute an HMAC");
	return arena_str(arena, (struct str){ (const char *)mac, sizeof(mac) });
}

/*
 * Where the public role may read charts or dashboards, Superset ignores a bearer
 * token and answers as to a stranger, without the user's row rules.  It does heed
 * Flask's session cookie, unless that is dated in the future.
 */
static const char *
session_cookie(struct arena *arena, const struct user *user)
{
	uint32_t issued = htonl((uint32_t)(time(NULL) - CLOCK_SKEW_S));
	struct str key = hmac_sha1(arena, user->options->secret_key, STR("cookie-session"));
	struct json *session = json_new_object(arena);
	struct buf value = { .arena = arena };

	json_put_str(session, "_user_id", user->id);
	buf_add(&value, base64_encode(arena, json_text(arena, session), BASE64_URL));
	buf_putc(&value, '.');
	buf_add(&value,
	    base64_encode(
		arena, (struct str){ (const char *)&issued, sizeof(issued) }, BASE64_URL));
	return arena_printf(arena, "Cookie: session=%s.%s", value.data,
	    base64_encode(arena, hmac_sha1(arena, key, buf_str(&value)), BASE64_URL).ptr);
}

static const struct json *
first_error(const struct json *body)
{
	const struct json *error = json_at(json_get(body, "errors"), 0);

	return error != NULL ? error :
			       json_at(json_get(json_at(json_get(body, "result"), 0), "errors"), 0);
}

static void
describe(struct arena *arena, struct error *error, int status, const struct json *body)
{
	const struct json *message = json_get(first_error(body), "message");
	struct str text;

	if (message == NULL)
		message = json_get(body, json_get(body, "message") != NULL ? "message" : "msg");
	text = json_is(message, JSON_OBJECT) ? json_text(arena, message) : json_str(message);
	text = str_first_characters(text, CAUSE_CHARACTERS);
	error->from_superset = text.len > 0 ? arena_cstr(arena, text) : NULL;
	error->for_log = arena_printf(
	    arena, "Superset answered %d%s%.*s", status, text.len > 0 ? ": " : "", STR_ARG(text));
}

static bool
is_consent_url(struct str url)
{
	for (size_t i = 0; i < url.len; i++)
		if (url.ptr[i] <= ' ')
			return false;
	return url.len <= CONSENT_URL_MAX &&
	    (str_starts(url, "https://") || str_starts(url, "http://"));
}

static enum error_code
code_of(int status, const struct json *body)
{
	struct str type = json_get_str(first_error(body), "error_type");

	if (str_starts(type, "OAUTH2_"))
		return str_is(type, "OAUTH2_REDIRECT") ? ERROR_OAUTH_REDIRECT : ERROR_OAUTH_FAILED;
	switch (status) {
	case 200:
	case 201:
		return json_is(body, JSON_OBJECT) ? ERROR_NONE : ERROR_SUPERSET;
	case 403:
		/* A forbidden sub-query is an error in the filter, not a denial to this user. */
		return str_starts(type, "ADHOC_SUBQUERY") ? ERROR_SUPERSET : ERROR_DENIED;
	case 404:
		return ERROR_NOT_FOUND;
	case 429:
	case 503:
		return ERROR_BUSY;
	default:
		return ERROR_SUPERSET;
	}
}

static struct api_reply
read_reply(struct arena *arena, const struct http_response *response, int rows_depth)
{
	const char *unreadable = NULL;
	struct api_reply reply = { .http_status = response->status };
	struct str url;

	reply.body = rows_depth > 0 ?
	    json_read_but_rows(arena, response->body, rows_depth, &reply.rows, &unreadable) :
	    json_read(arena, response->body, &unreadable);
	url = json_get_str(json_get(first_error(reply.body), "extra"), "url");
	reply.error.code = code_of(response->status, reply.body);
	if (reply.error.code == ERROR_OAUTH_REDIRECT && is_consent_url(url)) {
		reply.error.for_caller = url.ptr;
		reply.error.for_log = "the database needs this user's consent";
		return reply;
	}
	if (reply.error.code == ERROR_OAUTH_REDIRECT)
		reply.error.code = ERROR_OAUTH_FAILED;
	if (reply.error.code != ERROR_NONE)
		describe(arena, &reply.error, response->status, reply.body);
	reply.is_too_large = unreadable == json_too_many_values;
	if (response->status == 200 && unreadable != NULL)
		reply.error.for_log = arena_printf(
		    arena, "%s, which cannot be read: %s", reply.error.for_log, unreadable);
	if (response->status == 401 || response->status == 422)
		reply.error.for_log = arena_printf(arena,
		    "%s; if Superset sets JWT_SECRET_KEY, set jwt_secret_key_file",
		    reply.error.for_log);
	return reply;
}

/* `headers' say who asks, and end at the first NULL. */
static struct api_reply
exchange(const struct api *api, const char *method, const char *path, const struct json *body,
    const char *const headers[static 4], struct api_session *session)
{
	static const enum error_code codes[] = {
		[HTTP_UNREACHED] = ERROR_SUPERSET_UNREACHED,
		[HTTP_BROKEN] = ERROR_SUPERSET,
		[HTTP_INTERRUPTED] = ERROR_INTERRUPTED,
	};
	const struct superset_options *options = api->user->options;
	bool has_rows = str_is(str_from(path), "chart/data"),
	     runs_sql = str_is(str_from(path), API_SQL_LAB);
	int64_t patience = runs_sql ? CLOCK_NEVER : clock_ms() + options->timeout * 1000,
		last = task_deadline(api->task) - API_MARGIN_MS;
	struct http_response response = http_fetch(api->http, api->task, api->arena,
	    &(struct http_fetch){
		.method = method,
		.url = arena_printf(api->arena, "%s/api/v1/%s", options->url, path),
		.headers = (const char *const[]){ "Accept: application/json",
		    "Content-Type: application/json", headers[0], headers[1], headers[2],
		    headers[3], NULL },
		.body = body != NULL ? json_text(api->arena, body) : STR_NONE,
		.max_bytes = has_rows ? ROWS_MAX_BYTES : REPLY_MAX_BYTES,
		.is_sent_once = session->is_writing,
		.until = patience < last ? patience : last,
	    });

	session->cookies_set = response.cookies;
	if (response.outcome == HTTP_ANSWERED)
		return read_reply(api->arena, &response, has_rows ? ROWS_DEPTH : runs_sql ? 1 : 0);
	return (struct api_reply){ .error.code = codes[response.outcome],
		.is_too_large = response.is_too_large,
		.error.for_log =
		    arena_printf(api->arena, "Superset at %s: %s", options->url, response.cause) };
}

static const char *
login_header(const struct api *api)
{
	if (api->user->guest == NULL)
		return session_cookie(api->arena, api->user);
	return arena_printf(api->arena, "X-GuestToken: %.*s", STR_ARG(api->user->guest_token));
}

static struct api_reply
probe_path(const struct api *api, const char *path, const char *login)
{
	return exchange(
	    api, "GET", path, NULL, (const char *const[4]){ login }, &(struct api_session){ 0 });
}

/*
 * Superset takes a login that it does not accept for none at all.  So it must either
 * recognise the caller, or refuse anonymous requests for this kind of object.
 */
static struct api_reply
seek_proof(const struct api *api, struct str kind, struct identity_proof *proof)
{
	struct api_reply reply = probe_path(api, "me/", login_header(api));

	proof->is_recognised = reply.error.code == ERROR_NONE;
	if (reply.error.code == ERROR_NONE || reply.http_status / 100 != 4 ||
	    reply.error.code == ERROR_BUSY)
		return reply;
	reply = probe_path(api, arena_printf(api->arena, "%.*s/0", STR_ARG(kind)), NULL);
	if (reply.http_status == 0)
		return reply;
	if (reply.http_status == 401) {
		snprintf(proof->closed_kind, sizeof(proof->closed_kind), "%.*s", STR_ARG(kind));
		return (struct api_reply){ .error.code = ERROR_NONE };
	}
	return (struct api_reply){
		.error.code = ERROR_SUPERSET,
		.http_status = reply.http_status,
		.error.for_log = api->user->guest != NULL ?
		    "Superset does not accept the guest's token, and would answer as to a stranger" :
		    "Superset does not accept facetd's session cookie, and would answer as to a stranger"
	};
}

static struct str
kind_of(const char *path)
{
	return (struct str){ path, strcspn(path, "/?") };
}

/* A proof holds for the rest of the call.  A failure is not kept. */
static struct api_reply
prove_identity(const struct api *api, const char *path)
{
	struct identity_proof alone = { 0 };
	struct identity_proof *proof = api->user->proof != NULL ? api->user->proof : &alone;
	struct api_reply reply = { .error.code = ERROR_NONE };

	while (proof->is_sought)
		if (wait_list_park(&proof->waiting, api->task, CLOCK_NEVER) == TASK_INTERRUPTED)
			return (struct api_reply){
				.error = { ERROR_INTERRUPTED,
				    .for_log = "the call was cancelled or ran out of time" }
			};
	if (proof->is_recognised || str_is(kind_of(path), proof->closed_kind))
		return reply;
	proof->is_sought = true;
	reply = seek_proof(api, kind_of(path), proof);
	proof->is_sought = false;
	wait_list_wake(&proof->waiting);
	return reply;
}

static const struct api_reply no_url = { .error.code = ERROR_SUPERSET_UNREACHED,
	.error.for_log = "only Superset can answer this; set url in [superset]" };

static struct api_reply
send_as_user(const struct api *api, const char *method, const char *path, const struct json *body,
    struct api_session *session)
{
	if (session->cookie == NULL)
		session->cookie = login_header(api);
	return exchange(api, method, path, body,
	    (const char *const[]){ session->cookie,
		api->user->guest == NULL ? bearer_token(api) : NULL, session->token,
		session->referrer },
	    session);
}

struct api_reply
api_send_as_given(
    const struct api *api, const char *path, const struct json *body, const char *cookie_header)
{
	if (api->user->options->url == NULL)
		return no_url;
	return exchange(api, body != NULL ? "POST" : "GET", path, body,
	    (const char *const[4]){ cookie_header },
	    &(struct api_session){ .is_writing = body != NULL });
}

struct api_reply
api_send(const struct api *api, const char *method, const char *path, const struct json *body,
    struct api_session *session)
{
	struct api_reply proof;

	if (api->user->options->url == NULL)
		return no_url;
	if (body != NULL && (proof = prove_identity(api, path)).error.code != ERROR_NONE)
		return proof;
	return send_as_user(api, method, path, body, session);
}

struct api_reply
api_call(const struct api *api, const char *path, const struct json *body)
{
	bool is_guest = api->user->guest != NULL;
	struct api_reply reply, proof;

	if (api->user->options->url == NULL)
		return no_url;

	/* A guest's token may come of age or expire on the way, so it is tried after each answer
	 * too. */
	if (is_guest && (proof = prove_identity(api, path)).error.code != ERROR_NONE)
		return proof;
	reply = send_as_user(
	    api, body != NULL ? "POST" : "GET", path, body, &(struct api_session){ 0 });
	if (reply.error.code != ERROR_NONE)
		return reply;
	proof = is_guest ? seek_proof(api, kind_of(path), &(struct identity_proof){ 0 }) :
			   prove_identity(api, path);
	return proof.error.code != ERROR_NONE ? proof : reply;
}
