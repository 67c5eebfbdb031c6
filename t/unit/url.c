#include <criterion/criterion.h>

#include "base/url.h"
#include "base/util.h"

Test(url, is_split_at_the_first_slash_after_the_scheme)
{
	static const struct {
		const char *text, *origin, *authority, *path;
		bool is_http;
	} rows[] = {
		{ "https://a.example:8/x/y/", "https://a.example:8", "a.example:8", "x/y", true },
		{ "HTTP://a", "HTTP://a", "a", "", true },
		{ "http:///x", "http://", "", "x", false },
		{ "ftp://a/", "ftp://a", "a", "", false },
		{ "http", "", "", "", false },
	};

	for (size_t i = 0; i < nitems(rows); i++) {
		struct url url = url_split(str_from(rows[i].text));

		cr_expect(str_is(url.origin, rows[i].origin), "%s", rows[i].text);
		cr_expect(str_is(url.authority, rows[i].authority), "%s", rows[i].text);
		cr_expect(str_is(url.path, rows[i].path), "%s", rows[i].text);
		cr_expect_eq(url_is_http(url), rows[i].is_http, "%s", rows[i].text);
	}
}

Test(url, an_origin_loses_only_the_default_port_of_its_scheme)
{
	static const struct {
		const char *origin, *expected;
	} rows[] = {
		{ "https://a:443", "https://a" },
		{ "http://a:80", "http://a" },
		{ "HTTPS://A:443", "HTTPS://A" },
		{ "http://[::1]:80", "http://[::1]" },
		{ "http://[::80]", "http://[::80]" },
		{ "https://a:80", "https://a:80" },
		{ "http://a:443", "http://a:443" },
		{ "https://a:8443", "https://a:8443" },
		{ "http://a:8080", "http://a:8080" },
		{ "http://80", "http://80" },
		{ "ftp://a:80", "ftp://a:80" },
		{ "ftp://a:-1", "ftp://a:-1" },
		{ "a:80", "a:80" },
		{ NULL, "" },
	};

	for (size_t i = 0; i < nitems(rows); i++) {
		struct str origin = url_without_default_port(str_from(rows[i].origin));

		cr_expect(str_is(origin, rows[i].expected), "row %zu", i);
	}
}

Test(url, an_authority_gives_its_host_and_port)
{
	static const struct {
		const char *text, *host;
		int port;
		bool is_loopback;
	} rows[] = {
		{ "127.9.0.1:65535", "127.9.0.1", 65535, true },
		{ "LocalHost", "LocalHost", -1, true },
		{ "[::1]:0", "::1", 0, true },
		{ "[::1]", "::1", -1, true },
		{ "[::1].example", "", -1, false },
		{ "[::1", "", -1, false },
		{ "::1", "", -1, false },
		{ "[::]:80", "::", 80, false },
		{ "128.0.0.1:65536", "128.0.0.1", -1, false },
		{ "127.0.0.1.example:80", "127.0.0.1.example", 80, false },
		{ "", "", -1, false },
	};

	for (size_t i = 0; i < nitems(rows); i++) {
		struct str text = str_from(rows[i].text);
		int port;

		cr_expect(str_is(url_host(text, &port), rows[i].host), "%s", rows[i].text);
		cr_expect(rows[i].host[0] == '\0' || port == rows[i].port, "%s", rows[i].text);
		cr_expect_eq(url_is_loopback(text), rows[i].is_loopback, "%s", rows[i].text);
	}
}
