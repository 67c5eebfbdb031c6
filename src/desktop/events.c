#include <stdio.h>

#include "desktop/events.h"

#define DIALOG_CHARACTERS 50
#define NOTES_MAX_BYTES 2000

bool
page_may_drive(const struct page *page, struct str url)
{
	return reach_allows(&page->reach, url) || (page->launch_url == NULL && reach_is_local(url));
}

void
events_subscribe(struct page *page, const char *session)
{
	struct arena *arena = arena_new();

	cdp_send(page->cdp, (struct cdp_command){ session, "Runtime.enable", NULL });
	cdp_send(page->cdp,
	    (struct cdp_command){ session, "Target.setAutoAttach",
		json_literal(arena,
		    "{\"autoAttach\":true,\"waitForDebuggerOnStart\":false,\"flatten\":true}") });
	arena_free(arena);
}

void
events_answer_dialog(struct page *page)
{
	struct visit *visit = page->visit;
	struct json *params;

	if (visit == NULL || page->dialog[0] == '\0')
		return;
	params = json_object(visit->arena);
	json_put_bool(params, "accept", visit->accepts_dialogs);
	cdp_send(page->cdp,
	    (struct cdp_command){ page->session, "Page.handleJavaScriptDialog", params });
	if (visit->notes.len < NOTES_MAX_BYTES)
		buf_printf(&visit->notes, "\n%s the dialog %s",
		    visit->accepts_dialogs ? "Accepted" : "Dismissed", page->dialog);
	page->dialog[0] = '\0';
}

static void
note_dialog(struct page *page, const struct json *params)
{
	snprintf(page->dialog, sizeof(page->dialog), "%.*s(\"%.*s\")",
	    STR_ARG(json_str(json_get(params, "type"))),
	    STR_ARG(
		str_first_characters(json_str(json_get(params, "message")), DIALOG_CHARACTERS)));
	events_answer_dialog(page);
}

static void
note_attachment(struct page *page, const struct json *params)
{
	const struct json *target = json_get(params, "targetInfo");

	for (size_t i = 0; i < PAGE_MAX_FRAMES && json_is_text(json_get(target, "type"), "iframe");
	     i++) {
		if (page->frames[i].id[0] != '\0')
			continue;
		snprintf(page->frames[i].id, PAGE_ID_SIZE, "%.*s",
		    STR_ARG(json_str(json_get(target, "targetId"))));
		snprintf(page->frames[i].session, PAGE_ID_SIZE, "%.*s",
		    STR_ARG(json_str(json_get(params, "sessionId"))));
		events_subscribe(page, page->frames[i].session);
		break;
	}
}

static void
note_loss(struct page *page, struct str session, const char *loss)
{
	bool is_window = session.len > 0 && str_is(session, page->session);

	for (size_t i = 0; i < PAGE_MAX_FRAMES; i++)
		if (str_is(session, page->frames[i].session))
			page->frames[i].id[0] = '\0';
	if (is_window && page->loss == NULL)
		page->loss = loss;
	cdp_abandon(page->cdp, session, is_window ? loss : "The frame has gone");
}

void
events_take(void *arg, struct arena *arena, const struct json *event)
{
	const struct json *params = json_get(event, "params"), *frame = json_get(params, "frame");
	struct str method = json_str(json_get(event, "method"));
	struct page *page = arg;

	if (str_is(method, "Page.javascriptDialogOpening"))
		note_dialog(page, params);
	else if (str_is(method, "Page.javascriptDialogClosed"))
		page->dialog[0] = '\0';
	else if (str_is(method, "Page.frameNavigated") &&
	    json_is_text(json_get(frame, "id"), page->target))
		page->is_astray = !page_may_drive(page, json_str(json_get(frame, "url")));
	else if (str_is(method, "Target.attachedToTarget"))
		note_attachment(page, params);
	else if (str_is(method, "Target.detachedFromTarget"))
		note_loss(page, json_str(json_get(params, "sessionId")), "The window has closed");
	else if (str_is(method, "Inspector.targetCrashed"))
		note_loss(page, json_str(json_get(event, "sessionId")), "The page has crashed");
	else if (!page->is_astray)
		console_take(&page->console, arena, event);
}
