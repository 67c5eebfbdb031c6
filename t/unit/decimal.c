#include "base/decimal.h"
#include "support.h"

static struct decimal
parsed(const char *text)
{
	struct decimal number;

	cr_assert(decimal_parse(test_arena(), str_from(text), &number), "%s", text);
	return number;
}

Test(decimal, only_a_whole_json_number_parses)
{
	static const struct {
		const char *text;
		size_t span;
	} rows[] = { { "", 0 }, { "-", 0 }, { "+1", 0 }, { ".5", 0 }, { " 1", 0 }, { "NaN", 0 },
		{ "01", 1 }, { "1.", 1 }, { "1e", 1 }, { "1.5e+", 3 }, { "-1.5E-3,", 7 } };

	for (size_t i = 0; i < nitems(rows); i++) {
		struct decimal number;

		cr_expect_eq(
		    decimal_span(str_from(rows[i].text)), rows[i].span, "%s", rows[i].text);
		cr_expect_not(decimal_parse(test_arena(), str_from(rows[i].text), &number), "%s",
		    rows[i].text);
	}
}

Test(decimal, the_shortest_usual_spelling_loses_no_digit)
{
	static const struct {
		const char *text, *shortest;
	} rows[] = {
		{ "2.02e3", "2020" },
		{ "19.90", "19.9" },
		{ "-0.0e5", "0" },
		{ "100.001", "100.001" },
		{ "-0.00120", "-0.0012" },
		{ "1e-6", "0.000001" },
		{ "15e-8", "1.5e-7" },
		{ "1e20", "100000000000000000000" },
		{ "10E+20", "1e21" },
		{ "9007199254740993.0", "9007199254740993" },
		{ "0.30000000000000000000000004", "0.30000000000000000000000004" },
	};

	for (size_t i = 0; i < nitems(rows); i++) {
		struct decimal number = parsed(rows[i].text);

		cr_expect(str_is(decimal_text(test_arena(), &number), rows[i].shortest), "%s",
		    rows[i].text);
	}
}

Test(decimal, numbers_are_ordered_by_value_not_spelling)
{
	static const char *const rising[][2] = {
		{ "-1e400", "-10e399" },
		{ "-10", "-1e1" },
		{ "-9.5", "-9.50" },
		{ "-9", "-0.9e1" },
		{ "-1e-400", "-0.1e-399" },
		{ "0", "-0.0" },
		{ "0.09", "9e-2" },
		{ "0.1", "0.10" },
		{ "2020", "2020.0" },
		{ "9007199254740992", "9.007199254740992e15" },
		{ "9007199254740993", "9007199254740993.0" },
		{ "1e99999999999999999999", "1e99999999999999999999" },
	};

	for (size_t i = 0; i < nitems(rising); i++) {
		for (size_t j = 0; j < nitems(rising); j++) {
			struct decimal a = parsed(rising[i][0]), b = parsed(rising[j][1]);

			cr_expect_eq(decimal_cmp(&a, &b), (i > j) - (i < j), "%s, %s", rising[i][0],
			    rising[j][1]);
		}
	}
}

Test(decimal, an_integer_is_whole_and_fits)
{
	static const struct {
		const char *text;
		bool whole, fits;
		int64_t value;
	} rows[] = {
		{ "0e999999999999", true, true, 0 },
		{ "1.20e2", true, true, 120 },
		{ "9223372036854775807", true, true, INT64_MAX },
		{ "-9223372036854775808", true, true, INT64_MIN },
		{ "9223372036854775808", true, false, 0 },
		{ "1e999999999999", true, false, 0 },
		{ "12e-1", false, false, 0 },
		{ "0.05", false, false, 0 },
	};

	for (size_t i = 0; i < nitems(rows); i++) {
		struct decimal number = parsed(rows[i].text);
		int64_t value = 0;

		cr_expect_eq(decimal_is_whole(&number), rows[i].whole, "%s", rows[i].text);
		cr_expect_eq(decimal_to_int(&number, &value), rows[i].fits, "%s", rows[i].text);
		cr_expect_eq(value, rows[i].value, "%s", rows[i].text);
	}
}

Test(decimal, an_integer_is_spelled_as_printf_spells_it)
{
	static const int64_t numbers[] = { 0, 7, -1, 10, -1000, INT64_MAX, INT64_MIN };

	for (size_t i = 0; i < nitems(numbers); i++)
		cr_expect_str_eq(decimal_int_text(test_arena(), numbers[i], ".0").ptr,
		    arena_printf(test_arena(), "%jd.0", (intmax_t)numbers[i]));
}

Test(decimal, differences_are_exact_and_quotients_are_rounded)
{
	static const struct {
		const char *a, *b, *difference, *quotient;
	} rows[] = { { "0.3", "0.1", "0.2", "3" }, { "1", "3", "-2", "0.333" },
		{ "-2", "3", "-5", "-0.667" }, { "999", "-1", "1000", "-999" },
		{ "-1", "-2000", "1999", "0.001" }, { "-1", "2001", "-2002", "0" },
		{ "9.9995", "1", "8.9995", "10" }, { "0", "0.05", "-0.05", "0" },
		{ "-1.50", "-1.5", "0", "1" },
		{ "1e20", "1e-3", "99999999999999999999.999", "1e23" }, { "7", "0", "7", NULL },
		{ "1e2000", "1", NULL, NULL } };
	struct arena *arena = test_arena();

	for (size_t i = 0; i < nitems(rows); i++) {
		struct decimal a = parsed(rows[i].a), b = parsed(rows[i].b), out;

		cr_assert(decimal_subtract(arena, &a, &b, &out) == (rows[i].difference != NULL));
		if (rows[i].difference != NULL)
			cr_expect(
			    str_is(decimal_text(arena, &out), rows[i].difference), "row %zu", i);
		cr_assert(decimal_divide(arena, &a, &b, 3, &out) == (rows[i].quotient != NULL));
		if (rows[i].quotient != NULL)
			cr_expect(
			    str_is(decimal_text(arena, &out), rows[i].quotient), "row %zu", i);
	}
}
