#include "base/spelling.h"
#include "superset/search/block.h"
#include "support.h"

Test(search, texts_split_into_folded_words)
{
	static const char *const rows[][2] = {
		{ "Revenue by Région (2024)", "revenue by region 2024" },
		{ "order_date, fx-rate", "order date fx rate" },
		{ "netRevenue KPIs", "netrevenue kpis net revenue" },
		{ "ПРОДАЖИ—итог 📈", "продажи итог" },
		{ "a\xff"
		  "b",
		    "a b" },
		{ " ?! ", "" },
	};

	for (size_t i = 0; i < nitems(rows); i++) {
		struct words words = words_split(test_arena(), str_from(rows[i][0]));
		struct buf joined = { .arena = test_arena() };

		for (size_t j = 0; j < words.count; j++)
			buf_join(&joined, " ", "%.*s", STR_ARG(words.items[j].text));
		cr_expect(str_is(buf_str(&joined), rows[i][1]), "%s", rows[i][0]);
	}
}

Test(search, words_match_by_degrees)
{
	static const struct {
		const char *typed, *known;
		enum word_match match;
	} rows[] = {
		{ "sales", "sales", WORD_SAME },
		{ "ticket", "tickets", WORD_PLURAL },
		{ "countries", "country", WORD_PLURAL },
		{ "status", "statuses", WORD_PLURAL },
		{ "month", "monthly", WORD_RELATED },
		{ "returned", "returns", WORD_RELATED },
		{ "pricing", "prices", WORD_RELATED },
		{ "revnue", "revenue", WORD_TYPO },
		{ "tikcet", "tickets", WORD_TYPO },
		{ "xales", "sales", WORD_TYPO },
		{ "продыжи", "продажи", WORD_TYPO },
		{ "rev", "revenue", WORD_PART },
		{ "売上", "月別売上高", WORD_PART },
		{ "re", "revenue", WORD_DIFFERENT },
		{ "cost", "most", WORD_DIFFERENT },
		{ "rvnue", "revenue", WORD_DIFFERENT },
		{ "fy2023", "fy2024", WORD_DIFFERENT },
		{ "202", "2024", WORD_DIFFERENT },
		{ "s", "sales", WORD_DIFFERENT },
	};

	for (size_t i = 0; i < nitems(rows); i++)
		cr_expect_eq(word_match(str_from(rows[i].typed), str_from(rows[i].known)),
		    rows[i].match, "%s", rows[i].typed);
}

static char *
spell_number(unsigned number)
{
	struct buf out = { .arena = test_arena() };

	for (; number > 0; number = (number - 1) / 3)
		buf_putc(&out, "abc"[(number - 1) % 3]);
	return arena_cstr(test_arena(), buf_str(&out));
}

Test(search, one_edit_agrees_with_the_distance_on_all_short_texts)
{
	for (unsigned i = 0; i <= 120; i++)
		for (unsigned j = 0; j <= 120; j++) {
			const char *a = spell_number(i), *b = spell_number(j);

			if (spelling_is_one_edit(str_from(a), str_from(b)) !=
			    (spelling_distance(str_from(a), b) == 1))
				cr_assert_fail("%s and %s", a, b);
		}
}

struct described {
	const char *title, *other;
	enum search_field field; /* of `other' */
	struct search_hit hit;
};

static struct search_hit
scored(const struct search_query *query, const struct described *object)
{
	struct block_draft *draft = block_draft_new(test_arena());
	struct search_hit hit = object->hit;
	const size_t holders[SEARCH_MAX_WORDS] = { 0 };
	double weights[SEARCH_MAX_WORDS];
	struct word_block *block;

	block_draft_add(draft, 0, SEARCH_IN_TITLE, str_from(object->title));
	block_draft_add(draft, 0, object->field, str_from(object->other));
	block_draft_add(draft, 1, SEARCH_IN_TITLE, query->words[0]); /* a hidden neighbour */
	block = block_draft_finish(draft);
	word_block_match(block, query, 1, SEARCH_FIELDS, &hit);
	hit.title_words = block->title_words[0];
	free(block);
	search_weigh_words(query, holders, weights);
	hit.score = search_score(query, weights, &hit);
	return hit;
}

Test(search, the_better_object_ranks_higher)
{
	/* clang-format off */
	static const struct {
		const char *query;
		struct described better, worse;
	} rows[] = {
		{ "sales", { .title = "Sales" }, { .title = "Sales by region" } },
		{ "sales", { .title = "Sales" }, { .title = "Sale" } },
		{ "sales", { .title = "Sale" }, { .title = "Salad and scales" } },
		{ "sales", { .title = "Sales" }, { "Money", "sales", .field = SEARCH_IN_DESCRIPTION } },
		{ "sales", { "A", "sales", .field = SEARCH_IN_TAB }, { "A", "sales", .field = SEARCH_IN_COLUMN } },
		{ "sales", { .title = "Revenues" }, { .title = "Costs" } },
		{ "clients", { .title = "Customer" }, { .title = "Custom" } },
		{ "sales", { "Sales by region and year", .hit.is_draft = true },
		  { "Revenue", .hit = { .is_certified = true, .viewers = 100 } } },
		{ "sales", { "A", "sales", .field = SEARCH_IN_DESCRIPTION }, { .title = "Revenue" } },
		{ "region sales", { .title = "Sales by region" }, { .title = "Sales" } },
		{ "region sales", { "A", "sales, region", .field = SEARCH_IN_COLUMN }, { .title = "Sales" } },
		{ "which has the sales", { .title = "Sales" }, { .title = "Which has the most" } },
		{ "the who", { .title = "The Who" }, { .title = "The end" } },
		{ "sales", { "Sales", .hit.is_certified = true }, { .title = "Sales" } },
		{ "sales", { .title = "Sales" }, { "Sales", .hit.is_draft = true } },
		{ "sales", { "Sales", .hit.viewers = 9 }, { "Sales", .hit.viewers = 2 } },
		{ "net sales", { .title = "Net sales" },
		  { "Sales", .hit = { .is_certified = true, .viewers = 100000 } } },
		{ "sales", { "Sales", .hit.type = SEARCH_CHART }, { "Sales", .hit.type = SEARCH_DATASET } },
		{ "sales dataset", { "Sales", .hit.type = SEARCH_DATASET }, { .title = "Sales" } },
	};
	/* clang-format on */

	for (size_t i = 0; i < nitems(rows); i++) {
		struct search_query query;

		cr_assert(search_query_read(test_arena(), str_from(rows[i].query), &query));
		cr_expect_gt(scored(&query, &rows[i].better).score,
		    scored(&query, &rows[i].worse).score, "row %zu", i);
	}
}

Test(search, a_dashboard_ranks_below_the_chart_that_it_is_found_by)
{
	const double weight = 1;
	struct search_hit dashboard = { 0 }, chart;
	struct search_query query;

	search_query_read(test_arena(), STR("churn"), &query);
	chart = scored(&query, &(struct described){ "Churn", .hit = { 7, SEARCH_CHART } });
	search_hit_add_chart(&dashboard, &chart);
	dashboard.score = search_score(&query, &weight, &dashboard);
	cr_expect(dashboard.score > 0 && search_hit_precedes(&chart, &dashboard));
	cr_expect_eq(dashboard.chart_id, 7);
}

Test(search, the_synonym_that_is_named_does_not_depend_on_the_order_of_words)
{
	static const char *const titles[] = { "Revenue turnover", "Turnover revenue" };
	struct search_query query;

	search_query_read(test_arena(), STR("sales"), &query);
	for (size_t i = 0; i < nitems(titles); i++) {
		struct search_hit hit = scored(&query, &(struct described){ .title = titles[i] });

		cr_assert_gt(hit.synonyms[0], 0);
		cr_expect_str_eq(query.synonyms[0][hit.synonyms[0] - 1], "revenue");
	}
}

Test(search, a_rare_word_counts_for_more)
{
	const struct search_query query = { .count = 2 };
	double weights[2];

	search_weigh_words(&query, (const size_t[]){ 1, 500 }, weights);
	cr_expect_gt(weights[0], weights[1]);
}
