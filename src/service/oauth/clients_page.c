#include <time.h>

#include "base/clock.h"
#include "base/url.h"
#include "service/oauth/pages.h"
#include "service/oauth/person.h"
#include "service/oauth/scopes.h"

#define DAY_S 86400
#define USUAL_DAYS 30

static const char *
number_text(struct arena *arena, int64_t number)
{
	return arena_printf(arena, "%lld", (long long)number);
}

static int64_t
longest_life_s(const struct page *page)
{
	return auth_get_options(page->x->service->auth)->token_lifetime_max;
}

static int64_t
most_days(const struct page *page)
{
	return longest_life_s(page) < DAY_S ? 1 : longest_life_s(page) / DAY_S;
}

static void
add_row(struct page *page, const struct oauth_sign_in *row)
{
	struct buf *body = &page->body;
	struct str origin = url_split(row->redirect_uri).origin;

	html_add(body, "<li><div><b><bdi>%.*s</bdi></b><small>%s", STR_ARG(row->name),
	    oauth_scopes_write(row->scopes) ? "Reads and changes" : "Read-only");
	if (row->client_id.len > 0)
		html_add(body, ", at %.*s", STR_ARG(origin.len > 0 ? origin : row->redirect_uri));
	html_add(body, "</small><small>From %s</small><small>Until %s</small></div>",
	    UTC_TEXT(row->created_at), UTC_TEXT(row->expires_at));
	page_add_form(page);
	html_add(body,
	    "<input type=\"hidden\" name=\"id\" value=\"%s\"><button name=\"action\" value=\"revoke\""
	    " aria-label=\"Revoke %.*s\">Revoke</button></form></li>",
	    number_text(page->arena, row->id), STR_ARG(row->name));
}

static void
add_list(struct page *page, struct oauth_sign_ins all, bool of_clients, const char *if_empty)
{
	size_t shown = 0;

	for (size_t i = 0; i < all.count; i++) {
		if ((all.items[i].client_id.len > 0) != of_clients)
			continue;
		if (shown++ == 0)
			html_add(&page->body, "<ul>");
		add_row(page, &all.items[i]);
	}
	if (shown > 0)
		html_add(&page->body, "</ul>");
	else
		html_add(&page->body, "<p>%s</p>", if_empty);
}

/* After a refusal, it keeps what the person chose. */
static void
add_token_form(struct page *page)
{
	const struct json *sent = page_action_is(page, "make_token") ? page->form : NULL;
	int64_t most = most_days(page), days = most < USUAL_DAYS ? most : USUAL_DAYS;
	const char *most_text = number_text(page->arena, most);

	json_to_int_or_text(json_get(sent, "days"), &days);
	html_add(&page->body,
	    "<h2>Make a token</h2><p>For a client that cannot sign in through a browser.</p>");
	page_add_form(page);
	html_add(&page->body,
	    "<label>Name<small>So that you know it later, such as \"Laptop script\".</small>"
	    "<input name=\"token_name\" value=\"%.*s\" maxlength=\"%s\" autocomplete=\"off\" required>"
	    "</label><label>Days until it expires<small>At most %s.</small>"
	    "<input type=\"number\" name=\"days\" value=\"%s\" min=\"1\" max=\"%s\" required></label>",
	    STR_ARG(json_get_str(sent, "token_name")),
	    number_text(page->arena, OAUTH_TOKEN_NAME_MAX_CHARACTERS), most_text,
	    number_text(page->arena, days), most_text);
	if (!page->x->service->options->read_only)
		html_add(&page->body,
		    "<label class=\"choice\"><input type=\"checkbox\" name=\"read_only\" %s><span>Read-only"
		    "<small>It cannot save or change charts and dashboards.</small></span></label>",
		    json_get(sent, "read_only") != NULL ? "checked" : "");
	html_add(&page->body,
	    "<button class=\"main\" name=\"action\" value=\"make_token\">Make token</button></form>");
}

static void
show(struct page *page, int status, const char *alert)
{
	struct oauth_sign_ins all;

	if (oauth_store_list(&page->store, &page->person, &all) != OAUTH_DONE) {
		page_reply_unavailable(page);
		return;
	}
	page_add_alert(page, alert);
	html_add(&page->body,
	    "<p>These act as you in %s. To connect another, give it the address <code>%s</code></p>"
	    "<h2>Clients</h2>",
	    page->site_name, page->x->resource);
	add_list(page, all, true, "No client is connected.");
	html_add(&page->body, "<h2>Tokens</h2>");
	add_list(page, all, false, "You have no tokens.");
	if (longest_life_s(page) > 0)
		add_token_form(page);
	person_add_footer(page);
	page_reply(page, status, "Connected clients");
}

static void
revoke_sign_in(struct page *page)
{
	int64_t id = 0;
	enum oauth_outcome outcome;

	json_to_int_or_text(json_get(page->form, "id"), &id);
	outcome = oauth_store_revoke(&page->store, &page->person, id);
	if (outcome == OAUTH_DONE) {
		oauth_exchange_audit(page->x, page->person.username, STR_NONE, "revoked");
		page_redirect(page, page->address);
	} else if (outcome == OAUTH_REFUSED) {
		show(page, 404, "You have no such client or token. It may have ended already.");
	} else {
		page_reply_unavailable(page);
	}
}

static void
show_token(struct page *page, struct str name, struct str token, int64_t life_s)
{
	oauth_exchange_audit(page->x, page->person.username, name, "token_made");
	html_add(&page->body,
	    "<p class=\"warning\">Copy it now. It will not be shown again. Anyone who has it can "
	    "act as you.</p><p><code id=\"token\">%.*s</code></p>"
	    "<dl><dt>Name</dt><dd><bdi>%.*s</bdi></dd><dt>Expires</dt><dd>%s</dd>"
	    "<dt>Address</dt><dd><code>%s</code></dd>"
	    "<dt>Header</dt><dd><code>Authorization: Bearer</code>, then the token</dd></dl>"
	    "<p><a href=\"%s\">Back to connected clients</a></p>",
	    STR_ARG(token), STR_ARG(name), UTC_TEXT(time(NULL) + life_s), page->x->resource,
	    page->address);
	page_reply(page, 200, "Your new token");
}

static void
make_token(struct page *page)
{
	struct str name = oauth_store_token_name(json_get_str(page->form, "token_name")), token;
	struct str scopes = oauth_scopes_grant(page->arena, STR_NONE,
	    !page->x->service->options->read_only && json_get(page->form, "read_only") == NULL);
	int64_t days = 0, life_s;
	enum oauth_outcome outcome;

	if (longest_life_s(page) == 0) {
		show(page, 403, "This site does not allow new tokens.");
		return;
	}
	if (name.ptr == NULL) {
		show(page, 400,
		    arena_printf(page->arena, "A token needs a name of 1 to %d characters.",
			OAUTH_TOKEN_NAME_MAX_CHARACTERS));
		return;
	}
	if (!json_to_int_or_text(json_get(page->form, "days"), &days) || days < 1 ||
	    days > most_days(page)) {
		show(page, 400,
		    arena_printf(page->arena,
			"A token lasts a whole number of days, from 1 to %lld.",
			(long long)most_days(page)));
		return;
	}
	life_s = days * DAY_S < longest_life_s(page) ? days * DAY_S : longest_life_s(page);
	outcome =
	    oauth_store_add_named_token(&page->store, &page->person, name, scopes, life_s, &token);
	if (outcome == OAUTH_DONE)
		show_token(page, name, token, life_s);
	else if (outcome == OAUTH_REFUSED)
		show(page, 400,
		    arena_printf(page->arena, "No token was made: %s.", page->store.reason));
	else
		page_reply_unavailable(page);
}

void
oauth_serve_clients(struct oauth_exchange *x)
{
	struct page *page = page_new(x);

	if (!person_identify(page))
		return;
	if (page_action_is(page, "revoke"))
		revoke_sign_in(page);
	else if (page_action_is(page, "make_token"))
		make_token(page);
	else
		show(page, 200, NULL);
}
