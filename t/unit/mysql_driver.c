#include "engine/mysql/cell.h"
#include "engine/mysql/connection.h"
#include "support.h"

static const char *
or_dash(const char *text)
{
	return text != NULL ? text : "-";
}

static const char *
login_of(const char *uri, const char *params)
{
	static const char *const modes[] = { "plain", "preferred", "required", "ca", "identity" };
	struct backend_request request = { .database = &(struct database){ .uri = str_from(uri) },
		.credentials.engine_params = test_json(params) };
	const char *cause;
	const struct mysql_login *login = mysql_login(test_arena(), &request, &cause);

	cr_expect_eq(login == NULL, cause != NULL, "%s", uri);
	if (login == NULL)
		return "refused";
	return arena_printf(test_arena(), "%s %s:%d %s %s %s", login->user,
	    or_dash(login->host != NULL ? login->host : login->socket), login->port,
	    or_dash(login->database), modes[login->tls], or_dash(login->ca));
}

Test(mysql_driver, a_login_is_supersets_or_is_refused)
{
	static const char *const rows[][3] = {
		{ "mysql://u@h", "{}", "u h:3306 - preferred -" },
		{ "mariadb+mysqldb://u%40x:X@[::1]:7/a%20b?charset=utf8mb4", "{'pool_size':1}",
		    "u@x ::1:7 a%20b preferred -" },
		{ "mysql://u@h?charset=UTF8", "{}", "u h:3306 - preferred -" },
		{ "mysql://u@localhost:7/d", "{}", "u -:7 d plain -" },
		{ "mysql+pymysql://u@localhost:7/d", "{}", "u localhost:7 d preferred -" },
		{ "mysql://u@/d?unix_socket=%2Frun%2Fs", "{}", "u /run/s:3306 d plain -" },
		{ "mysql://u@h/d?unix_socket=/s", "{}", "u h:3306 d preferred -" },
		{ "mysql+pymysql://u@h/d?unix_socket=/s", "{}", "u /s:3306 d plain -" },
		{ "mysql://u@h/d?ssl=1", "{}", "u h:3306 d required -" },
		{ "mysql://u@h/d?ssl_mode=DISABLED", "{}", "u h:3306 d plain -" },
		{ "mysql://u@h/d?ssl_ca=/a+b", "{}", "u h:3306 d ca /a b" },
		{ "mysql+pymysql://u@h/d?ssl_ca=/a", "{}", "u h:3306 d identity /a" },
		{ "mysql://u@h/d?ssl_ca=/a", "{'connect_args':{'ssl':{'ca':'/b'}}}",
		    "u h:3306 d ca /b" },
		{ "mysql://u@h/d", "{'connect_args':{'ssl':true,'connect_timeout':9}}",
		    "u h:3306 d required -" },
		{ "mysql://u@h/d", "{'connect_args':{'ssl_mode':'VERIFY_CA'}}",
		    "u h:3306 d identity -" },
		{ "mysql://h/d", "{}", "refused" },
		{ "mysql://u@h:port/d", "{}", "refused" },
		{ "mysql://u%00@h/d", "{}", "refused" },
		{ "mysql+aurora://u@h/d", "{}", "refused" },
		{ "mysql://u@h/d?charset=latin1", "{}", "refused" },
		{ "mysql://u@h/d?ssl_mode=SOMETIMES", "{}", "refused" },
		{ "mysql://u@h/d?ssl_mode=DISABLED&ssl_ca=/a", "{}", "refused" },
		{ "mysql://u@h/d?ssl_check_hostname=false", "{}", "refused" },
		{ "mysql://u@h/d?read_default_file=/my.cnf", "{}", "refused" },
		{ "mysql://u@h/d", "{'connect_args':{'init_command':'SET ROLE a'}}", "refused" },
		{ "mysql://u@h/d", "{'execution_options':{}}", "refused" },
	};

	for (size_t i = 0; i < nitems(rows); i++) {
		const char *got = login_of(rows[i][0], rows[i][1]);

		cr_expect_str_eq(got, rows[i][2], "%s gave %s", rows[i][0], got);
	}
}

Test(mysql_driver, a_cell_follows_its_columns_type)
{
	enum {
		TEXT = 45,
		BINARY = 63
	};
	static const struct {
		enum enum_field_types type;
		unsigned charset;
		const char *text;
		enum cell_kind kind;
		const char *wanted;
	} rows[] = {
		{ MYSQL_TYPE_LONG, BINARY, NULL, CELL_NULL, NULL },
		{ MYSQL_TYPE_LONG, BINARY, "0000", CELL_NUMBER, "0" },
		{ MYSQL_TYPE_NEWDECIMAL, BINARY, "000.50", CELL_NUMBER, "0.50" },
		{ MYSQL_TYPE_LONGLONG, BINARY, "18446744073709551615", CELL_NUMBER,
		    "18446744073709551615" },
		{ MYSQL_TYPE_DATE, BINARY, "1970-01-02", CELL_TIME, "86400000.000" },
		{ MYSQL_TYPE_DATETIME, BINARY, "1970-01-01 00:00:01.500000", CELL_TIME,
		    "1500.000" },
		{ MYSQL_TYPE_DATE, BINARY, "0000-01-01", CELL_OTHER, NULL },
		{ MYSQL_TYPE_DATE, BINARY, "2024-03-00", CELL_OTHER, NULL },
		{ MYSQL_TYPE_TIME, BINARY, "01:00:00", CELL_OTHER, NULL },
		{ MYSQL_TYPE_BIT, BINARY, "\1", CELL_OTHER, NULL },
		{ MYSQL_TYPE_BLOB, TEXT, "007 ", CELL_TEXT, "007 " },
		{ MYSQL_TYPE_BLOB, BINARY, "a", CELL_OTHER, NULL },
		{ MYSQL_TYPE_VAR_STRING, TEXT, "\xed\xa0\x80", CELL_OTHER, NULL },
		{ MYSQL_TYPE_JSON, BINARY, "[1]", CELL_TEXT, "[1]" },
	};

	for (size_t i = 0; i < nitems(rows); i++) {
		MYSQL_FIELD field = { .type = rows[i].type, .charsetnr = rows[i].charset };
		struct cell cell = mysql_cell(test_arena(), &field, str_from(rows[i].text));

		cr_expect_eq(cell.kind, rows[i].kind, "row %zu", i);
		cr_expect(str_eq(cell.text, str_from(rows[i].wanted)), "row %zu", i);
	}
}

Test(mysql_driver, an_unknown_error_falls_back_but_a_refused_write_does_not)
{
	cr_expect(error_allows_fallback(error_of_code(mysql_error_numbers, STR("1267"))));
	cr_expect_not(error_allows_fallback(error_of_code(mysql_error_numbers, STR("1792"))));
}
