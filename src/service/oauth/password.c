/*
 * Strangers share one limit for each name and one for the site.  A browser that has signed in under
 * a name has a limit of its own for that name instead, so strangers cannot lock it out.
 */
#include <time.h>

#include <utf8proc.h>

#include "base/fold.h"
#include "base/log.h"
#include "base/url.h"
#include "service/oauth/password.h"
#include "superset/api/login.h"

#define NAME_ATTEMPTS 10
#define NAME_WINDOW_S 300
#define SITE_ATTEMPTS 120
#define SITE_WINDOW_S 60
#define KNOWN_BROWSER_LIFE_S (INT64_C(180) * 86400)
#define NAME_MAX_BYTES 320
#define PASSWORD_MAX_BYTES 1024

bool
password_suits_issuer(const char *issuer)
{
	struct url url = url_split(str_from(issuer));

	return str_is_nocase(url.scheme, "https") || url_is_loopback(url.authority);
}

/* A proxy may also serve the pages by another name or scheme than the issuer's. */
static bool
is_private(const struct page *page)
{
	struct str host, scheme;

	if (!password_suits_issuer(page->x->issuer))
		return false;
	if (!str_starts_nocase(str_from(page->x->issuer), "https://"))
		return http_header(page->x->request, "Host", &host) == 0 || url_is_loopback(host);
	http_header(page->x->request, "X-Forwarded-Proto", &scheme);
	return !str_is_nocase(scheme, "http");
}

struct str
password_name_key(struct arena *arena, struct str name)
{
	struct str rest = fold_text(arena, name);
	struct buf key = { .arena = arena };

	/* LDAP ignores spaces and invisible characters, so only letters and digits count. */
	while (rest.len > 0) {
		int32_t code;
		struct str character = str_take_character(&rest, &code);
		char kind = utf8proc_category_string(code)[0];

		if (kind == 'L' || kind == 'N')
			buf_add(&key, character);
	}
	return buf_str(&key);
}

static void
show_form(struct page *page, int status, const char *alert)
{
	struct str name = json_get_str(page->form, "username");

	page_add_alert(page, alert);
	html_add(&page->body, "<p>Use your %s name and password.</p>", page->site_name);
	page_add_form(page);
	html_add(&page->body,
	    "<label>User name<input name=\"username\" value=\"%.*s\" autocomplete=\"username\""
	    " autocapitalize=\"none\" spellcheck=\"false\" required %s></label>"
	    "<label>Password<input type=\"password\" name=\"password\""
	    " autocomplete=\"current-password\" required %s></label>"
	    "<div class=\"buttons\">"
	    "<button class=\"main\" name=\"action\" value=\"sign_in\">Sign in</button></div></form>",
	    STR_ARG(str_first_characters(name, NAME_MAX_BYTES)), name.len == 0 ? "autofocus" : "",
	    name.len > 0 ? "autofocus" : "");
	page_reply(page, status, "Sign in");
}

static const struct json *
known_browser_purpose(const struct page *page, struct str name)
{
	struct arena *arena = page->arena;

	return JSON_ARRAY_OF(arena, json_string(arena, STR("known")),
	    json_string(arena, page->browser_id), json_string(arena, name));
}

/* Returns how many there are.  The first is the one of this name. */
static size_t
choose_limits(const struct page *page, struct str name, struct oauth_limit limits[static 2])
{
	const struct json *known = known_browser_purpose(page, name);

	limits[0] =
	    (struct oauth_limit){ json_text(page->arena, known), NAME_ATTEMPTS, NAME_WINDOW_S };
	if (page_verify(page, known, page_cookie(page, "known")))
		return 1;
	limits[0].key =
	    str_printf(page->arena, "password %.*s", STR_ARG(password_name_key(page->arena, name)));
	limits[1] = (struct oauth_limit){ STR("passwords"), SITE_ATTEMPTS, SITE_WINDOW_S };
	return 2;
}

/* False, after a reply, unless the attempt may go on. */
static bool
count_attempt(struct page *page, const struct oauth_limit *limits, size_t count)
{
	int64_t wait_s = 0;
	enum oauth_outcome outcome = oauth_store_attempt(&page->store, limits, count, &wait_s);
	long long minutes = (wait_s + 59) / 60;

	if (outcome == OAUTH_UNAVAILABLE)
		page_reply_unavailable(page);
	if (outcome != OAUTH_REFUSED)
		return outcome == OAUTH_DONE;
	log_rate_limited(LOG_LEVEL_WARNING, "a sign-in was refused after too many attempts");
	http_set_header(
	    page->x->request, "Retry-After", arena_printf(page->arena, "%lld", (long long)wait_s));
	show_form(page, 429,
	    arena_printf(page->arena,
		"There have been too many attempts. Try again in %lld minute%s.", minutes,
		minutes == 1 ? "" : "s"));
	return false;
}

static void
start_session(struct page *page, struct str name, struct login login)
{
	const struct oauth_person person = { login.id, login.username, time(NULL) };
	struct str secret;

	if (oauth_store_add_session(&page->store, &person, &secret) != OAUTH_DONE) {
		page_reply_unavailable(page);
		return;
	}
	oauth_exchange_audit(page->x, login.username, STR_NONE, "signed_in");
	page_set_cookie(page, "session", secret, OAUTH_SESSION_LIFETIME_S);
	page_set_cookie(page, "known",
	    page_sign(page, known_browser_purpose(page, name), KNOWN_BROWSER_LIFE_S),
	    KNOWN_BROWSER_LIFE_S);
	page_redirect(page, page->address);
}

/* A name that failed is not logged, since people type passwords into that field. */
static void
try_password(struct page *page, struct str name, struct str password)
{
	const struct oauth_exchange *x = page->x;
	struct oauth_limit limits[2];
	size_t count = choose_limits(page, name, limits);
	struct login login;

	if (!count_attempt(page, limits, count))
		return;
	login = login_by_password(x->service->superset, x->http, x->task, name, password);
	if (login.outcome == LOGIN_ACCEPTED) {
		oauth_store_refund_attempt(&page->store, limits, count);
		start_session(page, name, login);
	} else if (login.outcome == LOGIN_REFUSED) {
		log_rate_limited(LOG_LEVEL_INFO, "Superset refused a name and password");
		show_form(page, 403, "The user name or password is wrong.");
	} else {
		oauth_store_refund_attempt(&page->store, limits, 1);
		show_form(page, 503,
		    arena_printf(page->arena,
			"%s is not answering, so your password could not be checked. "
			"Try again in a moment.",
			page->site_name));
	}
}

static const char *
obstacle(const struct page *page)
{
	if (page->superset.auth_type == AUTH_TYPE_OTHER)
		return "This server takes no passwords. Ask your administrator to serve facetd under "
		       "Superset's own host, or to set auth_type if the site has passwords.";
	if (!is_private(page))
		return "Your password would travel unencrypted, so this page does not ask for it. "
		       "Ask your administrator for an address that starts with https.";
	return NULL;
}

void
password_serve(struct page *page)
{
	const char *cause = obstacle(page);
	struct str name, password;

	if (cause != NULL) {
		page_add_alert(page, cause);
		page_reply(page, 403, "You cannot sign in here");
		return;
	}
	if (!page_read_form(page))
		return;
	name = json_get_str(page->form, "username");
	password = json_get_str(page->form, "password");
	if (page->form == NULL)
		show_form(page, 200, NULL);
	else if (name.len == 0 || password.len == 0)
		show_form(page, 400, "Enter both your user name and your password.");
	else if (name.len > NAME_MAX_BYTES || password.len > PASSWORD_MAX_BYTES)
		show_form(page, 400, "The user name or password is too long.");
	else
		try_password(page, name, password);
}
