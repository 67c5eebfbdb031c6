#include <time.h>

#include "base/fold.h"
#include "base/url.h"
#include "http/cookie.h"
#include "service/oauth/password.h"
#include "service/oauth/person.h"
#include "superset/api/login.h"

/* A browser that is back this soon, still without a session, is going round in a circle. */
#define LOGIN_ROUND_S 3

/* In lower case, and with its port. */
static struct str
origin_of(struct arena *arena, const char *address)
{
	struct url url = url_split(str_from(address));
	int port;
	struct str host = url_host(url.authority, &port);

	if (port < 0)
		port = url_default_port(url.scheme);
	return fold_ascii(
	    arena, str_printf(arena, "%.*s %.*s %d", STR_ARG(url.scheme), STR_ARG(host), port));
}

bool
person_uses_superset_session(
    struct arena *arena, const char *issuer, const struct superset_options *options)
{
	return options->url != NULL &&
	    str_eq(origin_of(arena, issuer), origin_of(arena, options->public_url));
}

static void
send_to_superset(struct page *page)
{
	const char *url = arena_printf(page->arena, "%s/login/?next=%s", page->superset.public_url,
	    url_encode(page->arena, str_from(page->address)));

	/* After a POST, the policy of the form's page would stop a redirect to a provider. */
	if (http_method(page->x->request) != HTTP_POST && page_cookie(page, "sent").len == 0) {
		page_set_cookie(page, "sent", STR("1"), LOGIN_ROUND_S);
		page_redirect(page, url);
		return;
	}
	page_add_alert(
	    page, arena_printf(page->arena, "You are not signed in to %s.", page->site_name));
	html_add(&page->body,
	    "<p><a href=\"%s\">Sign in to %s</a>, and you will come back here.</p>", url,
	    page->site_name);
	page_reply(page, 403, "Sign in first");
}

/* Superset is asked at every visit, so signing out there signs out here. */
static bool
identify_by_session(struct page *page)
{
	const struct oauth_exchange *x = page->x;
	struct str cookies;
	struct login login;

	http_header(x->request, "Cookie", &cookies);
	login = login_by_session(x->service->superset, x->http, x->task,
	    http_cookies_without(page->arena, cookies, PAGE_COOKIE_PREFIX));
	if (login.outcome == LOGIN_ACCEPTED) {
		page->person = (struct oauth_person){ login.id, login.username, time(NULL) };
		return page_read_form(page);
	}
	if (login.outcome == LOGIN_REFUSED)
		send_to_superset(page);
	else
		page_reply_error(page, 503, "Signing in is unavailable",
		    arena_printf(page->arena,
			"%s is not answering, so it cannot say who you are. Try again in a moment.",
			page->site_name));
	return false;
}

static void
sign_out(struct page *page, struct str secret)
{
	if (oauth_store_end_session(&page->store, secret) == OAUTH_UNAVAILABLE) {
		page_reply_unavailable(page);
		return;
	}
	page_set_cookie(page, "session", STR(""), 0);
	page_redirect(page, page->address);
}

static bool
identify_by_password(struct page *page)
{
	struct str secret = page_cookie(page, "session");
	struct oauth_person person;
	enum oauth_outcome outcome = secret.len > 0 ?
	    oauth_store_find_session(&page->store, secret, &person) :
	    OAUTH_REFUSED;

	if (outcome == OAUTH_UNAVAILABLE) {
		page_reply_unavailable(page);
		return false;
	}
	if (outcome != OAUTH_DONE) {
		password_serve(page);
		return false;
	}
	page->person = person;
	if (!page_read_form(page))
		return false;
	if (!page_action_is(page, "sign_out"))
		return true;
	sign_out(page, secret);
	return false;
}

bool
person_identify(struct page *page)
{
	return person_uses_superset_session(page->arena, page->x->issuer, &page->superset) ?
	    identify_by_session(page) :
	    identify_by_password(page);
}

void
person_add_footer(struct page *page)
{
	html_add(&page->body, "<footer><span>Signed in as <b><bdi>%.*s</bdi></b></span>",
	    STR_ARG(page->person.username));
	if (person_uses_superset_session(page->arena, page->x->issuer, &page->superset)) {
		html_add(
		    &page->body, "<a href=\"%s/logout/\">Sign out</a>", page->superset.public_url);
	} else {
		page_add_form(page);
		html_add(&page->body,
		    "<button name=\"action\" value=\"sign_out\">Sign out</button></form>");
	}
	html_add(&page->body, "</footer>");
}
