#include <stdlib.h>

#include "filter/predicates.h"
#include "filter/scalar.h"
#include "filter/terms/conflict.h"
#include "filter/terms/resolve.h"
#include "filter/terms/source.h"
#include "query/filters.h"

/* A parent that would need more values than this is cleared instead. */
#define REPLACEMENTS_MAX 20

/* The most values of a filter in which one is left out by selecting the rest. */
#define LISTED_VALUES_MAX 300

/* Those of the values that are among the `others', or that are not. */
static const struct json *
select_values(
    struct arena *arena, const struct json *values, const struct json *others, bool is_among)
{
	struct json *kept = json_new_array(arena);

	JSON_FOREACH (value, values)
		if (json_contains(arena, others, value->value) == is_among)
			json_push(kept, value->value);
	return kept;
}

/* The range [number, number], or the one side of it that a single-value filter takes. */
static const struct json *
range_at(struct arena *arena, const struct filter *filter, const struct json *number)
{
	struct json *range = NULL;

	for (int open_side = 2; open_side >= 0; open_side--) {
		range = JSON_ARRAY_OF(
		    arena, open_side == 0 ? NULL : number, open_side == 1 ? NULL : number);
		if (range_suits(arena, filter, range))
			break;
	}
	return range;
}

/* The one range that the numbers and ranges come to, as "over 3" and "under 9" do; or NULL. */
static const struct json *
join_ranges(struct arena *arena, const struct filter *filter, const struct json *values)
{
	const struct json *ends[2] = { NULL, NULL }, *range;

	JSON_FOREACH (value, values) {
		range = json_is(value->value, JSON_ARRAY) ? value->value :
							    range_at(arena, filter, value->value);
		for (size_t side = 0; side < 2; side++) {
			if (!json_is(json_at(range, side), JSON_NUMBER))
				continue;
			if (ends[side] != NULL)
				return NULL;
			ends[side] = json_at(range, side);
		}
	}
	range = JSON_ARRAY_OF(arena, ends[0], ends[1]);
	return range_is_valid(arena, range) ? range : NULL;
}

/* Parents do not narrow the list: a chart outside a parent's scope would lose rows by it. */
static const struct json *
other_values(struct resolution *res, struct filter_node *node, const struct json *left_out)
{
	struct filter_resolver *r = res->resolver;
	const struct json *all;

	res->failure = source_list(r, node, LISTED_VALUES_MAX, &all);
	return select_values(r->arena, all, left_out, false);
}

static void
pick(struct resolution *res, struct filter_node *node)
{
	struct filter_resolver *r = res->resolver;
	const struct filter *filter = node->filter;
	struct selection_change *changed = resolution_change(res, node);
	struct json *values = json_new_array(r->arena);
	const struct json *chosen = values;
	bool takes_rest = false, takes_named = false;

	for (size_t i = 0; i < res->term_count; i++) {
		const struct match *match = res->terms[i].matches;

		if (match->node != node)
			continue;
		if (!json_contains(r->arena, values, match->option.stored))
			json_push(values, match->option.stored);
		for (size_t j = 0; j < res->terms[i].listed_count; j++)
			if (!json_contains(r->arena, values, res->terms[i].listed[j].option.stored))
				json_push(values, res->terms[i].listed[j].option.stored);
		if (match->is_left_out && !filter_resolver_excludes(r, node))
			takes_rest = true;
		else
			takes_named = true;
	}
	*changed = (struct selection_change){ .role = ROLE_PICKED,
		.picked = values,
		.is_wide = takes_rest || json_is(json_at(values, 0), JSON_ARRAY) };
	if (takes_rest)
		chosen = takes_named ? NULL : other_values(res, node, values);
	else if (filter->kind == FILTER_RANGE)
		chosen = join_ranges(r->arena, filter, values);
	else if (json_count(values) > 1 &&
	    (filter->kind == FILTER_TIME || filter->kind == FILTER_TIME_GRAIN ||
		filter_is_single(filter)))
		chosen = NULL;
	if (res->failure != REASON_NONE)
		return;
	if (json_count(chosen) > 0) {
		filter_resolver_choose(
		    r, node, filter->kind == FILTER_TIME ? json_at(values, 0) : chosen);
		return;
	}
	conflict_add(res, node);
	res->problem = chosen == NULL ? "The filter cannot take these terms together." :
					"The filter has no other value.";
}

/* Emptying a required filter would leave the dashboard blank, so then the user must choose. */
static void
change(struct resolution *res, struct filter_node *node, const struct json *values,
    struct selection_change how)
{
	struct selection_change *changed = resolution_change(res, node);
	bool is_select = node->filter->kind == FILTER_SELECT;

	if (json_count(values) == 0 && filter_is_required(node->filter) &&
	    !filter_is_inverse(node->filter)) {
		conflict_add(res, how.cause);
		conflict_add(res, node);
		res->problem = "A required filter would be left empty. Add a term for it.";
		return;
	}
	how.before = changed->role == ROLE_KEPT ?
	    filter_resolver_effect(res->resolver, node).value :
	    changed->before;
	*changed = how;
	res->change_count++;
	filter_resolver_choose(res->resolver, node, is_select ? values : json_null());
}

/* The parent's values on the rows that hold the pick; none if they are many, or cannot be had. */
static const struct json *
values_above(
    struct resolution *res, const struct filter_node *parent, const struct filter_node *picked)
{
	struct filter_resolver *r = res->resolver;
	struct json *values = json_new_array(r->arena);
	struct filter_target target;
	struct query_result result;
	struct filter_option option;

	if (parent->filter->kind != FILTER_SELECT ||
	    filter_node_unreadable(parent) != REASON_NONE ||
	    filter_resolver_plan(r, picked) != REASON_NONE)
		return values;
	target = filters_target(
	    grant_user(picked->grant)->release, picked->dataset, parent->filter->column);
	if (target.column == NULL || target.is_unsure)
		return values;
	predicates_add(&r->plan.conditions.filters,
	    (struct predicate){
		picked->filter->column, OP_IN, .value = resolution_change(res, picked)->picked });
	r->plan.values.column = target.column->name;
	r->plan.values.sort_metric = STR_NONE;
	r->plan.conditions.having = NULL;
	filter_resolver_run(r, REPLACEMENTS_MAX + 1, &result);
	for (size_t i = 0; i < result.count && result.count <= REPLACEMENTS_MAX; i++)
		if (option_from_cell(r->plan.arena, &result.cells[i], parent->column, &option))
			json_push(values, option_keep(r->arena, option.stored));
	return values;
}

/* The parent takes all the values that lead to the pick, or none: facetd never guesses. */
static void
replace_parent(struct resolution *res, struct filter_node *parent, struct filter_node *picked)
{
	struct filter_resolver *r = res->resolver;
	const struct json *values = values_above(res, parent, picked);

	parent->ignored = false;
	if (json_count(values) > 0 && filter_resolver_excludes(r, parent))
		values =
		    select_values(r->arena, filter_resolver_effect(r, parent).value, values, false);
	else if (json_count(values) > 0)
		res->failure = filter_resolver_offered(r, parent, values, &values);
	if (json_count(values) > 1 && filter_is_single(parent->filter))
		values = json_new_array(r->arena);
	change(res, parent, values,
	    (struct selection_change){ .role = ROLE_EXCLUDED_A_PICK, .cause = picked });
}

/* The ancestors that narrow the pick's dropdown.  `*kept' are those that no term has set. */
static size_t
count_narrowing(struct resolution *res, const struct filter_node *picked, struct filter_nodes *kept)
{
	struct filter_resolver *r = res->resolver;
	struct filter_nodes ancestors = filter_graph_ancestors(r->arena, r->graph, picked);
	size_t count = 0;

	for (size_t i = 0; i < ancestors.count; i++) {
		struct filter_effect effect = filter_resolver_effect(r, ancestors.items[i]);

		if (effect.value == NULL && !effect.blocks && effect.failure == REASON_NONE)
			continue;
		count++;
		if (resolution_change(res, ancestors.items[i])->role != ROLE_PICKED)
			*ARENA_PUSH(r->arena, kept->items, kept->count) = ancestors.items[i];
	}
	return count;
}

static void
set_ignored(struct filter_nodes nodes, bool ignored)
{
	for (size_t i = 0; i < nodes.count; i++)
		nodes.items[i]->ignored = ignored;
}

/* Ignore all the parents, then restore each one under which the pick is still offered. */
static void
adjust_parents(struct resolution *res, struct filter_node *picked)
{
	struct filter_nodes kept = { 0 };

	if (count_narrowing(res, picked, &kept) == 0 || conflict_is_offered(res, picked) ||
	    !resolution_holds(res))
		return;
	set_ignored(kept, true);
	conflict_check_pick(res, picked);
	for (size_t i = 0; i < kept.count && kept.count > 1 && resolution_holds(res); i++) {
		kept.items[i]->ignored = false;
		kept.items[i]->ignored = !conflict_is_offered(res, picked);
	}
	for (size_t i = 0; i < kept.count && resolution_holds(res); i++)
		if (kept.items[i]->ignored)
			replace_parent(res, kept.items[i], picked);
	set_ignored(kept, false);
}

static bool
is_changeable(const struct resolution *res, const struct filter_node *node)
{
	return resolution_change(res, node)->role == ROLE_KEPT &&
	    node->filter->kind == FILTER_SELECT && filter_node_unreadable(node) == REASON_NONE &&
	    !filter_resolver_excludes(res->resolver, node);
}

/* The selected values that may be dropped, or NULL.  A first option is looked up anew instead. */
static const struct json *
droppable_values(struct resolution *res, struct filter_node *node)
{
	struct selection selection = state_selection(&res->resolver->state, node->filter);

	if (!is_changeable(res, node) || json_count(json_get(selection.filter_state, "value")) == 0)
		return NULL;
	return filter_resolver_effect(res->resolver, node).value;
}

/* A required filter takes the picked values if it offers them; any other is cleared. */
static void
replace_same_column_filter(
    struct resolution *res, struct filter_node *same_column, struct filter_node *picked)
{
	struct filter_resolver *r = res->resolver;
	const struct json *values = json_new_array(r->arena);

	if (filter_is_required(same_column->filter) &&
	    (json_count(picked->chosen) == 1 || !filter_is_single(same_column->filter)))
		res->failure = filter_resolver_offered(r, same_column, picked->chosen, &values);
	if (json_count(values) < json_count(picked->chosen))
		values = json_new_array(r->arena);
	change(res, same_column, values,
	    (struct selection_change){ .role = ROLE_STALE, .cause = picked });
}

/* Filters on one column count as one, so a pick takes the place of the others' selections. */
static void
replace_same_column_filters(struct resolution *res, struct filter_node *picked)
{
	struct filter_resolver *r = res->resolver;

	if (picked->filter->kind != FILTER_SELECT || filter_resolver_excludes(r, picked) ||
	    resolution_change(res, picked)->is_wide)
		return;
	for (size_t i = 0; i < r->graph->count && resolution_holds(res); i++) {
		struct filter_node *same_column = &r->graph->nodes[i];
		struct filter_effect effect;

		if (same_column->column != picked->column || !is_changeable(res, same_column))
			continue;
		effect = filter_resolver_effect(r, same_column);
		if (effect.blocks ||
		    (effect.value != NULL &&
			!scalars_contain_all(r->arena, effect.value, picked->chosen)))
			replace_same_column_filter(res, same_column, picked);
	}
}

/* A filter with a selection, below one that a term has changed. */
struct descendant {
	struct filter_node *node, *cause;
	size_t ancestor_count;
};

static struct descendant
descendant_of(const struct resolution *res, struct arena *scratch, struct filter_node *node)
{
	struct filter_nodes ancestors = filter_graph_ancestors(scratch, res->resolver->graph, node);
	struct descendant descendant = { .node = node, .ancestor_count = ancestors.count };

	for (size_t i = 0; i < ancestors.count; i++) {
		enum selection_role role = resolution_change(res, ancestors.items[i])->role;

		if (role == ROLE_PICKED || role == ROLE_EXCLUDED_A_PICK)
			descendant.cause = ancestors.items[i];
	}
	arena_clear(scratch);
	return descendant;
}

static int
compare_depths(const void *left, const void *right)
{
	const struct descendant *a = left, *b = right;

	if (a->ancestor_count != b->ancestor_count)
		return a->ancestor_count < b->ancestor_count ? -1 : 1;
	return a->node < b->node ? -1 : 1;
}

static void
drop_stale_values(struct resolution *res, struct descendant descendant)
{
	const struct json *values = droppable_values(res, descendant.node), *offered;

	res->failure = filter_resolver_offered(res->resolver, descendant.node, values, &offered);
	if (res->failure == REASON_NONE && json_count(offered) < json_count(values))
		change(res, descendant.node, offered,
		    (struct selection_change){ .role = ROLE_STALE, .cause = descendant.cause });
}

/* From the top down: an ancestor's stale values would make more of a filter's own look stale. */
static void
drop_all_stale_values(struct resolution *res)
{
	struct filter_resolver *r = res->resolver;
	struct arena *scratch = arena_child(r->arena);
	struct descendant *descendants =
	    arena_array(r->arena, r->graph->count, sizeof(*descendants));
	size_t count = 0;

	for (struct filter_node *node = r->graph->nodes; node < r->graph->nodes + r->graph->count;
	     node++) {
		if (droppable_values(res, node) == NULL)
			continue;
		descendants[count] = descendant_of(res, scratch, node);
		count += descendants[count].cause != NULL;
	}
	qsort(descendants, count, sizeof(*descendants), compare_depths);
	for (size_t i = 0; i < count && resolution_holds(res); i++)
		drop_stale_values(res, descendants[i]);
}

static bool
conflict_has_unpicked(const struct resolution *res)
{
	for (size_t i = 0; i < res->conflict.count; i++)
		if (resolution_change(res, res->conflict.items[i])->role != ROLE_PICKED)
			return true;
	return false;
}

/* A parent whose values cannot be had is left out, and the conflict stands. */
static const struct json *
find_offering_parents(struct resolution *res)
{
	struct filter_resolver *r = res->resolver;
	struct json *found = json_new_array(r->arena);
	struct filter_nodes parents = { res->conflict.items + 1, res->conflict.count - 1 };

	set_ignored(parents, true);
	for (size_t i = 0; i < parents.count; i++) {
		struct filter_node *parent = parents.items[i];
		const struct json *values = values_above(res, parent, res->unoffered);
		struct json *entry;

		/* The parent may be on another dataset, under other row rules. */
		if (json_count(values) == 0 ||
		    filter_resolver_offered(r, parent, values, &values) != REASON_NONE ||
		    json_count(values) == 0)
			continue;
		entry = json_push_object(found);
		json_put_str(entry, "filter_id", parent->filter->id);
		json_put(entry, "values", option_show_all(r->arena, parent, values));
	}
	set_ignored(parents, false);
	return found;
}

struct resolution
terms_resolve(struct filter_resolver *r, const struct term *terms, size_t count)
{
	struct resolution res = { .resolver = r, .terms = terms, .term_count = count };
	struct filter_nodes picks = { 0 };
	size_t changes_before[TERMS_MAX] = { 0 };

	res.changes = arena_array(r->arena, r->graph->count, sizeof(*res.changes));
	for (size_t i = 0; i < count; i++)
		if (!filter_nodes_contain(picks, terms[i].matches[0].node))
			*ARENA_PUSH(r->arena, picks.items, picks.count) = terms[i].matches[0].node;
	for (size_t i = 0; i < picks.count && resolution_holds(&res); i++)
		pick(&res, picks.items[i]);
	for (size_t i = 0; i < picks.count && resolution_holds(&res); i++)
		replace_same_column_filters(&res, picks.items[i]);
	for (size_t i = 0; i < picks.count && resolution_holds(&res); i++) {
		changes_before[i] = res.change_count;
		adjust_parents(&res, picks.items[i]);
	}
	for (size_t i = 0; i < picks.count && resolution_holds(&res); i++)
		if (changes_before[i] != res.change_count && picks.items[i]->parent_count > 0)
			conflict_check_pick(&res, picks.items[i]);
	if (resolution_holds(&res))
		drop_all_stale_values(&res);
	if (resolution_holds(&res))
		conflict_check_rows(&res);
	if (picks.count > 1 && conflict_has_unpicked(&res))
		conflict_prefer_picks(&res, picks);
	if (res.unoffered != NULL && res.failure == REASON_NONE)
		res.offered_under = find_offering_parents(&res);
	return res;
}
