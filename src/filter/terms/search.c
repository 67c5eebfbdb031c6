/*
 * An exact match beats every other kind, so the search first finds all of those, by equality.
 * Whole lists are read only for the terms that have none.  A stored value beats a phrase, so
 * only the terms that equal none are then read as phrases.
 */
#include "filter/terms/search.h"
#include "base/clock.h"
#include "base/yield.h"
#include "filter/terms/hint.h"
#include "filter/terms/meaning.h"
#include "filter/terms/phrase.h"
#include "filter/terms/screen.h"

/* Two screens, two probes, the list, and two searches in the warehouse. */
#define QUERIES_PER_SOURCE 7

/* What a call may spend on lists that it reads only for a note, and only for a hint. */
#define NOTES_MAX_MS 1000
#define SHORT_LISTS_MAX_MS 1500

#define FLAG_VALUES 3 /* true, false and null */

struct term_sources {
	struct filter_nodes filters; /* all of the dashboard's */
	struct term_source *items;
	size_t count;
};

/* Of several filters on one column, search a plain Select, else an inverse one, else a range. */
static int
precedence(const struct filter_node *node)
{
	return node->filter->kind == FILTER_RANGE ? 2 : filter_is_inverse(node->filter);
}

static bool
stands_for_its_column(struct filter_nodes rivals, const struct filter_node *node)
{
	if (filter_node_unreadable(node) != REASON_NONE)
		return false;
	for (size_t i = 0; i < rivals.count; i++) {
		const struct filter_node *other = rivals.items[i];

		if (other != node && other->column == node->column &&
		    filter_node_unreadable(other) == REASON_NONE &&
		    (precedence(other) != precedence(node) ? precedence(other) < precedence(node) :
							     other < node))
			return false;
	}
	return true;
}

static struct str
rows_key(struct arena *arena, const struct plan *plan)
{
	const struct conditions *c = &plan->conditions;

	return json_text(arena,
	    JSON_ARRAY_OF(plan->arena, json_int(plan->arena, grant_dataset(plan->grant)->id),
		predicates_export(plan->arena, c->filters), c->where, c->having,
		json_string(plan->arena, c->time_range), json_string(plan->arena, c->time_column),
		json_string(plan->arena, c->time_grain)));
}

static bool
add_source(struct term_sources *sources, struct term_source source)
{
	struct filter_resolver *r = source.resolver;
	enum reason reason = source_plan(&source);
	struct str key;

	if (reason != REASON_NONE) {
		source_close(&source, reason);
		return false;
	}

	/* Conditions may hold thousands of values, so sources share one copy. */
	key = rows_key(r->plan.arena, &r->plan);
	for (size_t i = sources->count; i-- > 0 && source.rows_key.len == 0;)
		if (str_eq(sources->items[i].rows_key, key))
			source.rows_key = sources->items[i].rows_key;
	if (source.rows_key.len == 0)
		source.rows_key = arena_str(r->arena, key);
	*ARENA_PUSH(r->arena, sources->items, sources->count) = source;
	return true;
}

static void
add_filter(
    struct term_sources *sources, struct term_source source, struct term *terms, size_t count)
{
	struct filter_node *node = source.node;
	bool takes_any = stands_for_its_column(sources->filters, node);
	bool is_readable = filter_node_unreadable(node) == REASON_NONE;

	for (struct term *term = terms; term < terms + count; term++) {
		bool is_sought = term->target != NULL ? term->target == node : takes_any;

		if (term->among.count > 0)
			is_sought = filter_nodes_contain(term->among, node) &&
			    stands_for_its_column(term->among, node);
		if (!is_sought || node->filter->kind == FILTER_TIME_GRAIN)
			continue;
		if (node->filter->kind == FILTER_TIME)
			term_read_period(term, node);
		else if (!is_readable || term_suits(term, node))
			source.terms[source.term_count++] = term;
	}
	if (source.term_count == 0 || !add_source(sources, source))
		return;
	source.is_under_parents = true;
	if (source_may_widen(source.resolver, node))
		add_source(sources, source);
}

static void
drop_terms(struct term_source *source, bool (*is_done)(const struct term *))
{
	size_t kept = 0;

	for (size_t i = 0; i < source->term_count; i++)
		if (!is_done(source->terms[i]))
			source->terms[kept++] = source->terms[i];
	source->term_count = kept;
}

/*
 * A list that cannot be probed is scanned at once.  So is one that Superset serves, where a probe
 * costs as much; if that list is too long, a probe can still settle the exact matches.
 */
static void
find_exact(struct term_source *source)
{
	drop_terms(source, term_is_full);
	if (source->term_count == 0)
		return;
	if (!source->is_probed && source_can_be_probed(source))
		source_probe(source, ROUTE_NATIVE);
	if (!source->is_probed)
		source->gap = source_scan(source);
	if (source->gap == REASON_ROW_LIMIT && source_holds_text(source))
		source_probe(source, ROUTE_ANY);
	if (!source->is_probed || !source_holds_text(source))
		source_close(source, source->gap);
}

static void
find_inexact(struct term_source *source)
{
	if (source->term_count > 0)
		source_close(
		    source, source->gap != REASON_NONE ? source->gap : source_scan(source));
}

static void
search_sources(struct term_source *sources, size_t count)
{
	screen_for_exact(sources, count);
	for (size_t i = 0; i < count; i++)
		find_exact(&sources[i]);
	for (size_t i = 0; i < count; i++)
		drop_terms(&sources[i], term_is_exact);
	screen_for_inexact(sources, count);
	for (size_t i = 0; i < count; i++)
		find_inexact(&sources[i]);
}

static void
search_values(struct filter_resolver *r, struct term *terms, size_t count)
{
	struct term_sources sources = { .filters = filter_graph_all(r->graph) };
	size_t left;

	for (size_t i = 0; i < r->graph->count; i++) {
		add_filter(
		    &sources, (struct term_source){ r, .node = &r->graph->nodes[i] }, terms, count);
		yield_point();
	}

	/* The search is bounded by its sources and by time, and leaves the budget to the checks. */
	left = r->budget.queries - r->query_count;
	r->budget.queries += QUERIES_PER_SOURCE * sources.count;
	search_sources(sources.items, sources.count);
	r->budget.queries = r->query_count + left;
}

/*
 * A value may itself hold "and" or a comma, so each is the longest run of parts that is stored.
 * `whole' is the run of all the parts, which has been sought already.
 */
static void
search_list(struct filter_resolver *r, struct term *term, const struct term *whole)
{
	struct str parts[TERMS_MAX];
	size_t count = phrase_split_exception(term->text, parts, nitems(parts)), found = 0;
	struct term *values, *runs;

	if (count < 2)
		return;
	values = arena_array(r->arena, count, sizeof(*values));
	runs = arena_array(r->arena, count, sizeof(*runs));
	for (size_t at = 0; at < count;) {
		size_t length = count - at - (at == 0);
		enum reason gap = REASON_NONE;

		for (size_t i = 0; i < length; i++) {
			size_t size =
			    (size_t)(parts[at + i].ptr - parts[at].ptr) + parts[at + i].len;

			runs[i] =
			    term_new(r->arena, (struct str){ parts[at].ptr, size }, term->target);
			runs[i].among = whole->among;
			runs[i].is_left_out = true;
		}
		search_values(r, runs, length);
		for (; length > 1 && !term_is_matched(&runs[length - 1]); length--)
			gap = gap != REASON_NONE ? gap : runs[length - 1].incomplete;
		values[found] = runs[length - 1];
		term_mark_incomplete(&values[found], gap);
		if (!term_is_matched(&values[found++]))
			break;
		at += length;
	}
	meaning_adopt_list(r, term, values, found);
}

static void
search_phrases(struct filter_resolver *r, struct term *terms, size_t count)
{
	struct term *values = arena_array(r->arena, count, sizeof(*values)), *owners[TERMS_MAX];
	size_t sought = 0;

	for (size_t i = 0; i < count; i++)
		if (!term_is_matched(&terms[i]) && meaning_read(r, &terms[i], &values[sought]))
			owners[sought++] = &terms[i];
	if (sought > 0)
		search_values(r, values, sought);
	for (size_t i = 0; i < sought; i++) {
		if (values[i].is_left_out && !term_is_matched(&values[i]) &&
		    values[i].incomplete == REASON_NONE && meaning_read_flag(r, &values[i]))
			search_values(r, &values[i], 1);
		meaning_adopt(r, owners[i], &values[i]);
		if (values[i].is_left_out && !term_is_matched(owners[i]))
			search_list(r, owners[i], &values[i]);
	}
}

static bool
lacks_note(const struct term *term)
{
	const struct match *match = term->matches;

	return term_status(term) == TERM_RESOLVED && !match->is_list_read && match->note == NULL &&
	    match->node->filter->kind == FILTER_SELECT && json_is(match->option.shown, JSON_STRING);
}

/* "Not returned" selects false, but a person may also mean the rows that hold neither. */
static void
note_null_flags(struct filter_resolver *r, struct term *term)
{
	struct match *match = term->matches;
	const struct json *values;

	if (term_status(term) != TERM_RESOLVED || match->kind != MATCH_PHRASE ||
	    match->is_left_out || match->note != NULL || !json_is_false(match->option.shown) ||
	    source_list(r, match->node, FLAG_VALUES, &values) != REASON_NONE)
		return;
	JSON_FOREACH (value, option_show_all(r->arena, match->node, values))
		if (json_is(value->value, JSON_NULL))
			match->note = "Rows with no value in this filter are left out too.";
}

/* Exact matches were found without their lists, so each of those filters takes a query. */
static void
add_notes(struct filter_resolver *r, struct term *terms, size_t count)
{
	for (struct filter_node *node = r->graph->nodes; node < r->graph->nodes + r->graph->count;
	     node++) {
		struct term_source source = { r, .node = node };

		for (size_t i = 0; i < count; i++)
			if (lacks_note(&terms[i]) && terms[i].matches[0].node == node)
				source.terms[source.term_count++] = &terms[i];
		if (source.term_count > 0 && source_holds_text(&source))
			source_note_longer_values(&source);
	}
	for (size_t i = 0; i < count; i++)
		note_null_flags(r, &terms[i]);
}

/* Queries that the reply can do without get little time, and none of the checks' budget. */
static void
run_optional(struct filter_resolver *r, struct term *terms, size_t count, int64_t most_ms,
    void (*add)(struct filter_resolver *, struct term *, size_t))
{
	struct filter_budget budget = r->budget;
	size_t query_count = r->query_count;
	enum error_code last_error = r->last_error;
	int64_t until = clock_ms() + most_ms;

	if (until >= budget.until)
		return;
	r->budget.until = until;
	add(r, terms, count);
	r->budget = budget;
	r->budget.queries += r->query_count - query_count;
	r->last_error = last_error;
}

void
terms_search(struct filter_resolver *r, struct term_charts charts, struct term *terms, size_t count)
{
	for (size_t i = 0; i < count; i++)
		terms[i].incomplete = r->state.failure;
	if (r->state.failure != REASON_NONE)
		return;
	search_values(r, terms, count);
	search_phrases(r, terms, count);
	period_add_rivals(r->graph, charts, terms, count);
	for (size_t i = 0; i < count; i++) {
		term_drop_weak_matches(&terms[i]);
		if (!term_is_matched(&terms[i]) && terms[i].incomplete == REASON_NONE)
			hint_add(r, &terms[i]);
	}
	run_optional(r, terms, count, NOTES_MAX_MS, add_notes);
	run_optional(r, terms, count, SHORT_LISTS_MAX_MS, hint_add_short_lists);
}
