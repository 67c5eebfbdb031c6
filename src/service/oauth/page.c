#include <openssl/sha.h>

#include "base/base64.h"
#include "base/log.h"
#include "base/url.h"
#include "http/cookie.h"
#include "mcp/signed_state.h"
#include "service/oauth/page.h"
#include "service/oauth/page_style.h"

#define BROWSER_ID_BYTES 32
#define BROWSER_ID_LIFE_S (INT64_C(365) * 86400)
#define FORM_LIFE_S 3600

const char *
page_path(const struct page *page, const char *path)
{
	struct str prefix = url_split(str_from(page->x->issuer)).path;

	return arena_printf(
	    page->arena, "%s%.*s%s", prefix.len > 0 ? "/" : "", STR_ARG(prefix), path);
}

struct page *
page_new(const struct oauth_exchange *x)
{
	struct page *page = ARENA_NEW(x->arena, struct page);
	struct str query = http_query(x->request);

	*page = (struct page){ .x = x,
		.arena = x->arena,
		.store = { .service = x->service, .task = x->task },
		.superset = effective_now(superset_effective(x->service->superset)),
		.site_name = x->service->options->app_name,
		.body.arena = x->arena };
	page->address = page_path(page,
	    arena_printf(x->arena, "%.*s%s%.*s", STR_ARG(http_path(x->request)),
		query.len > 0 ? "?" : "", STR_ARG(query)));
	page->browser_id = page_cookie(page, "browser");
	return page;
}

/*
 * Chromium holds every redirect after a POST to form-action, and a client may redirect again to
 * anywhere, so the consent form goes without it.  Under no-referrer, a form's Origin would be null.
 */
static void
set_headers(const struct page *page)
{
	struct http_request *request = page->x->request;
	unsigned char digest[SHA256_DIGEST_LENGTH];

	SHA256((const unsigned char *)page_style, strlen(page_style), digest);
	http_set_header(request, "Content-Security-Policy",
	    arena_printf(page->arena,
		"default-src 'none'; style-src 'sha256-%s'; base-uri 'none'; frame-ancestors 'none'%s",
		base64_encode(page->arena, (struct str){ (const char *)digest, sizeof(digest) },
		    BASE64_PADDED)
		    .ptr,
		page->leads_away ? "" : "; form-action 'self'"));
	http_set_header(request, "X-Frame-Options", "DENY");
	http_set_header(request, "X-Content-Type-Options", "nosniff");
	http_set_header(request, "Referrer-Policy", "same-origin");
	http_set_header(request, "Cache-Control", "no-store");
}

void
page_reply(struct page *page, int status, const char *title)
{
	struct buf out = { .arena = page->arena };

	html_add(&out,
	    "<!DOCTYPE html>\n<html lang=\"en\"><head><meta charset=\"utf-8\">"
	    "<meta name=\"viewport\" content=\"width=device-width, initial-scale=1\">"
	    "<meta name=\"robots\" content=\"noindex\"><title>%s - %s</title><style>",
	    title, page->site_name);
	buf_puts(&out, page_style);
	html_add(&out,
	    "</style></head>\n<body><header>%s for AI clients</header><main><h1>%s</h1>\n",
	    page->site_name, title);
	buf_add(&out, buf_str(&page->body));
	html_add(&out, "\n</main></body></html>\n");
	set_headers(page);
	http_reply(page->x->request, status, "text/html; charset=utf-8", buf_str(&out));
}

/* 303, since after a 307 the browser would post the password again. */
void
page_redirect(struct page *page, const char *url)
{
	set_headers(page);
	http_set_header(page->x->request, "Location", url);
	http_reply(page->x->request, 303, NULL, STR_NONE);
}

void
page_add_alert(struct page *page, const char *message)
{
	if (message != NULL)
		html_add(&page->body, "<p class=\"alert\" role=\"alert\">%s</p>", message);
}

void
page_reply_error(struct page *page, int status, const char *title, const char *explanation)
{
	page_add_alert(page, explanation);
	html_add(&page->body, "<p><a href=\"%s\">Try again</a></p>", page->address);
	page_reply(page, status, title);
}

void
page_reply_unavailable(struct page *page)
{
	page_reply_error(page, 503, "Signing in is unavailable",
	    arena_printf(page->arena,
		"The server cannot keep sign-ins: %s. If this goes on, tell your administrator.",
		page->store.reason));
}

static bool
is_https(const struct page *page)
{
	return str_starts_nocase(str_from(page->x->issuer), "https://");
}

/* A browser lets neither another host nor plain HTTP set a cookie whose name starts __Host-. */
static const char *
cookie_name(const struct page *page, const char *name)
{
	return arena_printf(
	    page->arena, "%s" PAGE_COOKIE_PREFIX "%s", is_https(page) ? "__Host-" : "", name);
}

struct str
page_cookie(const struct page *page, const char *name)
{
	struct str header;

	http_header(page->x->request, "Cookie", &header);
	return http_cookie_find(header, cookie_name(page, name));
}

/* Lax, since a client's link to these pages comes from another site. */
void
page_set_cookie(const struct page *page, const char *name, struct str value, int64_t life_s)
{
	http_set_header(page->x->request, "Set-Cookie",
	    arena_printf(page->arena, "%s=%.*s; Max-Age=%lld; HttpOnly; SameSite=Lax; Path=%s",
		cookie_name(page, name), STR_ARG(value), (long long)life_s,
		is_https(page) ? "/; Secure" : page_path(page, "/oauth/")));
}

/* Every copy has Superset's key.  The prefix keeps these signatures apart from Superset's own. */
static struct str
signing_key(const struct page *page)
{
	struct buf key = { .arena = page->arena };

	buf_puts(&key, "facetd pages ");
	buf_add(&key, page->superset.secret_key);
	return buf_str(&key);
}

struct str
page_sign(const struct page *page, const struct json *purpose, int64_t life_s)
{
	return mcp_state_sign(page->arena, signing_key(page), purpose, json_boolean(true), life_s);
}

bool
page_verify(const struct page *page, const struct json *purpose, struct str signed_text)
{
	return mcp_state_verify(page->arena, signing_key(page), purpose, signed_text) != NULL;
}

static const struct json *
form_purpose(const struct page *page)
{
	struct arena *arena = page->arena;

	return JSON_ARRAY_OF(arena, json_string(arena, STR("form")),
	    json_string(arena, page->browser_id), json_string(arena, page->person.id),
	    json_string(arena, str_from(page->address)));
}

void
page_add_form(struct page *page)
{
	if (page->browser_id.len == 0) {
		page->browser_id = base64_random(page->arena, BROWSER_ID_BYTES);
		page_set_cookie(page, "browser", page->browser_id, BROWSER_ID_LIFE_S);
	}
	html_add(&page->body,
	    "<form method=\"post\" action=\"%s\">"
	    "<input type=\"hidden\" name=\"form_token\" value=\"%s\">",
	    page->address, page_sign(page, form_purpose(page), FORM_LIFE_S).ptr);
}

/* Over plain HTTP a page on another port can plant a cookie, but cannot change this header. */
static bool
comes_from_elsewhere(const struct page *page)
{
	struct str site;

	return http_header(page->x->request, "Sec-Fetch-Site", &site) > 0 &&
	    !str_is(site, "same-origin") && !str_is(site, "none");
}

bool
page_read_form(struct page *page)
{
	const char *cause = NULL;

	if (http_method(page->x->request) != HTTP_POST)
		return true;
	if ((page->form = oauth_exchange_form(page->x, &cause)) == NULL) {
		page_reply_error(page, 400, "The form could not be read",
		    arena_printf(page->arena, "Nothing was changed, because %s.", cause));
		return false;
	}
	if (page->browser_id.len > 0 && !comes_from_elsewhere(page) &&
	    page_verify(page, form_purpose(page), json_get_str(page->form, "form_token")))
		return true;
	log_rate_limited(LOG_LEVEL_INFO, "a form for %.*s was refused as expired or forged",
	    STR_ARG(http_path(page->x->request)));
	page_reply_error(page, 403, "The form was not accepted",
	    "It has expired, or it did not come from this site, so nothing was changed. "
	    "These pages need cookies.");
	return false;
}

bool
page_action_is(const struct page *page, const char *action)
{
	return json_has_text(page->form, "action", action);
}
