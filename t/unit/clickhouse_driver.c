#include "engine/clickhouse/cell.h"
#include "engine/clickhouse/login.h"
#include "engine/clickhouse/reply.h"
#include "support.h"

static const char *
describe_login(const char *uri, const char *password, const char *params)
{
	struct backend_request request = { .database = &(struct database){ .uri = str_from(uri) },
		.credentials = {
		    .password = str_from(password), .engine_params = test_json(params) } };
	const char *cause;
	const struct clickhouse_login *login = clickhouse_login(test_arena(), &request, &cause);

	if (login == NULL)
		return "refused";
	return arena_printf(test_arena(), "%s%s/%.*s%s", login->origin,
	    login->skips_verification ? "!" : "", STR_ARG(login->database),
	    login->headers[1] != NULL ? strrchr(login->headers[1], ' ') : "");
}

Test(clickhouse_driver, a_login_is_supersets_or_is_refused)
{
	static const char *const rows[][4] = {
		{ "clickhousedb://h", NULL, "{}", "http://h:8123/" },
		{ "clickhousedb+connect://u:XXXXXXXXXX@h/__default__?secure=True", "p", "{}",
		    "https://h:8443/ dTpw" },
		{ "clickhousedb://a@b@[::1]:81/d?compress=lz4&blank=", NULL, "{'pool_size':1}",
		    "http://[::1]:81/d YUBiOg==" },
		{ "clickhousedb://h:443/d?secure=false&verify=false", NULL, "{}",
		    "https://h:443!/d" },
		{ "clickhousedb://h:8443?interface=http", NULL, "{}", "http://h:8443/" },
		{ "clickhousedb://h:1?verify=false", NULL,
		    "{'connect_args':{'secure':true,'verify':true}}", "https://h:1/" },
		{ "clickhouse://a%40b@h", NULL, "{}", "http://h:8123/default YUBiOg==" },
		{ "clickhouse+http://h/d?protocol=https&timeout=5", NULL, "{}",
		    "https://h:8123/d" },
		{ "clickhouse://h:8443/d", NULL, "{}", "http://h:8443/d" },
		{ "clickhouse+native://h/d", NULL, "{}", "refused" },
		{ "clickhouse://h/d?secure=true", NULL, "{}", "refused" },
		{ "clickhouse://h/d", NULL, "{'connect_args':{'protocol':'https'}}", "refused" },
		{ "clickhouse://u@h", "é", "{}", "refused" },
		{ "clickhousedb://h?secure=maybe", NULL, "{}", "refused" },
		{ "clickhousedb://h?secure=true&secure=false", NULL, "{}", "refused" },
		{ "clickhousedb://h?ca_cert=/ca.pem", NULL, "{}", "refused" },
		{ "clickhousedb://h?final=1", NULL, "{}", "refused" },
		{ "clickhousedb://h", NULL, "{'connect_args':{'settings':{'role':'r'}}}",
		    "refused" },
		{ "clickhousedb://h", NULL, "{'oauth2_client_info':{}}", "refused" },
		{ "clickhousedb://h", "p", "{}", "refused" },
		{ "clickhousedb://a%3Ab@h", "p", "{}", "refused" },
		{ "clickhousedb://h/a%20b", NULL, "{}", "refused" },
		{ "clickhousedb:///d", NULL, "{}", "refused" },
		{ "clickhousedb://h#x", NULL, "{}", "refused" },
		{ "clickhousedb://h:65536", NULL, "{}", "refused" },
		{ "clickhousedb://[::1]x:1", NULL, "{}", "refused" },
	};

	for (size_t i = 0; i < nitems(rows); i++) {
		const char *got = describe_login(rows[i][0], rows[i][1], rows[i][2]);

		cr_expect_str_eq(got, rows[i][3], "row %zu gave %s", i, got);
	}
}

Test(clickhouse_driver, a_cell_is_read_by_its_type)
{
	static const struct {
		const char *type, *value;
		enum cell_kind kind;
		const char *text;
	} rows[] = {
		{ "LowCardinality(Nullable(String))", "'a'", CELL_TEXT, "a" },
		{ "Nullable(String)", "null", CELL_NULL, "" },
		{ "FixedString(3)", "'a\\u0000\\u0000'", CELL_TEXT, "a" },
		{ "Enum8('Int8' = 1)", "'Int8'", CELL_TEXT, "Int8" },
		{ "UInt64", "'18446744073709551615'", CELL_NUMBER, "18446744073709551615" },
		{ "UInt64", "18446744073709551615", CELL_NUMBER, "18446744073709551615" },
		{ "SimpleAggregateFunction(max, Nullable(Int8))", "-1", CELL_NUMBER, "-1" },
		{ "Decimal(38, 20)", "0.10000000000000000001", CELL_NUMBER,
		    "0.10000000000000000001" },
		{ "Float32", "0.1", CELL_NUMBER, "0.10000000149011612" },
		{ "Float64", "0.1", CELL_NUMBER, "0.1" },
		{ "Float64", "'-inf'", CELL_NUMBER, "-inf" },
		{ "Bool", "true", CELL_BOOLEAN, "" },
		{ "Date32", "'1969-12-31'", CELL_TIME, "-86400000.000" },
		{ "DateTime64(3, 'Asia/Tokyo')", "'1970-01-01 00:00:01.250'", CELL_TIME,
		    "1250.000" },
		{ "IntervalDay", "'1'", CELL_OTHER, "" },
		{ "Array(String)", "['a']", CELL_OTHER, "" },
	};

	for (size_t i = 0; i < nitems(rows); i++) {
		struct cell cell = clickhouse_connect_cell(
		    test_arena(), str_from(rows[i].type), test_json(rows[i].value));

		cr_expect(cell.kind == rows[i].kind && str_is(cell.text, rows[i].text),
		    "%s gave %.*s", rows[i].type, STR_ARG(cell.text));
	}
	cr_expect(
	    str_is(clickhouse_cell(test_arena(), STR("Float32"), test_json("0.1")).text, "0.1"));
}

#define HEAD "{\"meta\": [{\"name\": \"v\", \"type\": \"String\"}], \"data\": [[\"Code: 47. x\"]"

Test(clickhouse_driver, only_a_whole_result_is_a_success)
{
	static const struct {
		int status;
		const char *body;
		enum error_code code;
		bool may_still_run;
	} rows[] = {
		{ 200, HEAD "], \"rows\": 1}", ERROR_NONE, false },
		{ 200, HEAD "], \"rows\": 1, \"exception\": \"Code: 241. DB::Exception\"}",
		    ERROR_RESOURCES, false },
		{ 200, HEAD "Code: 153, e.displayText() = DB::Exception", ERROR_VALUE, false },
		{ 200, HEAD "]}\r\n__exception__\r\nCode: 159. DB::Exception", ERROR_STOPPED,
		    false },
		{ 200, "{\"meta\": [], \"data\": [[1]", ERROR_UNSUPPORTED, true },
		{ 200, "Ok.", ERROR_UNSUPPORTED, true },
		{ 404, "Code: 60. DB::Exception: 'Code: 6. '", ERROR_NO_TABLE_OR_COLUMN, false },
		{ 400, "Code: 62. DB::Exception", ERROR_UNSUPPORTED, false },
		{ 403, "Code: 516. DB::Exception", ERROR_SIGN_IN, false },
		{ 500, "Code: 202. DB::Exception", ERROR_BUSY, false },
		{ 401, "<html>", ERROR_SIGN_IN, false },
		{ 414, "<html>", ERROR_UNSUPPORTED, false },
		{ 504, "<html>", ERROR_UNREACHABLE, true },
	};

	for (size_t i = 0; i < nitems(rows); i++) {
		struct clickhouse_reply reply = clickhouse_reply_read(test_arena(),
		    &(struct http_response){
			.status = rows[i].status, .body = str_from(rows[i].body) });

		cr_expect(reply.error.code == rows[i].code &&
			reply.may_still_run == rows[i].may_still_run,
		    "row %zu gave %d", i, reply.error.code);
	}
}
