#include "http/cookie.h"
#include "service/oauth/html.h"
#include "service/oauth/password.h"
#include "service/oauth/person.h"
#include "superset/api/login.h"
#include "support.h"

#define REPLACED "\xef\xbf\xbd"

Test(pages, text_cannot_become_markup_or_reorder_it)
{
	const struct {
		struct str text;
		const char *html;
	} rows[] = {
		{ STR(""), "<b></b>" },
		{ STR("Zoë 東京 %s"), "<b>Zoë 東京 %s</b>" },
		{ STR("<i a=\"'\">&amp;"), "<b>&#60;i a=&#34;&#39;&#34;&#62;&#38;amp;</b>" },
		{ STR("a\0b\n\x7f"), "<b>a" REPLACED "b" REPLACED REPLACED "</b>" },
		{ STR("\xe2\x80\xaez\xe2\x80\xac"), "<b>" REPLACED "z" REPLACED "</b>" },
		{ STR("\xc3<"), "<b>" REPLACED "&#60;</b>" },
	};

	for (size_t i = 0; i < nitems(rows); i++) {
		struct buf out = { .arena = test_arena() };

		html_add(&out, "<b>%.*s</b>", STR_ARG(rows[i].text));
		cr_expect_str_eq(out.data, rows[i].html, "row %zu", i);
	}
}

Test(pages, cookies_are_found_by_whole_name_and_facetds_own_are_not_passed_on)
{
	static const struct {
		const char *header, *value, *others;
	} rows[] = {
		{ "", NULL, "" },
		{ "own_a=1", "1", "" },
		{ " s=x.y== ;own_a=2=;\tt=", "2=", "s=x.y==; t=" },
		{ "own_a=1; own_a=2", "1", "" },
		{ "__Host-own_a=1; OWN_A=2; s=own_a=3", NULL, "OWN_A=2; s=own_a=3" },
		{ "own_a; =1;; s=1", NULL, "s=1" },
		{ "own_a=1\r\nX: y; s=\x01; t=1", NULL, "t=1" },
	};

	for (size_t i = 0; i < nitems(rows); i++) {
		struct str header = str_from(rows[i].header);

		cr_expect(str_eq(http_cookie_find(header, "own_a"), str_from(rows[i].value)),
		    "row %zu", i);
		cr_expect(
		    str_is(http_cookies_without(test_arena(), header, "own_"), rows[i].others),
		    "row %zu", i);
	}
}

Test(pages, a_login_names_its_user_by_a_positive_id)
{
	static const struct {
		const char *answer;
		int64_t id;
	} rows[] = {
		{ "{'access_token':'h.eyJzdWIiOiI3In0.s'}", 7 }, /* "7" */
		{ "{'access_token':'h.eyJzdWIiOjd9.s'}", 7 },
		{ "{'access_token':'h.eyJzdWIiOi03fQ.s'}", 0 }, /* -7 */
		{ "{'access_token':'h.eyJzdWIiOiJ4In0.s'}", 0 }, /* "x" */
		{ "{'access_token':'h.eyJzdWIiOjd9'}", 0 },
		{ "{'access_token':'h.!.s'}", 0 },
		{ "{'access_token':7}", 0 },
		{ "[]", 0 },
	};

	for (size_t i = 0; i < nitems(rows); i++)
		cr_expect_eq(login_read_user_id(test_arena(), test_json(rows[i].answer)),
		    rows[i].id, "row %zu", i);
}

Test(pages, spellings_of_one_name_share_a_limit)
{
	static const struct {
		const char *a, *b;
		bool are_one;
	} rows[] = {
		{ "emma", " EMMA\t", true },
		{ "emma", "ｅｍｍａ", true },
		{ "emma", "em\u200bma", true },
		{ "mary ann", "mary  ann", true },
		{ "Иван", " иван", true },
		{ "Иван", "и\u200bван", true },
		{ "Иван", "Олег", false },
		{ "Иван1", "Олег1", false },
		{ "emma", "emma2", false },
	};

	for (size_t i = 0; i < nitems(rows); i++)
		cr_expect_eq(str_eq(password_name_key(test_arena(), str_from(rows[i].a)),
				 password_name_key(test_arena(), str_from(rows[i].b))),
		    rows[i].are_one, "row %zu", i);
}

Test(pages, the_issuer_decides_how_a_person_may_sign_in)
{
	static const struct {
		const char *issuer, *superset;
		bool takes_password, uses_session;
	} rows[] = {
		{ "https://bi.example", "https://bi.example", true, true },
		{ "https://bi.example/ai", "HTTPS://BI.example:443/superset", true, true },
		{ "http://bi.example:80", "http://bi.example", false, true },
		{ "https://bi.example", "http://bi.example", true, false },
		{ "https://bi.example:5008", "https://bi.example", true, false },
		{ "https://mcp.bi.example", "https://bi.example", true, false },
		{ "http://127.0.0.1:5008", "http://127.0.0.1:8088", true, false },
		{ "http://[::1]:5008", NULL, true, false },
		{ "http://localhost.example", NULL, false, false },
	};

	for (size_t i = 0; i < nitems(rows); i++) {
		const struct superset_options options = { .url = rows[i].superset,
			.public_url = rows[i].superset };

		cr_expect_eq(
		    password_suits_issuer(rows[i].issuer), rows[i].takes_password, "row %zu", i);
		cr_expect_eq(person_uses_superset_session(test_arena(), rows[i].issuer, &options),
		    rows[i].uses_session, "row %zu", i);
	}
}
