#include "filter/terms/hint.h"

#include "base/buf.h"
#include "base/util.h"
#include "filter/predicates.h"
#include "filter/terms/phrase.h"
#include "filter/terms/source.h"
#include "query/fields.h"
#include "timerange/span.h"
#include "timerange/time_range.h"

#define FEW_VALUES 50
#define VALUES_MAX_BYTES 2048
#define NAMES_MAX_BYTES 512

/* Of the lists given for a term that names no filter. */
#define SHORT_LIST_VALUES 20
#define SHORT_LISTS_TRIED 16
#define SHORT_LISTS_MAX_BYTES 1024

static bool
looks_like_several(struct str text)
{
	static const char *const joints[] = { ", ", ";", "/", " & ", " + ", " and ", " or ", " vs ",
		" in " };

	for (size_t i = 0; i < nitems(joints); i++)
		if (str_contains(text, joints[i]))
			return true;
	return false;
}

/* Only filters that the caller may read are named, whatever rows they hold. */
static void
add_names(
    struct buf *out, const struct filter_graph *graph, enum filter_kind kind, const char *title)
{
	struct buf names = { .arena = out->arena };
	bool has_column = kind == FILTER_SELECT || kind == FILTER_RANGE;
	size_t left_out = 0;

	for (const struct filter_node *node = graph->nodes; node < graph->nodes + graph->count;
	     node++) {
		struct str name = term_filter_name(node);

		if (node->filter->kind != kind ||
		    (has_column && filter_node_unreadable(node) != REASON_NONE))
			continue;
		if (names.len + name.len > NAMES_MAX_BYTES)
			left_out++;
		else
			buf_printf(&names, "%s\"%.*s\"", names.len > 0 ? ", " : "", STR_ARG(name));
	}
	if (names.len > 0)
		buf_printf(out, " %s: %s%s.", title, names.data,
		    left_out > 0 ? arena_printf(out->arena, " and %zu more", left_out) : "");
}

static bool
may_be_period(const struct filter_graph *graph, const struct term *term)
{
	for (size_t i = 0; i < graph->count; i++)
		if (graph->nodes[i].filter->kind == FILTER_TIME &&
		    (term->target == NULL || term->target == &graph->nodes[i]))
			return true;
	return false;
}

static const char *
hint_unnamed(const struct filter_graph *graph, const struct term *term)
{
	struct buf out = { .arena = term->arena };
	struct time_period period;

	buf_puts(&out, "No filter offers this. ");
	if (!may_be_period(graph, term) && time_period_read(term->folded, &period))
		buf_puts(&out,
		    "The dashboard has no time filter; get_chart_data takes a time_range in extra_form_data. ");
	if (looks_like_several(term->folded))
		buf_puts(&out, "A term is one value, period or range: give each its own term. ");
	buf_puts(&out, "Name its filter to get that filter's values or forms.");
	add_names(&out, graph, FILTER_SELECT, "Filters with values");
	add_names(&out, graph, FILTER_RANGE, "Range filters");
	add_names(&out, graph, FILTER_TIME, "Time filters");
	add_names(&out, graph, FILTER_TIME_GRAIN, "Time grain filters");
	return out.data;
}

static const char *
grain_forms(struct arena *arena, const struct filter_node *node)
{
	struct buf units = { .arena = arena };

	for (size_t i = 0; node->dataset != NULL && fields_grains[i] != NULL; i++)
		if (grain_is_offered(node->filter, node->dataset, str_from(fields_grains[i])))
			buf_printf(
			    &units, "%s%s", units.len > 0 ? ", " : ": ", fields_grain_units[i]);
	return arena_printf(arena, "Give a time grain that the filter offers%s.",
	    units.len > 0 ? units.data : ", as an ISO 8601 duration");
}

static const char *
range_forms(struct arena *arena, const struct filter *filter)
{
	const struct json *end = json_int(arena, 1);

	if (!range_suits(arena, filter, JSON_ARRAY_OF(arena, end, NULL)))
		return range_suits(arena, filter, JSON_ARRAY_OF(arena, NULL, end)) ?
		    "This filter takes an upper end: at most 5, under 5." :
		    "This filter takes one number that its column holds.";
	if (!range_suits(arena, filter, JSON_ARRAY_OF(arena, NULL, end)))
		return "This filter takes a lower end: at least 5, over 5.";
	return "Give a number that the column holds, or a range: 3 to 5, over 5, at least 5, under 5.";
}

static const char *
select_forms(struct arena *arena, const struct filter_node *node)
{
	const char *example = "one value";

	if (column_stored_type(node->column) == GENERIC_NUMERIC)
		example = "one number";
	else if (column_stored_type(node->column) == GENERIC_TEMPORAL)
		example = "one date or time, in ISO 8601,";
	return arena_printf(
	    arena, "Give %s to a term. list_filter_values searches the values.", example);
}

static void
hint_select(struct filter_resolver *r, struct term *term)
{
	struct filter_node *node = term->target;
	const struct json *values;

	if (source_list(r, node, FEW_VALUES, &values) == REASON_NONE)
		term->offered = option_show_all(term->arena, node, values);
	if (term->offered == NULL || json_size(term->offered) > VALUES_MAX_BYTES) {
		term->offered = NULL;
		term->hint = select_forms(term->arena, node);
	}
	if (filter_is_single(node->filter) && !filter_resolver_excludes(r, node) &&
	    phrase_read_exception(term->text).len > 0)
		term->hint = "This filter takes one value, so it cannot select all but one.";
}

static void
add_forms(struct filter_resolver *r, struct term *term)
{
	if (term->target == NULL)
		term->hint = term->match_count == 0 ? hint_unnamed(r->graph, term) : NULL;
	else if (term->target->filter->kind == FILTER_TIME)
		term->hint = TIME_RANGE_FORMS ".";
	else if (term->target->filter->kind == FILTER_TIME_GRAIN)
		term->hint = grain_forms(term->arena, term->target);
	else if (filter_node_unreadable(term->target) != REASON_NONE)
		return;
	else if (term->target->filter->kind == FILTER_RANGE)
		term->hint = range_forms(term->arena, term->target->filter);
	else
		hint_select(r, term);
}

static void
add_candidate(struct buf *out, const struct term *term)
{
	const struct match *best = term->matches;

	buf_join(out, " ",
	    "Nothing is selected yet. %s \"%.*s\" in \"%.*s\". If that is what the user means, send the"
	    " term again with that spelling and that \"filter\".",
	    term->match_count == 1 ? "The one candidate is" : "The closest candidate is",
	    STR_ARG(option_text(&best->option)), STR_ARG(term_filter_name(best->node)));
}

void
hint_add(struct filter_resolver *r, struct term *term)
{
	struct buf out = { .arena = term->arena };
	const char *of_list = term->hint;
	const char *of_year =
	    may_be_period(r->graph, term) ? time_range_ask_year(term->arena, term->folded) : NULL;

	if (of_list != NULL)
		buf_puts(&out, of_list);
	if (of_year != NULL)
		buf_join(&out, " ", "%s.", of_year);
	if (term->match_count > 0)
		add_candidate(&out, term);
	term->hint = NULL;
	if (term->target != NULL || (of_list == NULL && of_year == NULL))
		add_forms(r, term);
	if (term->hint != NULL)
		buf_join(&out, " ", "%s", term->hint);
	term->hint = out.len > 0 ? out.data : NULL;
}

/* A value picked from an inverse filter would be left out, so such a filter is not listed. */
static bool
may_be_listed(struct filter_node *node, struct filter_nodes tried)
{
	for (size_t i = 0; i < tried.count; i++)
		if (tried.items[i]->column == node->column)
			return false;
	return node->filter->kind == FILTER_SELECT && !filter_is_inverse(node->filter) &&
	    filter_node_unreadable(node) == REASON_NONE &&
	    (column_generic_type(node->column) == GENERIC_STRING ||
		column_generic_type(node->column) == GENERIC_NONE);
}

static const struct json *
read_short_lists(struct filter_resolver *r)
{
	struct json *lists = json_new_array(r->arena);
	struct filter_nodes tried = { 0 };
	const struct json *found[SHORT_LISTS_TRIED]; /* the smallest first */
	size_t count = 0, at;

	for (size_t i = 0; i < r->graph->count; i++) {
		if (may_be_listed(&r->graph->nodes[i], tried))
			*ARENA_PUSH(r->arena, tried.items, tried.count) = &r->graph->nodes[i];

		/* Each list takes a query, and a few out of many would seldom hold the value. */
		if (tried.count > SHORT_LISTS_TRIED)
			return NULL;
	}
	for (size_t i = 0; i < tried.count; i++) {
		struct filter_node *node = tried.items[i];
		const struct json *values;
		struct json *entry;

		if (source_list(r, node, SHORT_LIST_VALUES, &values) != REASON_NONE ||
		    json_count(values) == 0)
			continue;
		entry = json_new_object(r->arena);
		json_put_str(entry, "filter_id", node->filter->id);
		json_put(entry, "values", option_show_all(r->arena, node, values));
		for (at = count++; at > 0 && json_size(found[at - 1]) > json_size(entry); at--)
			found[at] = found[at - 1];
		found[at] = entry;
	}
	for (size_t i = 0;
	     i < count && json_size(lists) + json_size(found[i]) < SHORT_LISTS_MAX_BYTES; i++)
		json_push(lists, found[i]);
	return json_count(lists) > 0 ? lists : NULL;
}

void
hint_add_short_lists(struct filter_resolver *r, struct term *terms, size_t count)
{
	for (struct term *term = terms; term < terms + count; term++) {
		if (term->target != NULL || term->match_count > 0 ||
		    term->incomplete != REASON_NONE)
			continue;
		term->short_lists = read_short_lists(r);
		return;
	}
}
