#include "superset/api/send.h"

/* The token is good only with the session that came with it and, over HTTPS, with a referrer. */
struct api_reply
api_write(const struct api *api, const char *method, const char *path, const struct json *body)
{
	struct api_session session = { 0 };
	struct api_reply reply = api_send(api, "GET", "security/csrf_token/", NULL, &session);

	session.is_writing = true;

	/* A user who may not fetch a token can still write where Superset asks for none. */
	if (reply.error.code == ERROR_DENIED)
		return api_send(api, method, path, body, &session);
	if (reply.error.code == ERROR_SUPERSET || reply.error.code == ERROR_NOT_FOUND)
		reply.error.code = ERROR_SUPERSET_UNREACHED;
	if (reply.error.code != ERROR_NONE)
		return reply;
	if (session.cookies_set != NULL)
		session.cookie = arena_printf(api->arena, "Cookie: %s", session.cookies_set);
	session.token = arena_printf(
	    api->arena, "X-CSRFToken: %.*s", STR_ARG(json_get_str(reply.body, "result")));
	session.referrer = arena_printf(api->arena, "Referer: %s/", api->user->options->url);
	return api_send(api, method, path, body, &session);
}
