/* One visit to a page for people: its frame, its headers, its cookies and its forms. */
#pragma once

#include "service/oauth/exchange.h"
#include "service/oauth/html.h"
#include "service/oauth/store.h"

/* The name of every cookie of facetd's has this in it. */
#define PAGE_COOKIE_PREFIX "facetd_"

struct page {
	const struct oauth_exchange *x;
	struct arena *arena;
	struct oauth_store store;
	struct superset_options superset;
	const char *site_name; /* Superset's APP_NAME */
	const char *address; /* the path and query by which the browser came */
	struct oauth_person person; /* once known */
	const struct json
	    *form; /* if one was posted, and then page_read_form() must vouch for it */

	struct buf body;
	bool leads_away; /* its form ends in a redirect to a client */
	struct str browser_id;
};

struct page *page_new(const struct oauth_exchange *);

/* A path as the browser must ask for it, behind the issuer's prefix. */
const char *page_path(const struct page *, const char *path);

/* Each of these replies, and so ends the visit.  The title is the page's heading too. */
void page_reply(struct page *, int status, const char *title);
void page_redirect(struct page *, const char *url);
void page_reply_error(struct page *, int status, const char *title, const char *explanation);
void page_reply_unavailable(struct page *);

/* Add a message that assistive software reads out at once; nothing if it is NULL. */
void page_add_alert(struct page *, const char *message);

/* Names are without the prefix.  A life of 0 deletes the cookie. */
struct str page_cookie(const struct page *, const char *name);
void page_set_cookie(const struct page *, const char *name, struct str value, int64_t life_s);

/* Text that only a copy of this facetd can make, and that is good only for the same purpose. */
struct str page_sign(const struct page *, const struct json *purpose, int64_t life_s);
bool page_verify(const struct page *, const struct json *purpose, struct str signed_text);

/* Start a form that only this browser, as this person, can post, and only to this address. */
void page_add_form(struct page *);

/* Set `form', if this is a POST.  False, after a reply, unless page_add_form() began that form. */
bool page_read_form(struct page *);

bool page_action_is(const struct page *, const char *action);
