#include "filter/terms/term.h"
#include "filter/terms/phrase.h"
#include "support.h"

static struct term
compared(const char *text, const char *values)
{
	static struct filter_node node;
	struct term term = term_new(test_arena(), str_from(text), NULL);
	const struct json *list = test_json(values);

	JSON_FOREACH (value, list) {
		struct filter_option option = { value->value, value->value };

		term_compare(
		    &term, &node, &option, term_fold(test_arena(), option_text(&option)), true);
	}
	return term;
}

Test(term, a_better_kind_hides_the_worse_and_the_nearest_come_first)
{
	static const struct {
		const char *text, *values, *kind, *matches;
	} rows[] = {
		{ "Lima", "['Limas','lima','Lime','Lima']", "exact", "['Lima']" },
		{ "LIMA", "['Limas',' lima ','Lime','Líma']", "folded", "[' lima ','Líma']" },
		{ "lima", "['Colima','Lime','Limassol','Limas']", "partial",
		    "['Limas','Limassol','Colima']" },
		{ "lima", "['Lime','Ilma','Lia','Lmai','Liama']", "near",
		    "['Lime','Ilma','Lia','Liama']" },
		{ "lim", "['Lam']", "", "[]" },
		{ "santiagu", "['Sentiago','Santiago','Sentiego']", "near",
		    "['Santiago','Sentiago']" },
		{ "shop 21", "['Shop 22','Shop 12']", "near", "['Shop 12','Shop 22']" },
		{ "東京都庁", "['東京都民','大阪府庁']", "near", "['東京都民']" },
		{ "2.50", "[25,2.5,12.5,'2.5']", "exact", "[2.5]" },
		{ "USA", "['United States','Uganda']", "country", "['United States']" },
		{ "u.s.", "['USA','United States of America']", "country",
		    "['USA','United States of America']" },
		{ "Germany", "['DE','DK','deu']", "country", "['DE','deu']" },
		{ "TUR", "['Turkiye']", "country", "['Turkiye']" },
		{ "UK", "['GB','UA']", "country", "['GB']" },
		{ "NYC", "['New York','New York City','Nyon','New York State']", "initials",
		    "['New York','New York City']" },
		{ "Research and Development", "['RD','R','RAD','DR']", "initials", "['RD','RAD']" },
		{ "202", "[2023]", "", "[]" },
		{ "tru", "[true]", "", "[]" },
		{ "<NULL>", "[null,'']", "exact", "[null]" },
		{ "a", "['ag','af','ae','ad','acc','ab']", "partial",
		    "['ag','af','ae','ad','ab']" },
	};

	for (size_t i = 0; i < nitems(rows); i++) {
		struct term term = compared(rows[i].text, rows[i].values);
		struct json *found = json_new_array(test_arena());

		for (size_t j = 0; j < term.match_count; j++) {
			json_push(found, term.matches[j].option.shown);
			cr_expect_str_eq(match_name(&term.matches[j]), rows[i].kind);
		}
		cr_expect_str_eq(test_json_text(found), rows[i].matches, "%s: %s", rows[i].text,
		    test_json_text(found));
	}
}

static const char *
range_of(const char *text, bool is_whole)
{
	struct arena *arena = test_arena();
	struct phrase_range range;

	if (!phrase_read_range(arena, str_from(text), &range))
		return "";
	if (is_whole)
		phrase_range_tighten(arena, &range);
	return arena_printf(arena, "%c%.*s,%.*s%c", range.is_strict[0] ? '(' : '[',
	    STR_ARG(json_scalar_text(range.ends[0])), STR_ARG(json_scalar_text(range.ends[1])),
	    range.is_strict[1] ? ')' : ']');
}

Test(term_phrase, a_range_has_its_ends_and_whole_numbers_make_them_inclusive)
{
	static const char *const rows[][3] = {
		{ "between 3 and 5", "[3,5]", "[3,5]" },
		{ "3-5", "[3,5]", "[3,5]" },
		{ "3..5", "[3,5]", "[3,5]" },
		{ "-5--3", "[-5,-3]", "[-5,-3]" },
		{ "from 0.50 to 1,000.25", "[0.5,1000.25]", "[0.5,1000.25]" },
		{ "100+", "[100,]", "[100,]" },
		{ "at least 2", "[2,]", "[2,]" },
		{ "no more than 2", "[,2]", "[,2]" },
		{ ">=2", "[2,]", "[2,]" },
		{ "over 100", "(100,]", "[101,]" },
		{ "over 2.5", "(2.5,]", "[3,]" },
		{ "over -2.5", "(-2.5,]", "[-2,]" },
		{ "over -0.05", "(-0.05,]", "[0,]" },
		{ "> -1", "(-1,]", "[0,]" },
		{ "under 0", "[,0)", "[,-1]" },
		{ "under 100.5", "[,100.5)", "[,100]" },
		{ "under -2.5", "[,-2.5)", "[,-3]" },
		{ "less than 1,000,000", "[,1000000)", "[,999999]" },
	};
	static const char *const refused[] = { "", "3", "over", "over 1,5", "over 1,0000",
		"over 0,500", "over 5 kg", "2023-05", "3 and 5", "3-5-7", "over 9007199254740993",
		"over 1e999" };

	for (size_t i = 0; i < nitems(rows); i++) {
		cr_expect_str_eq(range_of(rows[i][0], false), rows[i][1], "%s", rows[i][0]);
		cr_expect_str_eq(range_of(rows[i][0], true), rows[i][2], "%s", rows[i][0]);
	}
	for (size_t i = 0; i < nitems(refused); i++)
		cr_expect_str_eq(range_of(refused[i], false), "", "%s", refused[i]);
}

Test(term_phrase, a_flag_is_affirmed_or_negated)
{
	static const char *const rows[][3] = {
		{ "yes", "returned", "true" },
		{ "no", "", "false" },
		{ "returned", "is_returned", "true" },
		{ "in stock only", "in stock?", "true" },
		{ "not returned", "returned", "false" },
		{ "is not returned", "is returned", "false" },
		{ "non-returned", "returned", "false" },
		{ "no discount", "has_discount", "false" },
		{ "unpaid", "paid", "false" },
		{ "not returned", "not returned", "" },
		{ "not not returned", "returned", "" },
		{ "returns", "returned", "" },
		{ "not", "is", "" },
	};

	for (size_t i = 0; i < nitems(rows); i++) {
		const char *read = "";
		bool truth;

		if (phrase_read_truth(
			test_arena(), str_from(rows[i][0]), str_from(rows[i][1]), &truth))
			read = truth ? "true" : "false";
		cr_expect_str_eq(read, rows[i][2], "%s", rows[i][0]);
	}
}

Test(term_phrase, an_exception_keeps_its_spelling)
{
	static const char *const rows[][2] = {
		{ " Except  São Paulo ", "São Paulo" },
		{ "except for Africa", "Africa" },
		{ "all except for Africa", "Africa" },
		{ "ALL BUT <NULL>", "<NULL>" },
		{ "not India", "India" },
		{ "not in India", "India" },
		{ "except ", "" },
		{ "Nottingham", "" },
	};

	for (size_t i = 0; i < nitems(rows); i++)
		cr_expect(str_is(phrase_read_exception(str_from(rows[i][0])), rows[i][1]), "%s",
		    rows[i][0]);
}
