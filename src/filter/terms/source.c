#include "filter/terms/source.h"
#include "base/buf.h"
#include "base/yield.h"
#include "timerange/time_range.h"

/* Values that contain a match are sought in a list of this length at most, and this many named. */
#define NOTED_LIST_MAX 100
#define NOTED_VALUES_MAX 3
#define NOTED_VALUE_MAX_CHARACTERS 80

/* Enums, arrays and documents also count as strings, but SQL cannot compare them with any text. */
static const char *const text_types[] = { "text", "varchar", "char", "string", "nvarchar", "nchar",
	NULL };

/* A parent can add values if a template reads it, or its time range replaces the filter's. */
bool
source_may_widen(struct filter_resolver *r, const struct filter_node *node)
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

enum reason
source_plan(const struct term_source *source)
{
	enum reason reason =
	    (source->is_under_parents ? filter_resolver_plan : filter_resolver_plan_alone)(
		source->resolver, source->node);

	source->resolver->plan.values.sort_metric = STR_NONE;
	return reason;
}

bool
source_holds_text(const struct term_source *source)
{
	const struct column *column = source->node->column;

	for (const char *const *type = text_types; *type != NULL; type++)
		if (str_starts_nocase(column->type, *type) && !str_contains(column->type, "["))
			return column_generic_type(column) == GENERIC_STRING;
	return false;
}

bool
source_can_be_probed(const struct term_source *source)
{
	enum generic_type type = column_generic_type(source->node->column);

	return type == GENERIC_NUMERIC || type == GENERIC_BOOLEAN || source_holds_text(source);
}

const struct json *
source_exact_values(struct arena *arena, const struct term_source *source)
{
	enum generic_type type = column_generic_type(source->node->column);
	struct json *values = json_new_array(arena);

	for (size_t i = 0; i < source->term_count; i++) {
		const struct term *term = source->terms[i];

		if (term_means_null(term))
			json_push(values, json_null());
		if (type == GENERIC_STRING)
			json_push_str(values, term->text);
		else if (type == GENERIC_NUMERIC && term->number != NULL)
			json_push(values, term->number);
		else if (type == GENERIC_BOOLEAN && !term_means_null(term))
			json_push(values, json_boolean(str_is(term->folded, "true")));
	}
	return values;
}

static void
compare_rows(struct term_source *source, const struct query_result *result, bool offers_near)
{
	struct arena *scratch = arena_child(source->resolver->plan.arena);

	for (size_t row = 0; row < result->count; row++) {
		const struct cell *cell = &result->cells[row];
		struct filter_option option;
		bool is_safe = option_from_cell(scratch, cell, source->node->column, &option);
		struct str folded = term_fold(scratch, is_safe ? option_text(&option) : cell->text);

		for (size_t i = 0; i < source->term_count; i++) {
			if (is_safe)
				term_compare(
				    source->terms[i], source->node, &option, folded, offers_near);
			else if (folded.len > 0 && str_eq(folded, source->terms[i]->folded))
				term_mark_incomplete(source->terms[i], REASON_INVALID_SCALAR);
		}
		arena_clear(scratch);
		yield_point();
	}
}

static const char *
describe_longer_values(
    const struct term_source *source, const struct query_result *result, const struct match *match)
{
	struct arena *arena = source->resolver->arena, *scratch = source->resolver->plan.arena;
	struct str part = term_fold(scratch, option_text(&match->option));
	struct buf names = { .arena = scratch };
	size_t count = 0;

	for (size_t row = 0; row < result->count; row++) {
		struct filter_option option;
		struct str text, folded;

		if (!option_from_cell(
			scratch, &result->cells[row], source->node->column, &option) ||
		    !json_is(option.shown, JSON_STRING))
			continue;
		text = option_text(&option);
		folded = term_fold(scratch, text);
		if (folded.len > part.len && term_is_word_of(part, folded) &&
		    count++ < NOTED_VALUES_MAX)
			buf_join(&names, ", ", "\"%.*s\"",
			    STR_ARG(str_first_characters(text, NOTED_VALUE_MAX_CHARACTERS)));
		yield_point();
	}
	if (count > NOTED_VALUES_MAX)
		buf_printf(&names, " and %zu more", count - NOTED_VALUES_MAX);
	if (count == 0)
		return NULL;
	return arena_printf(arena, "This is only the value \"%.*s\". The filter also has %s.",
	    STR_ARG(option_text(&match->option)), names.data);
}

/* "Europe" may be stored beside "Europe, Middle East", which holds most of what the user means. */
static void
note_longer_values(const struct term_source *source, const struct query_result *result)
{
	bool is_short = !result->cut && result->count <= NOTED_LIST_MAX;

	for (size_t i = 0; i < source->term_count; i++) {
		struct term *term = source->terms[i];

		for (struct match *m = term->matches; m < term->matches + term->match_count; m++) {
			if (m->node != source->node || !term_is_matched(term))
				continue;
			m->is_list_read = true;
			if (is_short && m->note == NULL &&
			    column_generic_type(m->node->column) != GENERIC_TEMPORAL &&
			    json_is(m->option.shown, JSON_STRING))
				m->note = describe_longer_values(source, result, m);
		}
	}
}

void
source_note_longer_values(struct term_source *source)
{
	struct filter_resolver *r = source->resolver;
	struct query_result result;

	if (source_plan(source) != REASON_NONE)
		return;
	r->plan.route = ROUTE_NATIVE;
	r->plan.values.is_shortcut = true;
	if (filter_resolver_run(r, NOTED_LIST_MAX + 1, &result) == REASON_NONE)
		note_longer_values(source, &result);
}

/* Each value equals one group at most, and that limit lets an engine stop at the last. */
void
source_probe(struct term_source *source, enum route route)
{
	struct plan *plan = &source->resolver->plan;
	struct query_result result;

	if (source_plan(source) != REASON_NONE)
		return;
	plan->route = route;
	plan->values.is_shortcut = route == ROUTE_NATIVE;
	plan->values.in_values = source_exact_values(plan->arena, source);
	if (filter_resolver_run(source->resolver, json_count(plan->values.in_values), &result) !=
	    REASON_NONE)
		return;
	compare_rows(source, &result, false);
	source->is_probed = !result.cut;
}

static enum reason
read_matches(struct term_source *source)
{
	struct query_result result;
	enum reason reason = filter_resolver_run_whole(source->resolver, &result);

	compare_rows(source, &result, false);
	if (result.error.code == ERROR_NEEDS_SUPERSET || (reason == REASON_NONE && result.cut))
		return REASON_ROW_LIMIT;
	return reason;
}

/* Search in SQL for values that contain a term; if those are too many, that equal one. */
static enum reason
match_in_warehouse(struct term_source *source)
{
	struct plan *plan = &source->resolver->plan;
	enum generic_type type = column_generic_type(source->node->column);
	struct json *wanted = json_new_array(plan->arena);
	enum reason reason;

	if (type == GENERIC_NUMERIC) {
		plan->values.in_values = source_exact_values(plan->arena, source);
		return read_matches(source);
	}

	/* An engine spells times differently from facetd, so SQL cannot search them. */
	if (type == GENERIC_TEMPORAL)
		return REASON_ROW_LIMIT;

	for (size_t i = 0; i < source->term_count; i++)
		json_push_str(wanted, source->terms[i]->folded);
	plan->route = ROUTE_NATIVE;
	plan->values.search_terms = wanted;
	if ((reason = read_matches(source)) == REASON_ROW_LIMIT) {
		plan->values.terms_are_whole = true;
		reason = read_matches(source);
	}

	/* No pattern matches NULL. */
	for (size_t i = 0; i < source->term_count; i++)
		if (reason == REASON_NONE && !source->is_probed &&
		    term_means_null(source->terms[i]))
			term_mark_incomplete(source->terms[i], REASON_ROW_LIMIT);
	return reason;
}

enum reason
source_scan(struct term_source *source)
{
	struct query_result result;
	enum reason reason;

	if ((reason = source_plan(source)) != REASON_NONE ||
	    (reason = filter_resolver_run_whole(source->resolver, &result)) != REASON_NONE)
		return reason;
	compare_rows(source, &result, !result.cut);
	note_longer_values(source, &result);
	return result.cut ? match_in_warehouse(source) : REASON_NONE;
}

void
source_close(struct term_source *source, enum reason reason)
{
	for (size_t i = 0; i < source->term_count; i++)
		term_mark_incomplete(source->terms[i], reason);
	source->term_count = 0;
}

static enum reason
add_values(struct term_source source, size_t most, struct json *values)
{
	struct filter_resolver *r = source.resolver;
	struct query_result result;
	struct filter_option option;
	enum reason reason;

	if ((reason = source_plan(&source)) != REASON_NONE ||
	    (reason = filter_resolver_run(r, most + 1, &result)) != REASON_NONE)
		return reason;
	for (size_t i = 0; i < result.count; i++) {
		if (!option_from_cell(
			r->plan.arena, &result.cells[i], source.node->column, &option))
			return REASON_INVALID_SCALAR;
		if (!source.is_under_parents ||
		    !json_contains(r->plan.arena, values, option.stored))
			json_push(values, option_keep(r->arena, option.stored));
	}
	return result.cut || json_count(values) > most ? REASON_ROW_LIMIT : REASON_NONE;
}

enum reason
source_list(
    struct filter_resolver *r, struct filter_node *node, size_t most, const struct json **values)
{
	struct term_source source = { r, .node = node };
	struct json *found = json_new_array(r->arena);
	enum reason reason = add_values(source, most, found);

	source.is_under_parents = true;
	if (reason == REASON_NONE && source_may_widen(r, node))
		reason = add_values(source, most, found);
	*values = found;
	return reason;
}
