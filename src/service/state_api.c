#include "service/state_api.h"
#include "base/log.h"
#include "superset/api/api.h"

#define KEY_MAX 2000

static bool
can_ask_superset(const struct call *call, struct str key)
{
	return call->metadata->error.code == ERROR_NONE && call->user->options->url != NULL &&
	    key.len <= KEY_MAX && !str_has_nul(key) &&
	    str_is_made_of(arena_cstr(call->arena, key), STR_LETTERS STR_DIGITS "_-");
}

struct reply
state_api_get(struct call *call, const char *path, struct str key, const struct json **entry)
{
	struct api api = { call->metadata->http, call->task, call->arena, call->user };
	struct api_reply reply;

	*entry = NULL;
	if (!can_ask_superset(call, key))
		return reply_ok(NULL);
	reply = api_call(&api, arena_printf(call->arena, "%s/%.*s", path, STR_ARG(key)), NULL);
	if (reply.error.code == ERROR_NOT_FOUND || reply.error.code == ERROR_DENIED)
		return reply_ok(NULL);
	if (error_has_standard_reply(reply.error.code))
		return reply_error(call, &reply.error);
	if (reply.error.code != ERROR_NONE) {
		log_error("cannot read a page's state: %s", reply.error.for_log);
		return reply_text_error(call,
		    "Datasource error in %s: Superset cannot be asked for this state just now.",
		    call->tool->name);
	}
	call_reopen(call);
	if (call->metadata->error.code == ERROR_NONE)
		*entry = reply.body;
	return reply_ok(NULL);
}
