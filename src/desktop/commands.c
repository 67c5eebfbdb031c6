/* The DevTools commands of a tool call.  page.c begins and ends the call. */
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
page_fail(struct desktop_call *call, const char *format, ...)
{
	call->error = FORMAT_ARGS(call->arena, format);
	return NULL;
}

/* The browser reports a new address before any reply from it, so this check is never late. */
static bool
is_on_allowed_site(struct desktop_call *call)
{
	if (!call->is_guarded || call->page->blocked_site[0] == '\0')
		return true;
	call->is_refused = true;
	page_fail(call,
	    "The window has gone to %s, which --allow-origin does not name; navigate back",
	    call->page->blocked_site);
	return false;
}

bool
page_guard(struct desktop_call *call)
{
	call->is_guarded = true;
	return is_on_allowed_site(call);
}

const struct json *
page_send(
    struct desktop_call *call, const char *session, const char *method, const struct json *params)
{
	struct cdp_reply reply;

	if (!is_on_allowed_site(call))
		return NULL;
	reply = cdp_call(call->page->cdp, call->task, session, method, params, call->until);
	if (!is_on_allowed_site(call))
		return NULL;
	if (reply.result != NULL)
		return reply.result;
	if (reply.error != NULL)
		return page_fail(call, "%s", reply.error);
	call->has_timed_out = true;
	return page_fail(
	    call, "The page did not finish within %" PRId64 " s", call->page->timeout_ms / 1000);
}

const struct json *
page_command(struct desktop_call *call, const char *method, const struct json *params)
{
	return page_send(call, call->page->session, method, params);
}

bool
page_can_retry(const struct desktop_call *call)
{
	return !call->has_timed_out && !call->is_refused && clock_ms() < call->until &&
	    call->page->cdp->error == NULL && call->page->loss == NULL;
}

/* A navigation that the page had just begun can push ours aside. */
static bool
start_navigation(struct desktop_call *call, struct str url)
{
	size_t notes = call->notes.len;

	for (int tries = 1;; tries++) {
		const struct json *reply =
		    page_command(call, "Page.navigate", cdp_param(call->arena, "url", url));
		struct str error = json_get_str(reply, "errorText");

		if (error.len == 0)
			return reply != NULL;
		if (!str_is(error, "net::ERR_ABORTED") || call->notes.len > notes ||
		    tries == ABORTED_TRIES || !task_sleep(call->task, ABORTED_RETRY_MS))
			return page_fail(
			    call, "Cannot open %.*s: %.*s", STR_ARG(url), STR_ARG(error));
	}
}

/* A redirect destroys the awaited promise, so the wait is retried. */
bool
page_navigate(struct desktop_call *call, struct str url)
{
	const struct json *wait = json_literal(call->arena, await_load);
	struct cdp_reply reply;
	int64_t until;

	if (!start_navigation(call, url))
		return false;
	until = MIN(clock_ms() + call->page->timeout_ms, call->until - LOAD_MARGIN_MS);
	do
		reply = cdp_call(call->page->cdp, call->task, call->page->session,
		    "Runtime.evaluate", wait, until);
	while (reply.error != NULL && page_can_retry(call) && task_sleep(call->task, RETRY_MS));
	if (reply.result == NULL)
		buf_puts(&call->notes, "\n(The page is still loading.)");
	return true;
}
