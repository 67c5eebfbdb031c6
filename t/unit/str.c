#include "support.h"

Test(str, absent_text_behaves_like_empty_text)
{
	struct str none = str_from(NULL), before, after;

	cr_expect_null(none.ptr);
	cr_expect(str_eq(none, STR("")) && str_cmp(none, STR("")) == 0 && str_is_utf8(none));
	cr_expect(!str_starts(none, "a") && !str_ends(none, "a") && !str_contains(none, "a"));
	cr_expect(!str_has_nul(none) && !str_is_nocase(none, "a"));
	cr_expect(!str_cut(none, ",", &before, &after) && !str_next_word(&none, ",", &before));
	cr_expect_null(str_trim(none, STR_BLANKS).ptr);
}

Test(str, nul_is_a_byte_like_any_other)
{
	static const char *const list[] = { "b", "a", NULL };

	cr_expect(str_has_nul(STR("a\0b")) && str_contains(STR("a\0b"), "b"));
	cr_expect(!str_is(STR("a\0b"), "a") && !str_is_nocase(STR("a\0"), "A"));
	cr_expect(!str_eq(STR("a\0b"), STR("a\0c")));
	cr_expect_eq(str_trim(STR("\0 "), STR_BLANKS).len, 1);
	cr_expect_eq(str_index(STR("a"), list), 1);
	cr_expect_eq(str_index(STR("a\0"), list), -1);
}

Test(str, order_is_that_of_unsigned_bytes)
{
	static const char *const rising[] = { "", "Z", "a", "ab", "b", "é" };

	for (size_t i = 1; i < nitems(rising); i++) {
		cr_expect_lt(
		    str_cmp(str_from(rising[i - 1]), str_from(rising[i])), 0, "%s", rising[i]);
		cr_expect_gt(
		    str_cmp(str_from(rising[i]), str_from(rising[i - 1])), 0, "%s", rising[i]);
	}
}

Test(str, matching_stays_within_the_length)
{
	struct str bear = str_slice(STR("Bearer"), 0, 4);

	cr_expect(str_starts(bear, "Be") && str_ends(bear, "ar") && str_is_nocase(bear, "bEAR"));
	cr_expect(!str_starts(bear, "Beare") && !str_starts_nocase(bear, "bearer"));
	cr_expect(!str_contains(bear, "are") && !str_ends(bear, "xBear"));
}

Test(str, a_cut_is_at_the_first_separator_and_words_are_never_empty)
{
	struct str rest = STR(", a,,bc "), before, after;

	cr_expect(str_cut(STR("a::b::"), "::", &before, &after) && str_is(before, "a") &&
	    str_is(after, "b::"));
	cr_expect(!str_cut(STR("a:b"), "::", &before, &after) && str_is(before, "a:b") &&
	    after.ptr == NULL);
	cr_expect(str_next_word(&rest, ", ", &before) && str_is(before, "a"));
	cr_expect(str_next_word(&rest, ", ", &before) && str_is(before, "bc"));
	cr_expect_not(str_next_word(&rest, ", ", &before));
}

Test(str, an_integer_is_digits_that_fit)
{
	static const char *const bad[] = { "", "-", "+1", " 1", "1 ", "1.0", "--1",
		"9223372036854775808", "-9223372036854775809" };
	int64_t number = 0;

	for (size_t i = 0; i < nitems(bad); i++)
		cr_expect_not(str_to_int(str_from(bad[i]), &number), "%s", bad[i]);
	cr_expect(str_to_int(STR("007"), &number) && number == 7);
	cr_expect(str_to_int(STR("9223372036854775807"), &number) && number == INT64_MAX);
	cr_expect(str_to_int(STR("-9223372036854775808"), &number) && number == INT64_MIN);
}

Test(str, utf8_has_no_long_forms_surrogates_or_stumps)
{
	static const char *const bad[] = { "\xc0\x80", "\xe0\x80\x80", "\xed\xa0\x80",
		"\xf4\x90\x80\x80", "a\xe2\x82", "\x80", "\xff" };

	for (size_t i = 0; i < nitems(bad); i++)
		cr_expect_not(str_is_utf8(str_from(bad[i])), "row %zu", i);
	cr_expect(str_is_utf8(STR("a\0é€😀\xf4\x8f\xbf\xbf")));
	cr_expect(str_is_ascii(STR("a\0\x7f")) && !str_is_ascii(STR("é")));
}

Test(str, text_is_utf8_without_nul)
{
	cr_expect(str_is_text(STR_NONE) && str_is_text(STR("a\né")));
	cr_expect(!str_is_text(STR("a\0")) && !str_is_text(STR("a\xff")));
}

Test(str, controls_line_breaks_and_changes_of_direction_mislead)
{
	static const int32_t misleading[] = { -1, 0, 0x1f, 0x7f, 0x9f, 0x2028, 0x202e, 0x2066,
		0x2069 };
	static const int32_t plain[] = { ' ', '<', '~', 0xa0, 0x5d0, 0x2027, 0x202f, 0x2065,
		0x206a };

	for (size_t i = 0; i < nitems(misleading); i++)
		cr_expect(str_code_misleads(misleading[i]), "row %zu", i);
	for (size_t i = 0; i < nitems(plain); i++)
		cr_expect_not(str_code_misleads(plain[i]), "row %zu", i);
}

Test(str, characters_are_code_points)
{
	struct str text = STR("aé€😀");

	cr_expect_eq(str_count_characters(text), 4);
	cr_expect(str_is(str_first_characters(text, 0), ""));
	cr_expect(str_is(str_first_characters(text, 3), "aé€"));
	cr_expect(str_eq(str_first_characters(text, 9), text));
}

Test(str, characters_are_taken_whole_and_bad_bytes_singly)
{
	static const struct {
		int32_t code;
		size_t len;
	} wanted[] = { { 'a', 1 }, { 0, 1 }, { 0xe9, 2 }, { -1, 1 }, { 0x1f600, 4 }, { -1, 1 } };
	struct str rest = STR("a\0é\xff\xf0\x9f\x98\x80\xc3");
	int32_t code;

	for (size_t i = 0; i < nitems(wanted); i++) {
		cr_expect_eq(str_take_character(&rest, &code).len, wanted[i].len);
		cr_expect_eq(code, wanted[i].code);
	}
	cr_expect_eq(rest.len, 0);
}

Test(str, a_word_is_found_only_whole)
{
	cr_expect(str_has_word(STR("a/..\\b"), "/\\", STR("..")));
	cr_expect(!str_has_word(STR("a/...b/"), "/", STR("..")));
	cr_expect(!str_has_word(STR("a//b"), "/", STR("")));
}
