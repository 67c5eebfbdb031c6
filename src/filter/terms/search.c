#include "filter/terms/search.h"
#include "timerange/time_range.h"

/* The terms to search for in one filter. */
struct term_search {
	struct filter_resolver *resolver;
	struct filter_node *node;
	struct term *terms[TERMS_MAX];
	size_t count;
};

static void
mark_incomplete(struct term *term, enum reason reason)
{
	if (term->incomplete == REASON_NONE)
		term->incomplete = reason;
}

static void
compare_rows(struct term_search *search, const struct query_result *result, bool offers_near)
{
	struct arena *scratch = arena_child(search->resolver->plan.arena);

	for (size_t row = 0; row < result->count; row++) {
		const struct cell *cell = &result->cells[row];
		struct filter_option option;
		bool is_safe = option_from_cell(scratch, cell, search->node->column, &option);
		struct str folded = term_fold(scratch, is_safe ? option_text(&option) : cell->text);

		for (size_t i = 0; i < search->count; i++) {
			if (is_safe)
				term_compare(
				    search->terms[i], search->node, &option, folded, offers_near);
			else if (folded.len > 0 && str_eq(folded, search->terms[i]->folded))
				mark_incomplete(search->terms[i], REASON_INVALID_SCALAR);
		}
		arena_clear(scratch);
		filter_resolver_yield(search->resolver, row);
	}
}

static enum reason
read_matches(struct term_search *search)
{
	struct query_result result;
	enum reason reason = filter_resolver_run_whole(search->resolver, &result);

	compare_rows(search, &result, false);
	if (result.error.code == ERROR_NEEDS_SUPERSET || (reason == REASON_NONE && result.cut))
		return REASON_ROW_LIMIT;
	return reason;
}

/* Search in SQL for values that contain a term; if those are too many, that equal one. */
static enum reason
match_in_warehouse(struct term_search *search)
{
	struct plan *plan = &search->resolver->plan;
	struct json *wanted = json_new_array(plan->arena);
	bool by_number = column_generic_type(search->node->column) == GENERIC_NUMERIC;
	enum reason reason;

	for (size_t i = 0; i < search->count; i++)
		json_push(wanted,
		    by_number ? search->terms[i]->number :
				json_string(plan->arena, search->terms[i]->folded));
	if (by_number) {
		plan->values.in_values = wanted;
		return read_matches(search);
	}

	/* An engine spells times differently from facetd, so SQL cannot search them. */
	if (column_generic_type(search->node->column) == GENERIC_TEMPORAL)
		return REASON_ROW_LIMIT;

	/* No pattern matches NULL. */
	for (size_t i = 0; i < search->count; i++)
		if (term_means_null(search->terms[i]))
			mark_incomplete(search->terms[i], REASON_ROW_LIMIT);
	plan->route = ROUTE_NATIVE;
	plan->values.search_terms = wanted;
	if ((reason = read_matches(search)) != REASON_ROW_LIMIT)
		return reason;
	plan->values.terms_are_whole = true;
	return read_matches(search);
}

static enum reason
search_plan(struct term_search *search)
{
	struct query_result result;
	enum reason reason;

	search->resolver->plan.values.sort_metric = STR_NONE;
	if ((reason = filter_resolver_run_whole(search->resolver, &result)) != REASON_NONE)
		return reason;
	compare_rows(search, &result, !result.cut);
	return result.cut ? match_in_warehouse(search) : REASON_NONE;
}

/* A parent can add values if a template reads it, or its time range replaces the filter's. */
static bool
parents_may_widen(struct filter_resolver *r, const struct filter_node *node)
{
	struct filter_nodes ancestors = filter_graph_ancestors(r->arena, r->graph, node);
	bool is_templated = template_has_markup(node->dataset->sql);
	bool has_period = !time_range_is_open(json_get_str(node->filter->saved, "time_range"));

	for (size_t i = 0; i < ancestors.count; i++)
		if ((is_templated ||
			(has_period && ancestors.items[i]->filter->kind == FILTER_TIME)) &&
		    filter_resolver_effect(r, ancestors.items[i]).value != NULL)
			return true;
	return false;
}

static enum reason
search_filter(struct term_search *search)
{
	enum reason reason = filter_resolver_plan_alone(search->resolver, search->node);

	if (reason == REASON_NONE)
		reason = search_plan(search);
	if (reason != REASON_NONE || !parents_may_widen(search->resolver, search->node))
		return reason;
	reason = filter_resolver_plan(search->resolver, search->node);
	return reason == REASON_NONE ? search_plan(search) : reason;
}

/* Of several filters on one column, search a plain Select, else an inverse one, else a range. */
static int
precedence(const struct filter_node *node)
{
	return node->filter->kind == FILTER_RANGE ? 2 : filter_is_inverse(node->filter);
}

static bool
stands_for_its_column(const struct filter_graph *graph, const struct filter_node *node)
{
	if (filter_node_unreadable(node) != REASON_NONE)
		return false;
	for (const struct filter_node *other = graph->nodes; other < graph->nodes + graph->count;
	     other++)
		if (other != node && other->column == node->column &&
		    filter_node_unreadable(other) == REASON_NONE &&
		    (precedence(other) != precedence(node) ? precedence(other) < precedence(node) :
							     other < node))
			return false;
	return true;
}

static void
search_in(struct filter_resolver *r, struct filter_node *node, struct term *terms, size_t count)
{
	struct term_search search = { .resolver = r, .node = node };
	bool takes_any = stands_for_its_column(r->graph, node);
	bool is_readable = filter_node_unreadable(node) == REASON_NONE;
	enum reason reason;

	for (struct term *term = terms; term < terms + count; term++) {
		if (term->target != NULL ? term->target != node : !takes_any)
			continue;
		if (node->filter->kind == FILTER_TIME)
			term_read_period(term);
		else if (!is_readable || term_suits(term, node))
			search.terms[search.count++] = term;
	}
	if (search.count == 0)
		return;
	reason = search_filter(&search);
	for (size_t i = 0; i < search.count; i++)
		mark_incomplete(search.terms[i], reason);
}

void
terms_search(struct filter_resolver *r, struct term *terms, size_t count)
{
	for (size_t i = 0; i < count; i++)
		terms[i].incomplete = r->state.failure;
	for (size_t i = 0; i < r->graph->count && r->state.failure == REASON_NONE; i++)
		search_in(r, &r->graph->nodes[i], terms, count);
}
