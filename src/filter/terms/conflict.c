#include "filter/terms/conflict.h"
#include "timerange/time_range.h"

/* A query that is run again with fewer and fewer selections. */
struct conflict_test {
	struct resolution *resolution;
	struct filter_node *subject;
	struct filter_nodes selections; /* those least likely to conflict come first */
	bool (*passes)(const struct conflict_test *);
};

void
conflict_add(struct resolution *res, struct filter_node *node)
{
	*ARENA_PUSH(res->resolver->arena, res->conflict.items, res->conflict.count) = node;
}

static bool
succeeded(struct resolution *res, enum reason reason)
{
	if (res->failure == REASON_NONE)
		res->failure = reason;
	return res->failure == REASON_NONE;
}

/* No parent stands in the way of a range or a time grain, or of leaving a value out. */
static bool
read_offered(struct resolution *res, struct filter_node *pick, const struct json **offered)
{
	*offered = resolution_change(res, pick)->picked;
	return pick->filter->kind == FILTER_TIME || pick->filter->kind == FILTER_TIME_GRAIN ||
	    resolution_change(res, pick)->is_wide ||
	    filter_resolver_excludes(res->resolver, pick) ||
	    succeeded(res, filter_resolver_offered(res->resolver, pick, *offered, offered));
}

static bool
is_whole(const struct resolution *res, const struct filter_node *pick, const struct json *offered)
{
	return json_count(offered) == json_count(resolution_change(res, pick)->picked);
}

bool
conflict_is_offered(struct resolution *res, struct filter_node *pick)
{
	const struct json *offered;

	return read_offered(res, pick, &offered) && is_whole(res, pick, offered);
}

static bool
is_offered(const struct conflict_test *t)
{
	return conflict_is_offered(t->resolution, t->subject);
}

/* A chart takes a time range on its own time column, which is usually the dataset's main one. */
static bool
plan_rows(const struct conflict_test *t)
{
	struct filter_resolver *r = t->resolution->resolver;
	struct plan *plan = &r->plan;
	struct conditions conditions = { .filters.arena = plan->arena };
	struct filter_node *last;

	arena_clear(plan->arena);
	if (!succeeded(
		t->resolution, filter_resolver_conditions(r, t->selections, &conditions, &last)))
		return false;
	*plan = (struct plan){
		.arena = plan->arena, .grant = t->subject->grant, .conditions = conditions
	};
	plan->values.dashboard_id = r->graph->dashboard->id;
	plan->values.filter = t->subject->filter;
	plan->values.column = t->subject->filter->column;
	plan->values.wants_any_row = true;
	if (plan->conditions.time_range.len > 0 && plan->conditions.time_column.len == 0 &&
	    t->subject->dataset->main_time_column.len > 0)
		plan->conditions.time_column = t->subject->dataset->main_time_column;
	return true;
}

static bool
finds_row(struct resolution *res)
{
	struct query_result result;

	return succeeded(res, filter_resolver_run(res->resolver, 1, &result)) && result.count > 0;
}

static bool
has_row(const struct conflict_test *t)
{
	return plan_rows(t) && finds_row(t->resolution);
}

/* Turn the plan of the rows into one for their latest time in any period, and run it. */
static bool
find_latest_time(const struct conflict_test *t, int64_t *time)
{
	struct filter_resolver *r = t->resolution->resolver;
	struct plan *plan = &r->plan;
	const struct column *column =
	    dataset_column(t->subject->dataset, plan->conditions.time_column);
	struct query_result result;
	struct filter_option option;

	if (column == NULL)
		return false;
	plan->values.column = column->name;
	plan->values.wants_any_row = false;
	plan->values.descending = true;
	plan->conditions.time_range = plan->conditions.time_grain = STR_NONE;

	/* NULL may come first. */
	if (filter_resolver_run(r, 2, &result) != REASON_NONE)
		return false;
	for (size_t i = 0; i < result.count; i++)
		if (option_from_cell(plan->arena, &result.cells[i], column, &option) &&
		    option.stored != option.shown && json_is(option.stored, JSON_NUMBER) &&
		    time_ms_is_valid(json_to_double(option.stored))) {
			*time = (int64_t)json_to_double(option.stored) * 1000;
			return true;
		}
	return false;
}

/* STR_NONE unless the other selections are seen to have rows in it.  A failure is not reported. */
static struct str
find_latest_period(struct conflict_test t)
{
	struct resolution trial = *t.resolution;
	struct filter_resolver *r = trial.resolver;
	struct time_context context = time_context_of(grant_user(t.subject->grant));
	struct str range;
	int64_t time;

	t.resolution = &trial;
	if (!plan_rows(&t) || !find_latest_time(&t, &time) || !plan_rows(&t))
		return STR_NONE;
	range = time_range_like(r->arena, r->plan.conditions.time_range, &context, time);
	r->plan.conditions.time_range = range;
	return range.len > 0 && finds_row(&trial) ? range : STR_NONE;
}

void
conflict_reduce(bool *const *marks, size_t count, bool (*still_holds)(void *), void *arg)
{
	for (size_t i = 0; i < count; i++) {
		*marks[i] = true;
		*marks[i] = still_holds(arg);
	}
}

static bool
still_fails(void *test)
{
	const struct conflict_test *t = test;
	const struct resolution *res = t->resolution;

	return res->failure == REASON_NONE && !t->passes(t) && res->failure == REASON_NONE;
}

/* If the queries run out, the conflict stands, but is not minimal. */
static void
add_minimal_conflict(struct conflict_test *t)
{
	struct resolution *res = t->resolution;
	bool **marks = arena_array(res->resolver->arena, t->selections.count, sizeof(bool *));

	for (size_t i = 0; i < t->selections.count; i++)
		marks[i] = &t->selections.items[i]->ignored;
	conflict_reduce(marks, t->selections.count, still_fails, t);
	for (size_t i = 0; i < t->selections.count; i++) {
		if (!*marks[i])
			conflict_add(res, t->selections.items[i]);
		*marks[i] = false;
	}
	res->failure = REASON_NONE;
}

/* Whether the filter applies to charts, even if its selection cannot be resolved. */
static bool
reaches_charts(const struct resolution *res, const struct filter_node *node)
{
	struct selection selection = state_selection(&res->resolver->state, node->filter);

	if (resolution_change(res, node)->role == ROLE_PICKED)
		return true;
	if (node->filter->kind == FILTER_SELECT && node->column == NULL)
		return false;
	return json_count(selection.form_data) > 0 ||
	    (node->filter->kind == FILTER_SELECT &&
		json_count(json_get(selection.filter_state, "value")) > 0);
}

/* A filter that this user may not read is not used to test the rows of one that they may. */
static bool
narrows(struct resolution *res, struct filter_node *node)
{
	struct filter_effect effect;

	if (node->filter->kind == FILTER_SELECT && node->grant == NULL)
		return false;
	effect = filter_resolver_effect(res->resolver, node);
	if (effect.failure != REASON_PARENT_UNRESOLVED || reaches_charts(res, node))
		succeeded(res, effect.failure);
	return effect.value != NULL || effect.blocks;
}

static struct filter_nodes
selections_among(struct resolution *res, struct filter_nodes nodes)
{
	struct filter_nodes found = { 0 };

	for (int picked = 0; picked < 2; picked++)
		for (size_t i = 0; i < nodes.count; i++)
			if ((resolution_change(res, nodes.items[i])->role == ROLE_PICKED) ==
				picked &&
			    narrows(res, nodes.items[i]))
				*ARENA_PUSH(res->resolver->arena, found.items, found.count) =
				    nodes.items[i];
	return found;
}

void
conflict_check_pick(struct resolution *res, struct filter_node *pick)
{
	struct filter_resolver *r = res->resolver;
	const struct json *offered;

	if (!read_offered(res, pick, &offered) || is_whole(res, pick, offered))
		return;
	for (size_t i = 0; i < res->term_count; i++)
		res->is_offered_term[i] = res->terms[i].matches[0].node == pick &&
		    json_contains(r->arena, offered, res->terms[i].matches[0].option.stored);
	conflict_add(res, pick);
	res->unoffered = pick;
	res->problem = "The filter does not offer this value under the other selections listed.";
	add_minimal_conflict(&(struct conflict_test){ res, pick,
	    selections_among(res, filter_graph_ancestors(r->arena, r->graph, pick)), is_offered });
}

static bool
has_main_time(const struct filter_node *node)
{
	return node->dataset->main_time_column.len > 0;
}

/* A readable filter on each picked dataset; and for a picked time range, one that has a time. */
static struct filter_nodes
subjects_of(const struct resolution *res, struct filter_nodes all)
{
	struct filter_nodes found = { 0 };
	struct filter_node *timed = NULL;
	bool picks_time = false, covers_time = false;

	for (size_t i = 0; i < all.count; i++) {
		struct filter_node *node = all.items[i];
		bool is_new = resolution_change(res, node)->role == ROLE_PICKED;

		picks_time |= is_new && node->filter->kind == FILTER_TIME;
		if (filter_node_unreadable(node) != REASON_NONE)
			continue;
		if (timed == NULL || (!has_main_time(timed) && has_main_time(node)))
			timed = node;
		covers_time |= is_new && has_main_time(node);
		for (size_t j = 0; j < found.count; j++)
			is_new &= found.items[j]->dataset != node->dataset;
		if (is_new)
			*ARENA_PUSH(res->resolver->arena, found.items, found.count) = node;
	}
	if (picks_time && !covers_time && timed != NULL &&
	    (found.count == 0 || has_main_time(timed)))
		*ARENA_PUSH(res->resolver->arena, found.items, found.count) = timed;
	return found;
}

/*
 * Whether the selections that were kept leave no row by themselves, so that the terms
 * are not the cause.  Those selections are then noted, and left out of the test.
 */
static bool
is_prior_conflict(struct conflict_test *t)
{
	struct resolution *res = t->resolution, before = *res;
	struct conflict_test kept = { &before, t->subject, { 0 }, has_row };
	struct filter_nodes rest = { 0 };

	for (size_t i = 0; i < t->selections.count; i++) {
		struct filter_node *node = t->selections.items[i];
		struct filter_nodes *side =
		    resolution_change(res, node)->role == ROLE_KEPT ? &kept.selections : &rest;

		*ARENA_PUSH(res->resolver->arena, side->items, side->count) = node;
	}
	if (kept.selections.count == 0 || has_row(&kept) || before.failure != REASON_NONE)
		return false;
	t->selections = rest;
	if (!has_row(t))
		return false;
	add_minimal_conflict(&kept);
	res->prior_conflict = before.conflict;
	return true;
}

static void
explain_no_rows(const struct conflict_test *t)
{
	struct resolution *res = t->resolution;
	bool is_alone = res->conflict.count == 1, has_period = false;

	for (size_t i = 0; i < res->conflict.count; i++)
		has_period |= res->conflict.items[i]->filter->kind == FILTER_TIME;
	if (res->conflict.count == 0) {
		res->problem = "There are no rows, even with nothing selected.";
		for (size_t i = 0; i < res->term_count; i++)
			conflict_add(res, res->terms[i].matches[0].node);
	} else if (has_period) {
		res->problem = is_alone ?
		    "There are no rows in that period." :
		    "There are no rows in that period under the other selections listed.";
		res->latest_period = find_latest_period(*t);
	} else {
		res->problem = is_alone ? "No row matches this selection." :
					  "No row matches these selections together.";
	}
}

static void
check_rows(struct resolution *res, struct filter_nodes nodes)
{
	struct filter_nodes subjects = subjects_of(res, filter_graph_all(res->resolver->graph));
	struct conflict_test test = { res, NULL, selections_among(res, nodes), has_row };

	for (size_t i = 0; i < subjects.count && resolution_holds(res); i++) {
		test.subject = subjects.items[i];
		if (has_row(&test) || res->failure != REASON_NONE || is_prior_conflict(&test) ||
		    res->failure != REASON_NONE)
			continue;
		add_minimal_conflict(&test);
		explain_no_rows(&test);
	}
}

void
conflict_check_rows(struct resolution *res)
{
	check_rows(res, filter_graph_all(res->resolver->graph));
}

void
conflict_prefer_picks(struct resolution *res, struct filter_nodes picks)
{
	struct resolution alone = { .resolver = res->resolver,
		.terms = res->terms,
		.term_count = res->term_count,
		.changes = res->changes };

	check_rows(&alone, picks);
	if (alone.conflict.count > 1)
		*res = alone;
}
