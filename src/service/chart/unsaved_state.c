#include "service/chart/unsaved_state.h"
#include "base/log.h"
#include "superset/api/api.h"

#define KEY_MAX 2000

static bool
can_ask_superset(const struct call *call, struct str key)
{
	return call->metadata->error.code == ERROR_NONE && call->user->options->url != NULL &&
	    call->user->guest == NULL && key.len <= KEY_MAX && !str_has_nul(key) &&
	    str_is_made_of(arena_cstr(call->arena, key), STR_LETTERS STR_DIGITS "_-");
}

/* The state may be in Redis.  Then Superset is asked, and the call goes on in a new snapshot. */
struct reply
unsaved_state_find(struct call *call, struct str key, const struct explore_state **state)
{
	struct api api = { call->metadata->http, call->task, call->arena, call->user };
	const struct json *form_data;
	struct api_reply reply;

	if ((*state = explore_find_cached(call->metadata, key)) != NULL ||
	    !can_ask_superset(call, key))
		return reply_ok(NULL);
	reply =
	    api_call(&api, arena_printf(call->arena, "explore/form_data/%.*s", STR_ARG(key)), NULL);
	if (reply.error.code == ERROR_NOT_FOUND || reply.error.code == ERROR_DENIED)
		return reply_ok(NULL);
	if (error_is_common(reply.error.code))
		return reply_error(call, &reply.error);
	if (reply.error.code != ERROR_NONE) {
		log_error("cannot read Explore's state: %s", reply.error.for_log);
		return reply_text_error(call,
		    "Datasource error in %s: Superset cannot be asked for this state just now.",
		    call->tool->name);
	}
	call_reopen(call);
	form_data = json_read(call->arena, json_get_str(reply.body, "form_data"), NULL);
	if (call->metadata->error.code == ERROR_NONE && json_is(form_data, JSON_OBJECT))
		*state = explore_state_of(call->metadata, form_data);
	return reply_ok(NULL);
}
