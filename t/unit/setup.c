#include "cli/setup/draft.h"
#include "cli/setup/logins.h"
#include "support.h"

#define START "[superset]\nmetadata = m\n"

static const char *
body_of(const struct draft *draft)
{
	return strchr(draft_text(draft).ptr, '[');
}

Test(setup, secrets_leave_the_text_whatever_its_line_ends)
{
	static const char *const texts[] = {
		START "secret_key_file = /x\n# why\n[secrets]\nsecret_key_file = awB5\n",
		"\xef\xbb\xbf[superset] \r\n metadata=m\r\nsecret_key_file = /x\r\n# why\r\n\r\n"
		"[secrets]\r\nsecret_key_file = awB5 ",
	};

	for (size_t i = 0; i < nitems(texts); i++) {
		struct draft draft = { .arena = test_arena() };

		cr_assert_null(draft_parse(&draft, str_from(texts[i])), "%zu", i);
		cr_expect_str_eq(
		    body_of(&draft), START "secret_key_file = credentials/secret-key\n# why\n");
		cr_expect(
		    str_eq(draft_find(&draft, "superset", "secret_key_file")->secret, STR("k\0y")));
	}
}

Test(setup, other_text_than_the_importers_is_refused_by_its_line)
{
	static const struct {
		const char *text, *fault;
	} rows[] = {
		{ " \n", "is empty" },
		{ "\xff", "not UTF-8" },
		{ "Loaded your LOCAL configuration\n" START, "line 1" },
		{ "metadata = m\n", "line 1" },
		{ START "metadata = n\n", "line 3" },
		{ START "url = a\rdev_user = b\n", "line 3" },
		{ START "[secrets]\nsecret_key_file = a2V5\n", "line 4" },
		{ START "secret_key_file = x\n[secrets]\nsecret_key_file = a2V\n", "line 5" },
		{ "[server]\nlisten = a\n", "lacks metadata" },
	};

	for (size_t i = 0; i < nitems(rows); i++) {
		const char *fault =
		    draft_parse(&(struct draft){ .arena = test_arena() }, str_from(rows[i].text));

		cr_expect(str_contains(str_from(fault), rows[i].fault), "%zu: %s", i, fault);
	}
}

Test(setup, an_assignment_adds_replaces_or_removes_one_setting)
{
	static const struct {
		const char *assignment, *text;
	} rows[] = {
		{ "superset.url=http://b/?c=d", START "url = http://b/?c=d\n" },
		{ "superset.url=", START },
		{ " tools.search = yes", START "url = a\n\n[tools]\nsearch = yes\n" },
		{ "url=b", NULL },
		{ "superset.url", NULL },
		{ "superset.url=b\n[auth]", NULL },
	};

	for (size_t i = 0; i < nitems(rows); i++) {
		struct draft draft = { .arena = test_arena() };

		cr_assert_null(draft_parse(&draft, STR(START "url = a\n")));
		cr_assert_eq(
		    draft_assign(&draft, rows[i].assignment), rows[i].text != NULL, "%zu", i);
		if (rows[i].text != NULL)
			cr_expect_str_eq(body_of(&draft), rows[i].text);
	}
}

Test(setup, a_value_is_what_the_configuration_reader_takes)
{
	static const char *const rows[][2] = {
		{ "/a # why", "/a" },
		{ "\"/a # b\" ; why", "/a # b" },
		{ "'/a'", "/a" },
		{ "/a#b", "/a#b" },
		{ "\"/a", "\"/a" },
	};

	for (size_t i = 0; i < nitems(rows); i++) {
		struct draft draft = { .arena = test_arena() };

		draft_set(&draft, "server", "tls_key_file", rows[i][0]);
		cr_expect_str_eq(draft_get(&draft, "server", "tls_key_file"), rows[i][1]);
	}
}

Test(setup, the_role_gets_supersets_database_and_none_of_its_identity)
{
	static const struct {
		const char *superset, *address, *uri;
	} rows[] = {
		{ "postgresql://s:hush@db:6/bi?sslmode=require&sslkey=/k&sslcert=/c", NULL,
		    "postgresql://f@db:6/bi?sslmode=require" },
		{ "postgresql://s@db", NULL, "postgresql://f@db/s" },
		{ "postgresql://s@db/a%23b?options=-c%20a%3Db", NULL,
		    "postgresql://f@db/a%23b?options=-c%20a%3Db" },
		{ "postgresql://s@db:6/bi?hostaddr=10.0.0.1", "here", "postgresql://f@here:6/bi" },
		{ "postgresql://s@db:6/bi", "here:7", "postgresql://f@here:7/bi" },
		{ "postgresql://s@db/bi", "[::1]:7", "postgresql://f@/bi?host=%3A%3A1&port=7" },
		{ "postgresql://s@db/bi", "/run/pg", "postgresql://f@/bi?host=%2Frun%2Fpg" },
		{ "postgresql://s@db/bi", "here:port", NULL },
		{ "postgresql://s@db/bi", "here:0", NULL },
		{ "postgresql://s@db/bi", "me@here", NULL },
		{ "postgresql://s@db/bi", "", NULL },
	};

	for (size_t i = 0; i < nitems(rows); i++) {
		struct pg_login *login = pg_login_parse(test_arena(), rows[i].superset);
		bool is_moved = rows[i].address == NULL || login_move(login, rows[i].address);

		cr_expect_eq(is_moved, rows[i].uri != NULL, "%zu", i);
		if (is_moved && rows[i].uri != NULL)
			cr_expect_str_eq(login_uri(login_as(login, "f")), rows[i].uri);
	}
}

Test(setup, the_account_postgres_connects_by_a_socket)
{
	static const char *const rows[][2] = {
		{ "postgresql://s@db:6/bi", "postgresql://postgres@/bi?port=6" },
		{ "postgresql://s@/bi?host=/pg", "postgresql://postgres@/bi?host=%2Fpg" },
	};

	for (size_t i = 0; i < nitems(rows); i++)
		cr_expect_str_eq(
		    login_uri(login_as_local_superuser(pg_login_parse(test_arena(), rows[i][0]))),
		    rows[i][1]);
}
