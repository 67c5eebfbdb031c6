#include "filter/terms/meaning.h"

#include <string.h>

#include "base/util.h"
#include "base/yield.h"
#include "engine/engine.h"
#include "filter/predicates.h"
#include "filter/terms/period.h"
#include "filter/terms/phrase.h"
#include "query/caller_form.h"
#include "query/fields.h"
#include "timerange/span.h"
#include "timerange/time_range.h"

static bool
may_name(const struct term *term, const struct filter_node *node)
{
	return (term->target == NULL || term->target == node) &&
	    filter_node_unreadable(node) == REASON_NONE;
}

static struct str
folded_name(struct arena *arena, const struct filter_node *node)
{
	return term_fold(arena, json_get_str(node->filter->saved, "name"));
}

static bool
holds_whole_numbers(const struct column *column)
{
	static const char *const types[] = { "tinyint", "smallint", "mediumint", "int", "integer",
		"bigint", "int2", "int4", "int8", "int16", "int32", "int64", "longinteger", NULL };

	return str_index_nocase(column->type, types) >= 0;
}

static bool
is_time_unit(struct str word)
{
	int grain = str_index(caller_grain(word), fields_grains);

	return grain >= 0 && str_is(word, fields_grain_units[grain]);
}

/* "over 2 years" and "from 5 march" speak of time, unless the term names a range filter. */
static bool
is_time_word(struct arena *arena, struct str word)
{
	struct str singular = str_slice(word, 0, word.len - str_ends(word, "s"));
	struct time_period period;

	return is_time_unit(singular) ||
	    time_period_read(str_printf(arena, "%.*s 2000", STR_ARG(word)), &period);
}

/* The filter's name may come first, as in "quantity over 5", and a unit last. */
static void
match_range(struct term *term, struct filter_node *node)
{
	struct arena *arena = term->arena;
	struct match match = { .node = node, .kind = MATCH_PHRASE };
	struct str text = term->folded, name = folded_name(arena, node), unit = STR_NONE;
	struct phrase_range range;
	const struct json *ends;

	if (text.len > name.len && text.ptr[name.len] == ' ' &&
	    str_eq(str_slice(text, 0, name.len), name))
		text = str_trim(str_slice(text, name.len, text.len), STR_BLANKS);
	if (!phrase_read_range(arena, text, &range)) {
		unit = phrase_take_unit(&text);
		if (unit.len == 0 || !phrase_read_range(arena, text, &range) ||
		    (term->target == NULL && is_time_word(arena, unit)))
			return;
	}
	if (holds_whole_numbers(node->column))
		phrase_range_tighten(arena, &range);
	if (range.is_strict[0] || range.is_strict[1])
		match.note = arena_printf(arena, "A range includes its ends, so %.*s is included.",
		    STR_ARG(json_scalar_text(range.ends[range.is_strict[1]])));
	if (unit.len > 0)
		match.note = arena_printf(arena,
		    "The numbers are taken as they are: \"%.*s\" is not checked.%s%s",
		    STR_ARG(unit), match.note != NULL ? " " : "",
		    match.note != NULL ? match.note : "");
	ends = JSON_ARRAY_OF(arena, range.ends[0], range.ends[1]);
	match.option = (struct filter_option){ ends, ends };
	if (range_is_valid(arena, ends) && range_suits(arena, node->filter, ends))
		term_add_match(term, match);
}

/* A bare "month" or "year" may mean much else, so it counts only in a term that names the filter.
 */
static void
match_grain(struct term *term, struct filter_node *node)
{
	struct str word = phrase_read_grouping(term->folded), grain;
	const struct json *value;

	if (word.len == 0 && term->target == NULL && is_time_unit(term->folded))
		return;
	grain = caller_grain(word.len > 0 ? word : term->folded);
	if (str_index(grain, fields_grains) < 0) {
		if (term->target == NULL)
			return;
		grain = str_trim(term->text, STR_BLANKS);
	}
	if (node->dataset == NULL || !grain_is_offered(node->filter, node->dataset, grain) ||
	    (str_index(grain, fields_grains) < 0 && dialect_of(&node->dataset->database) == NULL))
		return;
	value = json_string(term->arena, grain);
	term_add_match(
	    term, (struct match){ .node = node, .option = { value, value }, .kind = MATCH_PHRASE });
}

static bool
is_flag(const struct filter_resolver *r, const struct filter_node *node)
{
	return node->filter->kind == FILTER_SELECT && !filter_resolver_excludes(r, node) &&
	    column_stored_type(node->column) == GENERIC_BOOLEAN;
}

/* Of flags that the words would set differently, those that agree with the first are sought. */
static bool
read_truth(const struct filter_resolver *r, const struct term *term, struct term *value)
{
	struct arena *arena = term->arena;
	struct filter_nodes flags = { 0 };
	bool truth, first = false;

	for (size_t i = 0; i < r->graph->count; i++) {
		struct filter_node *node = &r->graph->nodes[i];

		if (!may_name(term, node) || !is_flag(r, node) ||
		    (!phrase_read_truth(arena, term->folded, folded_name(arena, node), &truth) &&
			!phrase_read_truth(
			    arena, term->folded, term_fold(arena, node->column->name), &truth)))
			continue;
		if (flags.count == 0)
			first = truth;
		if (truth == first)
			*ARENA_PUSH(arena, flags.items, flags.count) = node;
	}
	*value = term_new(arena, first ? STR("true") : STR("false"), term->target);
	value->among = flags;
	return flags.count > 0;
}

/* A filter that takes one value cannot take all the others. */
static bool
read_exception(const struct filter_resolver *r, const struct term *term, struct term *value)
{
	struct str text = phrase_read_exception(term->text);

	if (text.len == 0)
		return false;
	*value = term_new(term->arena, text, term->target);
	value->is_left_out = true;
	for (size_t i = 0; i < r->graph->count; i++) {
		struct filter_node *node = &r->graph->nodes[i];

		if (may_name(term, node) && node->filter->kind == FILTER_SELECT &&
		    (filter_resolver_excludes(r, node) || !filter_is_single(node->filter)))
			*ARENA_PUSH(term->arena, value->among.items, value->among.count) = node;
	}
	return value->among.count > 0;
}

bool
meaning_read_flag(const struct filter_resolver *r, struct term *value)
{
	struct filter_nodes among = { 0 };
	struct term truth;

	if (!read_truth(r, value, &truth))
		return false;
	for (size_t i = 0; i < truth.among.count; i++)
		if (!filter_is_single(truth.among.items[i]->filter))
			*ARENA_PUSH(value->arena, among.items, among.count) = truth.among.items[i];
	if (among.count == 0)
		return false;
	*value = truth;
	value->among = among;
	value->is_left_out = true;
	return true;
}

/* The "high" of ": high", "= high" and "is high". */
static struct str
after_joint(struct str text)
{
	text = str_trim(text, STR_BLANKS);
	if (str_starts(text, ":") || str_starts(text, "="))
		text = str_slice(text, 1, text.len);
	else if (str_starts_nocase(text, "is "))
		text = str_slice(text, strlen("is "), text.len);
	return str_trim(text, STR_BLANKS);
}

/* An inverse filter is passed over: "Africa region" does not ask to leave Africa out. */
static struct filter_nodes
filters_called(const struct filter_resolver *r, const struct term *term, struct str name)
{
	struct arena *scratch = arena_child(term->arena);
	struct filter_nodes found = { 0 };

	name = term_fold(scratch, name);
	for (size_t i = 0; i < r->graph->count && name.len > 0; i++) {
		struct filter_node *node = &r->graph->nodes[i];

		if ((node->filter->kind == FILTER_SELECT || node->filter->kind == FILTER_RANGE) &&
		    may_name(term, node) && !filter_is_inverse(node->filter) &&
		    str_eq(folded_name(scratch, node), name))
			*ARENA_PUSH(term->arena, found.items, found.count) = node;
	}
	arena_clear(scratch);
	yield_point();
	return found;
}

/* A value with its filter's name before or after it.  Of several names, the longest is taken. */
static bool
read_named_value(const struct filter_resolver *r, const struct term *term, struct term *value)
{
	struct str text = str_trim(term->text, STR_BLANKS);
	size_t longest = 0;

	for (size_t at = 1; at < text.len; at++) {
		struct str left = str_trim(str_slice(text, 0, at), STR_BLANKS);
		struct str right = str_slice(text, at, text.len);
		struct str names[] = { left, str_trim(right, STR_BLANKS) };
		struct str values[] = { after_joint(right), left };

		if (strchr(STR_BLANKS ":=", text.ptr[at]) == NULL)
			continue;
		for (size_t side = 0; side < nitems(names); side++) {
			struct filter_nodes among;

			if (names[side].len <= longest || values[side].len == 0 ||
			    (among = filters_called(r, term, names[side])).count == 0)
				continue;
			longest = names[side].len;
			*value = term_new(term->arena, values[side], term->target);
			value->among = among;
		}
	}
	value->has_filter_name = longest > 0;
	return longest > 0;
}

bool
meaning_read(const struct filter_resolver *r, struct term *term, struct term *value)
{
	bool has_value;

	for (size_t i = 0; i < r->graph->count; i++) {
		struct filter_node *node = &r->graph->nodes[i];

		if (node->filter->kind == FILTER_RANGE && may_name(term, node))
			match_range(term, node);
	}
	period_match(r->graph, term);
	has_value = !term_is_matched(term) &&
	    (read_truth(r, term, value) || read_exception(r, term, value));

	/* Grains come last, so that a flag named "Monthly" is still sought. */
	for (size_t i = 0; i < r->graph->count; i++) {
		struct filter_node *node = &r->graph->nodes[i];

		if (node->filter->kind == FILTER_TIME_GRAIN &&
		    (term->target == NULL || term->target == node))
			match_grain(term, node);
	}
	return has_value || (!term_is_matched(term) && read_named_value(r, term, value));
}

static bool
has_prefilter(const struct filter *filter)
{
	return json_count(json_get(filter->saved, "adhoc_filters")) > 0 ||
	    !time_range_is_open(json_get_str(filter->saved, "time_range"));
}

static struct match
adopted(const struct filter_resolver *r, const struct term *value, struct match match)
{
	if (term_is_matched(value))
		match.kind = MATCH_PHRASE;
	match.is_left_out = value->is_left_out;
	if (match.is_left_out && !filter_resolver_excludes(r, match.node) &&
	    has_prefilter(match.node->filter))
		match.note = "Values that the filter's pre-filter hides are left out too.";
	return match;
}

void
meaning_adopt(const struct filter_resolver *r, struct term *term, const struct term *value)
{
	term_mark_incomplete(term, value->incomplete);

	/* A value may hold its filter's name, as "Customer 12" does: the whole is likelier meant.
	 */
	if (value->has_filter_name && !term_is_matched(value) && term->match_count > 0)
		return;
	for (size_t i = 0; i < value->match_count; i++)
		term_add_match(term, adopted(r, value, value->matches[i]));
}

/* The match of a value in the filter, if it has just one there. */
static const struct match *
match_in(const struct term *value, const struct filter_node *node)
{
	const struct match *found = NULL;

	for (const struct match *m = value->matches; m < value->matches + value->match_count; m++) {
		if (m->node != node)
			continue;
		if (found != NULL)
			return NULL;
		found = m;
	}
	return found;
}

/* The one filter that holds every value, or NULL. */
static const struct filter_node *
common_filter(const struct term *values, size_t count)
{
	const struct filter_node *found = NULL;

	for (size_t i = 0; i < values->match_count; i++) {
		const struct filter_node *node = values->matches[i].node;
		size_t held = 0;

		while (held < count && match_in(&values[held], node) != NULL)
			held++;
		if (held == count && found != NULL)
			return NULL;
		if (held == count)
			found = node;
	}
	return found;
}

void
meaning_adopt_list(
    const struct filter_resolver *r, struct term *term, const struct term *values, size_t count)
{
	const struct term *last = &values[count - 1];
	const struct filter_node *node;

	for (size_t i = 0; i < count; i++)
		term_mark_incomplete(term, values[i].incomplete);
	if (!term_is_matched(last)) {
		/* Candidates for the whole list as one value are likelier than those for a part. */
		if (term->match_count > 0)
			return;
		meaning_adopt(r, term, last);
		term->hint = arena_printf(term->arena,
		    "\"%.*s\", in this list, is not a stored value.", STR_ARG(last->text));
		return;
	}
	term->match_count = 0;
	if ((node = common_filter(values, count)) == NULL) {
		term->hint = "These values do not point to one filter. Give each its own term,"
			     " with \"except\".";
		return;
	}
	term_add_match(term, adopted(r, values, *match_in(values, node)));
	for (size_t i = 1; i < count; i++)
		*ARENA_PUSH(term->arena, term->listed, term->listed_count) =
		    adopted(r, &values[i], *match_in(&values[i], node));
}
