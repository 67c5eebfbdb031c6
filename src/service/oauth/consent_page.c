#include "service/oauth/authorization.h"
#include "service/oauth/pages.h"
#include "service/oauth/person.h"

static void
refuse(struct page *page, const struct oauth_authorization *asked)
{
	if (asked->error_url != NULL && asked->is_local) {
		page_redirect(page, asked->error_url);
		return;
	}
	page_add_alert(page,
	    arena_printf(page->arena, "The client's request was refused: %s.", asked->description));
	html_add(&page->body,
	    "<p>It has been given no access. To try again, start from the client.</p>"
	    "<p><small>Error: <code>%s</code></small></p>",
	    asked->error);
	if (asked->error_url != NULL)
		html_add(&page->body, "<p><a href=\"%s\">Return to the client</a></p>",
		    asked->error_url);
	page_reply(page, asked->status, "This client cannot connect");
}

static void
add_client(struct page *page, const struct oauth_authorization *asked)
{
	struct buf *body = &page->body;

	html_add(body, "<dl><dt>Client</dt><dd><b><bdi>%s</bdi></b>", asked->client_name);
	if (asked->client_host != NULL)
		html_add(body, "<small>This name is published by <b>%s</b>.</small>",
		    asked->client_host);
	else
		html_add(body,
		    "<small>This name is the client's own claim. Nobody has checked it.</small>");
	html_add(body, "</dd><dt>Access goes to</dt><dd><b>%s</b><small>%s</small></dd></dl>",
	    asked->destination, asked->redirect_uri);
	if (asked->is_local)
		html_add(body,
		    "<p class=\"warning\">That is a program on your own computer, and any program "
		    "there can use this name. Approve only if you have just started connecting it.</p>");
	else
		html_add(body,
		    "<p>Approve only if you trust that address, and have just started connecting it.</p>");
}

/* The scope outlasts the role's privileges of today, and an extension may write elsewhere. */
static const char *
describe_writing(const struct oauth_exchange *x)
{
	struct metadata *m = metadata_open_anonymous(x->service->superset, x->task);

	metadata_close(m);
	if (m->error.code != ERROR_NONE || m->may_write >= WRITES_OBJECTS ||
	    x->service->has_extensions)
		return "It can also change what you can change.";
	return "This site does not let clients change charts or dashboards. "
	       "If it does so later, this client can change them too.";
}

static void
ask(struct page *page, const struct oauth_authorization *asked)
{
	struct buf *body = &page->body;

	html_add(body, "<p>It will act as you in %s, and see the data that you can see. %s</p>",
	    page->site_name,
	    asked->asks_to_write ? describe_writing(page->x) : "It will be read-only.");
	add_client(page, asked);
	page_add_form(page);
	if (asked->asks_to_write)
		html_add(body,
		    "<label class=\"choice\"><input type=\"checkbox\" name=\"read_only\"><span>Read-only"
		    "<small>It cannot save or change charts and dashboards.</small></span></label>");
	html_add(body,
	    "<div class=\"buttons\"><button name=\"action\" value=\"deny\">Deny</button>"
	    "<button class=\"main\" name=\"action\" value=\"approve\">Approve</button></div></form>"
	    "<p class=\"after\"><small>You can revoke this at any time under "
	    "<a href=\"%s\">Connected clients</a>.</small></p>",
	    page_path(page, OAUTH_CLIENTS_PATH));
	person_add_footer(page);
	page->leads_away = true;
	page_reply(page, 200, "Connect this client?");
}

static void
approve(struct page *page, const struct oauth_authorization *asked)
{
	const char *url = oauth_authorization_approve(page->x, asked, &page->person,
	    json_get(page->form, "read_only") != NULL, &page->store.reason);

	if (url != NULL)
		page_redirect(page, url);
	else
		page_reply_unavailable(page);
}

void
oauth_serve_consent(struct oauth_exchange *x)
{
	struct page *page = page_new(x);
	const struct oauth_authorization *asked =
	    oauth_authorization_read(x, http_query(x->request));

	if (asked->error != NULL)
		refuse(page, asked);
	else if (!person_identify(page))
		return;
	else if (page_action_is(page, "approve"))
		approve(page, asked);
	else if (page_action_is(page, "deny"))
		page_redirect(page, oauth_authorization_deny(x, asked));
	else
		ask(page, asked);
}
