#include "filter/terms/term.h"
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
			cr_expect_str_eq(match_kind_name(term.matches[j].kind), rows[i].kind);
		}
		cr_expect_str_eq(test_json_text(found), rows[i].matches, "%s: %s", rows[i].text,
		    test_json_text(found));
	}
}
