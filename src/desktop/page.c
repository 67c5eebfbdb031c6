#include <stdio.h>

#include "desktop/events.h"
#include "desktop/page.h"

#define PROBE_MS 2000
#define RETRY_MS 20

/* A dialog in a popup stalls its opener too, so each waits until we listen for those. */
static const char hold_new_windows[] =
    "{\"autoAttach\":true,\"waitForDebuggerOnStart\":true,\"flatten\":true,\"filter\":[{\"type\":\"page\"}]}";

/* A browser of our own, which has yet to open its URL. */
static bool
is_fresh(const struct page *page)
{
	return page->launch_url != NULL && page->launched_window[0] == '\0';
}

const struct json *
visit_windows(struct visit *v)
{
	const struct json *all =
	    visit_send(v, (struct cdp_command){ .method = "Target.getTargets" });
	struct json *windows = json_array(v->arena);

	JSON_FOREACH (target, json_get(all, "targetInfos"))
		if (json_is_text(json_get(target->value, "type"), "page") &&
		    (is_fresh(v->page) ||
			page_may_drive(v->page, json_str(json_get(target->value, "url")))))
			json_push(windows, target->value);
	return all != NULL ? windows : NULL;
}

const char *
page_session_of(const struct page *page, struct str frame, const char *parents)
{
	for (size_t i = 0; i < PAGE_MAX_FRAMES; i++)
		if (str_is(frame, page->frames[i].id))
			return page->frames[i].session;
	return parents;
}

static void
forget_window(struct page *page)
{
	page->session[0] = page->dialog.session[0] = page->astray[0] = '\0';
	page->is_ready = false;
	page->loss = NULL;
	memset(page->frames, 0, sizeof(page->frames));
}

static void
leave_window(struct visit *v)
{
	if (v->page->session[0] != '\0')
		cdp_send(v->page->cdp,
		    (struct cdp_command){ NULL, "Target.detachFromTarget",
			cdp_param(v->arena, "sessionId", str_from(v->page->session)) });
	forget_window(v->page);
}

/* Returns the connection's fault, if it had one. */
static const char *
disconnect(struct page *page, struct task *task, struct arena *arena)
{
	const char *fault = cdp_free(page->cdp, task, arena);

	page->cdp = NULL;
	page->launched_window[0] = '\0';
	forget_window(page);
	return fault;
}

static void
connect_to_browser(struct visit *v)
{
	struct page *page = v->page;

	page->cdp = cdp_new(events_take, page);
	if (page->launch_url == NULL) {
		cdp_attach(page->cdp, v->task, page->http, page->port, v->until);
		return;
	}
	v->until += PAGE_LAUNCH_MS;
	cdp_launch(page->cdp, page->reactor);
	cdp_send(page->cdp,
	    (struct cdp_command){ NULL, "Browser.setDownloadBehavior",
		cdp_param(v->arena, "behavior", STR("deny")) });
	cdp_send(page->cdp,
	    (struct cdp_command){
		NULL, "Target.setAutoAttach", json_literal(v->arena, hold_new_windows) });
}

/* The one that was asked for, or else the one from before, or else the first. */
static const struct json *
choose_window(struct visit *v)
{
	struct str wanted = v->window.ptr != NULL ? v->window : str_from(v->page->target);
	const struct json *windows = visit_windows(v);

	while (json_count(windows) == 0 && is_fresh(v->page) && visit_goes_on(v) &&
	    task_sleep(v->task, RETRY_MS))
		windows = visit_windows(v);
	if (windows == NULL)
		return NULL;
	JSON_FOREACH (window, windows)
		if (str_eq(json_str(json_get(window->value, "targetId")), wanted))
			return window->value;
	if (v->window.ptr != NULL)
		return visit_fail(v, "There is no such window; get_window_info lists them");
	if (json_count(windows) == 0)
		return visit_fail(v,
		    "The browser has no window on localhost, on a file, or on a site that --allow-origin names");
	return json_at(windows, 0);
}

/* With emulated focus, a menu stays open between two calls. */
static bool
set_up_window(struct visit *v)
{
	const struct json *tree;

	cdp_send(v->page->cdp, (struct cdp_command){ v->page->session, "Inspector.enable", NULL });
	events_subscribe(v->page, v->page->session);
	if (visit_call(v, "Page.enable", NULL) == NULL ||
	    visit_call(v, "Emulation.setFocusEmulationEnabled",
		json_literal(v->arena, "{\"enabled\":true}")) == NULL ||
	    (tree = visit_call(v, "Page.getFrameTree", NULL)) == NULL)
		return false;
	events_note_address(v->page, v->arena, json_get(json_get(tree, "frameTree"), "frame"));
	return true;
}

static bool
enter_window(struct visit *v)
{
	const struct json *window = choose_window(v), *attached;
	struct str id = json_str(json_get(window, "targetId"));
	struct json *params = cdp_param(v->arena, "targetId", id);
	struct page *page = v->page;

	if (window == NULL)
		return false;
	leave_window(v);
	json_put_bool(params, "flatten", true);
	if ((attached = visit_send(
		 v, (struct cdp_command){ NULL, "Target.attachToTarget", params })) == NULL)
		return false;
	if (!str_is(id, page->target)) {
		console_clear(&page->console);
		page->console.latest = 0;
	}
	console_expect_replay(&page->console);
	snprintf(page->target, PAGE_ID_SIZE, "%.*s", STR_ARG(id));
	snprintf(page->session, PAGE_ID_SIZE, "%.*s",
	    STR_ARG(json_str(json_get(attached, "sessionId"))));
	if (page->launch_url == NULL)
		reach_add(&page->reach, json_str(json_get(window, "url")));
	return page->is_ready = set_up_window(v);
}

bool
visit_begin(struct visit *v)
{
	struct page *page = v->page;

	v->notes.arena = v->arena;
	v->until = clock_ms() + page->timeout_ms;
	page->visit = v;
	if (page->cdp == NULL)
		connect_to_browser(v);
	if (page->cdp->fault != NULL || page->loss != NULL)
		return visit_fail(
		    v, "%s", page->cdp->fault != NULL ? page->cdp->fault : page->loss);
	events_answer_dialog(page);
	if ((!page->is_ready || (v->window.ptr != NULL && !str_is(v->window, page->target))) &&
	    !enter_window(v))
		return false;
	if (is_fresh(page)) {
		if (!visit_navigate(v, str_from(page->launch_url)))
			return false;
		memcpy(page->launched_window, page->target, PAGE_ID_SIZE);
		v->until = clock_ms() + page->timeout_ms;
	}
	return v->may_be_astray || visit_guard(v);
}

static bool
answers_after(struct visit *v, const char *remedy)
{
	const char *session = v->page->session;
	const struct cdp_command probe = { session, "Runtime.evaluate",
		cdp_param(v->arena, "expression", STR("0")) };
	struct cdp_reply reply;

	cdp_send(v->page->cdp, (struct cdp_command){ session, remedy, NULL });
	reply = cdp_call(v->page->cdp, v->task, v->arena, probe, clock_ms() + PROBE_MS);
	return reply.result != NULL || reply.error != NULL || task_is_cancelled(v->task);
}

/* A slow server or an endless script holds up every command, and is no reason to lose the page. */
static void
recover(struct visit *v)
{
	bool is_attached = v->page->session[0] != '\0';

	if (is_attached && answers_after(v, "Page.stopLoading"))
		return;
	if (is_attached && answers_after(v, "Runtime.terminateExecution"))
		buf_puts(&v->notes, "\n(A script that did not end was stopped.)");
	else
		cdp_fail(v->page->cdp,
		    is_attached && !v->page->is_ready ?
			"The browser is not answering; it may have a dialog open" :
			"The browser is not answering");
}

static void
get_over_loss(struct visit *v)
{
	struct page *page = v->page;

	visit_fail(v, "%s. The next call starts afresh", page->loss);
	if (str_is(str_from(page->launched_window), page->target)) {
		disconnect(page, v->task, v->arena);
		return;
	}
	if (strcmp(page->loss, PAGE_CRASHED) == 0)
		cdp_call(page->cdp, v->task, v->arena,
		    (struct cdp_command){ page->session, "Page.reload", NULL },
		    clock_ms() + PROBE_MS);
	leave_window(v);
}

void
visit_end(struct visit *v)
{
	struct page *page = v->page;
	const char *next = page->launch_url != NULL ? "The next call starts it anew" :
						      "The next call connects again";

	if (v->has_timed_out && !task_is_cancelled(v->task))
		recover(v);
	page->visit = NULL;
	if (v->error == NULL)
		return;
	if (page->cdp->fault != NULL)
		visit_fail(v, "%s. %s", disconnect(page, v->task, v->arena), next);
	else if (page->loss != NULL)
		get_over_loss(v);
	else if (!page->is_ready)
		disconnect(page, v->task, v->arena);
}

void
page_fini(struct page *page)
{
	if (page->cdp != NULL)
		disconnect(page, NULL, page->reach.arena);
	console_clear(&page->console);
}
