#include "filter/terms/hint.h"

#include "filter/predicates.h"
#include "filter/terms/phrase.h"
#include "filter/terms/source.h"
#include "timerange/time_range.h"

#define FEW_VALUES 20

#define UNNAMED_HINT \
	"A term is one value, period or range. Name its filter to get that filter's values or forms."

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
	else
		term->hint = select_forms(term->arena, node);
	if (filter_is_single(node->filter) && !filter_resolver_excludes(r, node) &&
	    phrase_read_exception(term->text).len > 0)
		term->hint = "This filter takes one value, so it cannot select all but one.";
}

void
hint_add(struct filter_resolver *r, struct term *term)
{
	if (term->target == NULL)
		term->hint = term->match_count == 0 ? UNNAMED_HINT : NULL;
	else if (term->target->filter->kind == FILTER_TIME)
		term->hint = TIME_RANGE_FORMS ".";
	else if (filter_node_unreadable(term->target) != REASON_NONE)
		return;
	else if (term->target->filter->kind == FILTER_RANGE)
		term->hint = range_forms(term->arena, term->target->filter);
	else
		hint_select(r, term);
}
