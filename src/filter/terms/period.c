#include "filter/terms/period.h"

#include "base/yield.h"
#include "query/filters.h"

/* Where no filter is named, a number outside these is not taken for a year. */
#define YEAR_MIN 1900
#define YEAR_MAX 2199

static bool
has_unlikely_year(struct str text)
{
	struct str word;
	int64_t year;

	while (str_next_word(&text, STR_BLANKS STR_LETTERS "-/,:", &word))
		if (word.len == 4 && str_to_int(word, &year) &&
		    (year < YEAR_MIN || year > YEAR_MAX))
			return true;
	return false;
}

void
period_match(const struct filter_graph *graph, struct term *term)
{
	if (term->target != NULL || has_unlikely_year(term->folded))
		return;
	for (size_t i = 0; i < graph->count; i++)
		if (graph->nodes[i].filter->kind == FILTER_TIME)
			term_read_period(term, &graph->nodes[i]);
}

static struct term
as_period(const struct filter_graph *graph, const struct term *term)
{
	struct term period = term_new(term->arena, term->text, term->target);

	period_match(graph, &period);
	return period;
}

bool
period_is_possible(const struct filter_graph *graph, const struct term *term)
{
	return as_period(graph, term).match_count > 0;
}

static bool
has_column_of(const struct term_chart *chart, const struct filter *filter)
{
	struct filter_target target;

	if (chart->dataset_id == filter->dataset_id)
		return true;
	if (chart->grant == NULL)
		return false;
	target = filters_target(
	    grant_user(chart->grant)->release, grant_dataset(chart->grant), filter->column);
	return target.column != NULL && !target.is_unsure;
}

bool
period_may_narrow(struct arena *arena, const struct dataset *dataset)
{
	return dataset->main_time_column.len > 0 ||
	    json_count(dataset_names(arena, dataset, DATASET_TIME_COLUMN)) > 0;
}

/* A doubt about a chart counts against the stored value. */
static bool
reaches_further(struct term_charts charts, const struct filter *time, const struct filter *stored)
{
	const struct json *scope = json_get(time->saved, "scope");
	const struct json *stored_scope = json_get(stored->saved, "scope");

	for (const struct term_chart *chart = charts.items; chart < charts.items + charts.count;
	     chart++) {
		if (placement_reach(&chart->placement, scope) != REACH_MISSES &&
		    (placement_reach(&chart->placement, stored_scope) != REACH_HOLDS ||
			!has_column_of(chart, stored)) &&
		    !chart->is_timeless)
			return true;
		yield_point();
	}
	return false;
}

static void
add_rivals(const struct filter_graph *graph, struct term_charts charts, struct term *term)
{
	size_t stored_count = term->match_count;
	struct term period = as_period(graph, term);

	for (const struct match *rival = period.matches;
	     rival < period.matches + period.match_count && term->match_count < TERM_MAX_MATCHES;
	     rival++) {
		bool is_rival = false;

		for (size_t i = 0; i < stored_count && !is_rival; i++)
			is_rival = reaches_further(
			    charts, rival->node->filter, term->matches[i].node->filter);
		if (!is_rival)
			continue;
		term->matches[term->match_count++] = *rival;
		term->hint = arena_printf(term->arena,
		    "This is a value of \"%.*s\" and a period of \"%.*s\", and some charts obey only"
		    " the period. Send the term again with one of them as its \"filter\".",
		    STR_ARG(term_filter_name(term->matches[0].node)),
		    STR_ARG(term_filter_name(term->matches[stored_count].node)));
	}
}

/* Whether a term selects in a column, and so says which charts the call is about. */
static bool
names_subject(const struct filter_graph *graph, const struct term *term)
{
	return term_status(term) == TERM_RESOLVED && term->matches[0].node->column != NULL &&
	    !period_is_possible(graph, term);
}

/* The charts that such terms may reach, or all if they reach none. */
static struct term_charts
charts_in_question(const struct filter_graph *graph, struct term_charts all,
    const struct term *terms, size_t count)
{
	struct term_charts found = { 0 };
	const struct filter *subjects[TERMS_MAX];
	size_t subject_count = 0;

	for (size_t i = 0; i < count; i++)
		if (names_subject(graph, &terms[i]))
			subjects[subject_count++] = terms[i].matches[0].node->filter;
	for (const struct term_chart *chart = all.items; chart < all.items + all.count; chart++) {
		bool is_reached = false;

		for (size_t i = 0; i < subject_count && !is_reached; i++)
			is_reached = placement_reach(&chart->placement,
					 json_get(subjects[i]->saved, "scope")) != REACH_MISSES &&
			    (chart->grant == NULL || has_column_of(chart, subjects[i]));
		if (is_reached)
			*ARENA_PUSH(terms->arena, found.items, found.count) = *chart;
		yield_point();
	}
	return found.count > 0 ? found : all;
}

void
period_add_rivals(
    const struct filter_graph *graph, struct term_charts charts, struct term *terms, size_t count)
{
	if (charts.count == 0)
		return;
	charts = charts_in_question(graph, charts, terms, count);
	for (struct term *term = terms; term < terms + count; term++)
		if (term_is_matched(term) && term->matches[0].kind != MATCH_PHRASE)
			add_rivals(graph, charts, term);
}
