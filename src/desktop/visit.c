/* What a visit can ask of its page.  page.c begins and ends it. */
#include <inttypes.h>
#include <sys/param.h>

#include "desktop/page.h"

#define RETRY_MS 20
#define ABORTED_RETRY_MS 250
#define ABORTED_TRIES 5
#define LOAD_MARGIN_MS 1000

static const char await_load[] =
    "{\"awaitPromise\":true,\"expression\":\"new Promise(done => document.readyState === 'complete'"
    " ? done() : addEventListener('load', () => done()))\"}";

void *
visit_fail(struct visit *v, const char *format, ...)
{
	va_list args;

	va_start(args, format);
	v->error = arena_vprintf(v->arena, format, args);
	va_end(args);
	return NULL;
}

/* A page tells of its new address before it answers anything from there. */
static bool
is_in_reach(struct visit *v)
{
	if (!v->is_guarded || v->page->astray[0] == '\0')
		return true;
	v->is_refused = true;
	visit_fail(v,
	    "The window has gone to %s, which --allow-origin does not name; navigate back",
	    v->page->astray);
	return false;
}

bool
visit_guard(struct visit *v)
{
	v->is_guarded = true;
	return is_in_reach(v);
}

const struct json *
visit_send(struct visit *v, struct cdp_command command)
{
	struct cdp_reply reply;

	if (!is_in_reach(v))
		return NULL;
	reply = cdp_call(v->page->cdp, v->task, v->arena, command, v->until);
	if (!is_in_reach(v))
		return NULL;
	if (reply.result != NULL)
		return reply.result;
	if (reply.error != NULL)
		return visit_fail(v, "%s", reply.error);
	v->has_timed_out = true;
	return visit_fail(
	    v, "The page did not finish within %" PRId64 " s", v->page->timeout_ms / 1000);
}

const struct json *
visit_call(struct visit *v, const char *method, const struct json *params)
{
	return visit_send(v, (struct cdp_command){ v->page->session, method, params });
}

bool
visit_goes_on(const struct visit *v)
{
	return !v->has_timed_out && !v->is_refused && clock_ms() < v->until &&
	    v->page->cdp->fault == NULL && v->page->loss == NULL;
}

/* A navigation that the page had just begun can push ours aside. */
static bool
set_out(struct visit *v, struct str url)
{
	size_t notes = v->notes.len;

	for (int tries = 1;; tries++) {
		const struct json *reply =
		    visit_call(v, "Page.navigate", cdp_param(v->arena, "url", url));
		struct str flaw = json_str(json_get(reply, "errorText"));

		if (flaw.len == 0)
			return reply != NULL;
		if (!str_is(flaw, "net::ERR_ABORTED") || v->notes.len > notes ||
		    tries == ABORTED_TRIES || !task_sleep(v->task, ABORTED_RETRY_MS))
			return visit_fail(v, "Cannot open %.*s: %.*s", STR_ARG(url), STR_ARG(flaw));
	}
}

/* A page that sends its reader on takes the awaited promise with it. */
bool
visit_navigate(struct visit *v, struct str url)
{
	const struct cdp_command wait = { v->page->session, "Runtime.evaluate",
		json_literal(v->arena, await_load) };
	struct cdp_reply reply;
	int64_t until;

	if (!set_out(v, url))
		return false;
	until = MIN(clock_ms() + v->page->timeout_ms, v->until - LOAD_MARGIN_MS);
	do
		reply = cdp_call(v->page->cdp, v->task, v->arena, wait, until);
	while (reply.error != NULL && visit_goes_on(v) && task_sleep(v->task, RETRY_MS));
	if (reply.result == NULL)
		buf_puts(&v->notes, "\n(The page is still loading.)");
	return true;
}
