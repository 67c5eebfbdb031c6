#include <inttypes.h>
#include <stdio.h>

#include <event2/buffer.h>

#include "desktop/cdp.h"

struct cdp_wait {
	struct task *task;
	const char *session;
	char head[sizeof("{\"id\":9223372036854775807,")];
	struct cdp_reply reply;
};

struct cdp *
cdp_new(void (*on_event)(void *, struct arena *, const struct json *), void *arg)
{
	struct arena *arena = arena_new();
	struct cdp *cdp = ARENA_NEW(arena, struct cdp);

	*cdp = (struct cdp){
		.arena = arena, .on_event = on_event, .arg = arg, .message = must(evbuffer_new())
	};
	return cdp;
}

const char *
cdp_free(struct cdp *cdp, struct task *task, struct arena *arena)
{
	const char *error = cdp->error != NULL ? arena_strdup(arena, cdp->error) : NULL;
	const char *detail = cdp->close != NULL ? cdp->close(cdp->transport, task, arena) : NULL;

	evbuffer_free(cdp->message);
	arena_free(cdp->arena);
	return error != NULL && detail != NULL ? arena_printf(arena, "%s (%s)", error, detail) :
						 error;
}

struct json *
cdp_param(struct arena *arena, const char *key, struct str value)
{
	struct json *object = json_new_object(arena);

	json_put_str(object, key, value);
	return object;
}

void
cdp_send(struct cdp *cdp, const char *session, const char *method, const struct json *params)
{
	struct json *message = json_new_object(arena_new());

	json_put_int(message, "id", ++cdp->last_id);
	json_put_cstr(message, "method", method);
	json_put_given_cstr(message, "sessionId", session);
	json_put_given(message, "params", params);
	if (cdp->error == NULL)
		cdp->send(cdp->transport, json_text(json_arena(message), message));
	arena_free(json_arena(message));
}

struct cdp_reply
cdp_call(struct cdp *cdp, struct task *task, const char *session, const char *method,
    const struct json *params, int64_t until)
{
	struct cdp_wait wait = { task, session, "", { 0 } };

	cdp_send(cdp, session, method, params);
	snprintf(wait.head, sizeof(wait.head), "{\"id\":%" PRId64 ",", cdp->last_id);
	cdp->wait = &wait;
	while (cdp->error == NULL && cdp->wait != NULL && task_park(task, until) == TASK_READY)
		continue;
	cdp->wait = NULL;
	if (wait.reply.result == NULL && cdp->error != NULL)
		wait.reply.error = arena_strdup(task_arena(task), cdp->error);
	return wait.reply;
}

static void
end_wait(struct cdp *cdp, struct cdp_reply reply)
{
	cdp->wait->reply = reply;
	task_wake(cdp->wait->task);
	cdp->wait = NULL;
}

void
cdp_abandon(struct cdp *cdp, struct str session, const char *error)
{
	if (cdp->wait != NULL && str_is(session, cdp->wait->session))
		end_wait(cdp, (struct cdp_reply){ .error = error });
}

void
cdp_fail(struct cdp *cdp, const char *format, ...)
{
	if (cdp->error == NULL)
		cdp->error = FORMAT_ARGS(cdp->arena, format);
	if (cdp->wait != NULL)
		task_wake(cdp->wait->task);
}

static struct cdp_reply
read_reply(struct arena *arena, struct str text)
{
	const char *parse_error;
	const struct json *message = json_read(arena, text, &parse_error);
	const char *error = json_get_cstr(json_get(message, "error"), "message");

	if (message == NULL)
		return (struct cdp_reply){ .error = arena_printf(arena,
					       "The browser's answer cannot be read: %s",
					       parse_error) };
	if (json_get(message, "result") == NULL)
		return (struct cdp_reply){ .error = error != NULL ? error : "The browser refused" };
	return (struct cdp_reply){ .result = json_get(message, "result") };
}

/* Chromium writes the ID first, so even a reply that is too deep to read finds its caller. */
static void
take_message(struct cdp *cdp, struct str text)
{
	struct arena *arena;

	if (cdp->wait != NULL && str_starts(text, cdp->wait->head)) {
		end_wait(cdp, read_reply(task_arena(cdp->wait->task), text));
	} else if (!str_starts(text, "{\"id\":")) {
		arena = arena_new();
		cdp->on_event(cdp->arg, arena, json_read(arena, text, NULL));
		arena_free(arena);
	}
}

void
cdp_take(struct cdp *cdp, struct str piece, bool is_last)
{
	size_t length = evbuffer_get_length(cdp->message) + piece.len;

	if (length > CDP_MAX_MESSAGE)
		cdp_fail(cdp, "The browser sent a message of over 64 MiB");
	if (cdp->error != NULL)
		return;
	evbuffer_add(cdp->message, piece.ptr, piece.len);
	if (!is_last)
		return;
	take_message(cdp, (struct str){ (char *)evbuffer_pullup(cdp->message, -1), length });
	evbuffer_drain(cdp->message, length);
}
