#include "engine/engine.h"
#include "engine/postgres/parser.h"
#include "service/error_reply.h"
#include "support.h"
#include "warehouse/singleflight.h"

struct row {
	const char *text;
	enum error_code code;
};

static void
expect_codes(const char *uri, const struct row *rows, size_t count)
{
	const struct engine *engine = engine_of(&(struct database){ .uri = str_from(uri) });

	for (size_t i = 0; i < count; i++)
		cr_expect_eq(error_of_code(engine->error_codes, str_from(rows[i].text)),
		    rows[i].code, "%s", rows[i].text);
}

Test(error, an_engines_code_tells_the_cause)
{
	static const struct row sqlstates[] = {
		{ "22P02", ERROR_VALUE },
		{ "57014", ERROR_STOPPED },
		{ "57P01", ERROR_CONNECTION_LOST },
		{ "53200", ERROR_RESOURCES },
		{ "42P01", ERROR_NO_TABLE_OR_COLUMN },
		{ "42883", ERROR_FUNCTION },
		{ "42501", ERROR_PRIVILEGE },
		{ "0A000", ERROR_UNSUPPORTED },
		{ "25006", ERROR_DATABASE },
		{ "", ERROR_DATABASE },
	};
	static const struct row names[] = {
		{ "INVALID_CAST_ARGUMENT", ERROR_VALUE },
		{ "EXCEEDED_TIME_LIMIT", ERROR_STOPPED },
		{ "EXCEEDED_LOCAL_MEMORY_LIMIT", ERROR_RESOURCES },
		{ "FUNCTION_NOT_FOUND", ERROR_FUNCTION },
		{ "GENERIC_INTERNAL_ERROR", ERROR_DATABASE },
	};

	expect_codes("postgresql://db", sqlstates, nitems(sqlstates));
	expect_codes("trino://db", names, nitems(names));
}

Test(error, a_drivers_words_tell_the_cause)
{
	static const struct row rows[] = {
		{ "connection to server at \"h\", port 1 failed: Connection refused",
		    ERROR_UNREACHABLE },
		{ "connection to server at \"h\", port 1 failed: FATAL:  role \"r\" does not exist",
		    ERROR_SIGN_IN },
		{ "invalid input value for enum state: \"Connection refused\"", ERROR_VALUE },
		{ "function sum(text) does not exist\nHINT:  No function matches", ERROR_FUNCTION },
		{ "relation \"t\" does not exist", ERROR_NO_TABLE_OR_COLUMN },
		{ "column \"password\" does not exist", ERROR_NO_TABLE_OR_COLUMN },
		{ "canceling statement due to statement timeout", ERROR_STOPPED },
		{ "Fatal error", ERROR_SUPERSET },
	};

	for (size_t i = 0; i < nitems(rows); i++)
		cr_expect_eq(error_of_message(str_from(rows[i].text), ERROR_SUPERSET), rows[i].code,
		    "%s", rows[i].text);
}

Test(error, only_an_error_of_values_blames_them)
{
	for (enum error_code code = ERROR_NONE; code <= ERROR_ACCESS_UNKNOWN; code++)
		cr_expect_eq(str_contains(str_from(error_text(code)), "value"),
		    code == ERROR_VALUE || code == ERROR_FILTER_VALUE, "%s", error_text(code));
}

Test(error, a_shared_result_owns_both_texts)
{
	struct singleflight *singleflight = singleflight_new(test_arena(), 65536);
	char for_caller[] = "caller", for_log[] = "log";
	struct query_result result = { .error = { ERROR_INVALID, for_caller, for_log } }, copy;

	singleflight_cache_put(singleflight, STR("key"), &result, clock_ms());
	for_caller[0] = for_log[0] = '?';
	cr_assert(singleflight_cache_get(singleflight, STR("key"), INT64_MAX, test_arena(), &copy));
	cr_expect_str_eq(copy.error.for_caller, "caller");
	cr_expect_str_eq(copy.error.for_log, "log");
	cr_expect_null(error_copy(test_arena(), query_error(ERROR_BUSY, "log").error).for_caller);
}

Test(error, newer_numbers_are_blanked_and_nothing_else)
{
	static const char *const rows[][2] = {
		{ "1_000 + 0xFF_1 + 0o17 + 0b1", "00000 + 000000 + 0000 + 000" },
		{ "a1_b + $1 + 1.5_0e3", "a1_b + $1 + 0.000e3" },
		{ "1and version()", "0and version()" },
	};

	for (size_t i = 0; i < nitems(rows); i++)
		cr_expect_str_eq(
		    parser_blank_newer_numbers(test_arena(), str_from(rows[i][0])).ptr, rows[i][1]);
}
