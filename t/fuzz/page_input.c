/* The input is in turn a Cookie header, text for a page, and the token of a login. */
#include "fuzz.h"
#include "http/cookie.h"
#include "service/oauth/html.h"
#include "superset/api/login.h"

void
fuzz(struct arena *arena, struct str input)
{
	struct str others = http_cookies_without(arena, input, "facetd_");
	struct buf html = { .arena = arena };
	struct json *answer = json_new_object(arena);

	REQUIRE(!str_contains(http_cookie_find(input, "facetd_session"), ";"));
	REQUIRE(http_cookie_find(others, "facetd_session").ptr == NULL);
	REQUIRE(str_eq(http_cookie_find(others, "session"), http_cookie_find(input, "session")));
	REQUIRE(!str_has_nul(others) && !str_contains(others, "\r") && !str_contains(others, "\n"));

	html_add(&html, "(%.*s)", STR_ARG(input));
	REQUIRE(str_is_utf8(buf_str(&html)) && strcspn(html.data, "<>\"'\r\n") == html.len);

	json_put_str(answer, "access_token", input);
	REQUIRE(login_read_user_id(arena, answer) >= 0);
}
