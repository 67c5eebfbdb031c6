#include "superset/api/login.h"
#include "base/base64.h"
#include "base/log.h"
#include "superset/api/send.h"

static struct login
fail(const char *cause)
{
	log_rate_limited(LOG_LEVEL_ERROR, "a sign-in could not be checked: %s", cause);
	return (struct login){ .outcome = LOGIN_FAILED };
}

static struct api_reply
ask(struct superset *superset, struct http_client *http, struct task *task, const char *path,
    const struct json *body, const char *cookie)
{
	const struct superset_options options = effective_now(superset_effective(superset));
	const struct user nobody = { .options = &options };

	return api_send_as_given(
	    &(struct api){ http, task, task_arena(task), &nobody }, path, body, cookie);
}

/* The answer's text stays out of the log, since it could repeat what was sent. */
static struct login
conclude(struct superset *superset, struct task *task, struct api_reply reply, int64_t user_id)
{
	struct arena *arena = task_arena(task);
	struct login login = { .id = json_scalar_text(json_int(arena, user_id)) };
	const char *params[] = { arena_cstr(arena, login.id) };
	struct metadata *m;

	if (reply.http_status == 401)
		return (struct login){ .outcome = LOGIN_REFUSED };
	if (reply.http_status == 0)
		return fail(reply.error.for_log);
	if (reply.http_status != 200 || user_id <= 0)
		return fail(
		    arena_printf(arena, "Superset answered %d, without a user", reply.http_status));

	m = metadata_open_anonymous(superset, task);
	login.username = metadata_read_one(m,
	    PG_STATEMENT("SELECT username FROM ab_user WHERE id = $1::bigint AND active", params));
	metadata_close(m);
	if (m->error.code != ERROR_NONE)
		return fail("the metadata cannot be read");
	login.outcome = login.username.len > 0 ? LOGIN_ACCEPTED : LOGIN_REFUSED;
	return login;
}

/* /api/v1/me/ ignores a bearer token in Superset 4, so the token's own subject has to say. */
int64_t
login_read_user_id(struct arena *arena, const struct json *answer)
{
	struct str header, rest, payload, claims;
	int64_t id = 0;

	if (str_cut(json_get_str(answer, "access_token"), ".", &header, &rest) &&
	    str_cut(rest, ".", &payload, &rest) &&
	    base64_decode(arena, payload, BASE64_URL, &claims))
		json_to_int_or_text(json_get(json_read_object(arena, claims), "sub"), &id);
	return id > 0 ? id : 0;
}

/*
 * Flask-AppBuilder tries whichever provider a request names, whatever AUTH_TYPE is.  With `db' it
 * would accept a password left over from before the site moved to LDAP or single sign-on.
 */
struct login
login_by_password(struct superset *superset, struct http_client *http, struct task *task,
    struct str name, struct str password)
{
	int auth_type = effective_now(superset_effective(superset)).auth_type;
	struct json *body = json_new_object(task_arena(task));
	struct api_reply reply;

	/* LDAP takes an empty password for an anonymous bind, which succeeds. */
	if (auth_type == AUTH_TYPE_OTHER || name.len == 0 || password.len == 0)
		return (struct login){ .outcome = LOGIN_REFUSED };
	json_put_str(body, "username", name);
	json_put_str(body, "password", password);
	json_put_cstr(body, "provider", auth_type == AUTH_TYPE_LDAP ? "ldap" : "db");
	reply = ask(superset, http, task, "security/login", body, NULL);
	return conclude(superset, task, reply, login_read_user_id(task_arena(task), reply.body));
}

struct login
login_by_session(
    struct superset *superset, struct http_client *http, struct task *task, struct str cookies)
{
	struct api_reply reply;

	if (cookies.len == 0)
		return (struct login){ .outcome = LOGIN_REFUSED };
	reply = ask(superset, http, task, "me/", NULL,
	    arena_printf(task_arena(task), "Cookie: %.*s", STR_ARG(cookies)));
	return conclude(
	    superset, task, reply, json_int_or(json_get(json_get(reply.body, "result"), "id"), 0));
}
