#include <sys/param.h>

#include "chart/extra_form_data.h"
#include "filter/parents.h"
#include "service/chart/selection.h"
#include "service/dashboard/request.h"
#include "service/result_reply.h"
#include "superset/access/remote_access.h"

#define CROSS_FILTERS_MAX 100
#define CROSS_FILTERS_FORM \
	"cross-filters must be at most 100 filters that compare named columns with values"

static bool
refuse(struct call *call, struct reply *failure, const char *why)
{
	return reply_stop(call, failure,
	    reply_chart_error(call, "FilterStateError",
		arena_printf(call->arena, "The dashboard's filters cannot be applied: %s.", why)));
}

static bool
refuse_filter(
    struct call *call, struct reply *failure, const struct filter_node *node, const char *why)
{
	return refuse(
	    call, failure, arena_printf(call->arena, "%.*s (%s)", STR_ARG(node->filter->id), why));
}

static bool
sets_something(const struct json *part)
{
	return json_count(part) > 0 || json_str(part).len > 0;
}

static bool
adds_conditions(const struct json *mask)
{
	JSON_FOREACH (part, json_get(mask, "extraFormData"))
		if (sets_something(part->value))
			return true;
	return false;
}

static bool
holds_value(const struct json *tree)
{
	JSON_FOREACH (member, tree)
		if (!str_is(member->key, "id") && holds_value(member->value))
			return true;
	return json_is_scalar(tree) && !json_is_nothing(tree);
}

/* Whether it selects something, but not by `filterState.value', which alone is read. */
static bool
misplaces_value(const struct json *mask)
{
	const struct json *state = json_get(mask, "filterState");

	if (json_get(state, "value") != NULL)
		return false;
	JSON_FOREACH (member, state)
		if (!json_is_scalar(member->value) && holds_value(member->value))
			return true;
	return state == NULL && holds_value(mask);
}

/* A link may hold leftovers that the page ignores.  What a caller typed was meant to count. */
static const char *
find_unread(const struct dashboard_selection *s, const struct json *typed)
{
	struct arena *arena = s->graph.arena;

	JSON_FOREACH (part, typed)
		if (str_index(part->key, state_members) < 0 && holds_value(part->value))
			return "filter_state takes only dataMask, activeTabs, anchor, urlParams and chartStates";
	JSON_FOREACH (mask, s->state.masks) {
		struct str id =
		    str_is_utf8(mask->key) ? str_first_characters(mask->key, 200) : STR("?");

		if (filter_graph_find(&s->graph, mask->key) != NULL ||
		    dashboard_has_customization(s->graph.dashboard, mask->key)) {
			if (misplaces_value(mask->value))
				return arena_printf(arena,
				    "the mask of %.*s must hold its selection as filterState.value",
				    STR_ARG(id));
		} else if (holds_value(mask->value) && !str_to_int(mask->key, &(int64_t){ 0 })) {
			return arena_printf(arena,
			    "\"%.*s\" is not the ID of one of its filters, which get_dashboard_info lists",
			    STR_ARG(id));
		}
	}
	return NULL;
}

static const char *
read_state(struct dashboard_selection *s, struct selection_source source)
{
	s->state = source.permalink != NULL ?
	    state_read(&s->graph, source.permalink->state, false) :
	    state_read_typed(&s->graph, source.typed, false);
	if (s->state.range_error != NULL)
		return s->state.range_error;
	if (s->state.failure != REASON_NONE)
		return source.permalink != NULL ?
		    "the permalink's state cannot be read" :
		    "filter_state must be like {\"dataMask\": {ID: {\"filterState\": {\"value\": [...]}}}}";
	return source.permalink == NULL ? find_unread(s, source.typed) : NULL;
}

/* A cross-filter has no saved definition, so its conditions are taken, but never as SQL. */
static bool
add_cross_conditions(struct predicates *into, const struct json *form)
{
	struct predicate filter;

	JSON_FOREACH (part, form)
		if (sets_something(part->value) &&
		    (!str_is(part->key, "filters") || !json_is(part->value, JSON_ARRAY)))
			return false;
	JSON_FOREACH (item, json_get(form, "filters")) {
		if (into->count >= CROSS_FILTERS_MAX ||
		    extra_form_read_filter(into->arena, predicate_import(item->value), &filter) !=
			NULL ||
		    filter.op == OP_TIME_RANGE)
			return false;
		predicates_add(into, filter);
	}
	return true;
}

/* A chart without a scope of its own has the dashboard's. */
static enum reach
cross_reach(const struct json *settings, const struct placement *placement, struct str emitter)
{
	const struct json *own = json_find(json_get(settings, "chart_configuration"), emitter);
	const struct json *scope = json_get(json_get(own, "crossFilters"), "scope");

	if (!json_is(scope, JSON_OBJECT))
		scope = json_get(json_get(settings, "global_chart_configuration"), "scope");
	return placement_reach(placement, scope);
}

/* Returns NULL, or why the mask of the chart `emitter' cannot be applied. */
static const char *
take_cross_filter(struct chart_selection *s, const struct placement *placement, int64_t emitter,
    const struct json_member *mask)
{
	const struct json *settings = dashboard_settings(s->graph.dashboard);
	enum reach reach = cross_reach(settings, placement, mask->key);

	/* A link may be older than the setting. */
	if (json_get(settings, "cross_filters_enabled") != NULL &&
	    !json_is_true(json_get(settings, "cross_filters_enabled")))
		return s->shared->is_typed ? "cross-filtering is off for this dashboard" : NULL;
	if (!placements_find(s->shared->placements, emitter).is_placed)
		return "a cross-filter comes from a chart that is not in the layout";
	if (reach == REACH_UNKNOWN)
		return "a cross-filter's scope may or may not hold the chart";
	if (!add_cross_conditions(reach == REACH_HOLDS ? &s->crossing : &s->elsewhere.filters,
		json_get(mask->value, "extraFormData")))
		return CROSS_FILTERS_FORM;
	return NULL;
}

static bool
is_cross_filter(const struct filter_graph *graph, const struct json_member *mask, int64_t *emitter)
{
	return str_to_int(mask->key, emitter) && adds_conditions(mask->value) &&
	    filter_graph_find(graph, mask->key) == NULL;
}

bool
dashboard_selection_keep_crossing(struct call *call, const struct dashboard_selection *s,
    struct json *masks, struct reply *failure)
{
	JSON_FOREACH (mask, s->state.masks) {
		if (!is_cross_filter(&s->graph, mask, &(int64_t){ 0 }))
			continue;
		if (!add_cross_conditions(&(struct predicates){ .arena = call->arena },
			json_get(mask->value, "extraFormData")))
			return refuse(call, failure, CROSS_FILTERS_FORM);
		json_set(masks, mask->key, mask->value);
	}
	return true;
}

/* A chart's own selection filters only the others. */
static const char *
take_cross_filters(struct chart_selection *s, const struct placement *placement)
{
	const char *error = NULL;
	size_t count = 0;
	int64_t emitter;

	JSON_FOREACH (mask, s->state.masks)
		if (error == NULL && is_cross_filter(&s->graph, mask, &emitter) &&
		    emitter != placement->chart_id)
			error = ++count > CROSS_FILTERS_MAX ?
			    "the state has more than 100 cross-filters" :
			    take_cross_filter(s, placement, emitter, mask);
	return error;
}

static const char *
take_customizations(struct call *call, struct chart_selection *s, const struct saved_chart *chart,
    const struct placement *placement)
{
	struct customizations *c = &s->customizations;

	*c = (struct customizations){ .arena = call->arena,
		.chart = chart,
		.is_supported = call->user->release->has_customizations };
	JSON_FOREACH (saved, dashboard_customizations(s->graph.dashboard)) {
		struct str id = json_get_str(saved->value, "id");
		const char *error = id.len == 0 ?
		    NULL :
		    customizations_add(c, placement, saved->value, json_find(s->state.masks, id));

		if (error != NULL)
			return arena_printf(call->arena, "%.*s (%s)", STR_ARG(id), error);
	}

	/* Anyone can write a state, and so could read any column that the dashboard does not show.
	 */
	return c->has_own_groups && user_is_restricted(call->user) ?
	    "this user may group a chart only by a chart customization's default" :
	    NULL;
}

static bool
load_datasets(struct call *call, struct dashboard_selection *s)
{
	struct filter_nodes all = filter_graph_all(&s->graph);
	int64_t *ids;
	size_t count = filter_nodes_datasets(call->arena, all, &ids);

	s->datasets = call_load_datasets(
	    call, ids, MIN(count, DATASETS_MAX), parents_name_parts(call->arena, &s->state, all));
	return s->datasets != NULL;
}

bool
dashboard_selection_load(struct call *call, struct dashboard_selection *s,
    const struct dashboard *dashboard, const struct placements *placements,
    struct selection_source source, struct reply *failure)
{
	const char *error;

	*s = (struct dashboard_selection){ .is_typed = source.permalink == NULL,
		.placements = placements };
	if (dashboard->settings_error != NULL)
		return refuse(call, failure, dashboard->settings_error);
	if (!filter_graph_init(&s->graph, call->arena, dashboard))
		return refuse(call, failure, FILTER_GRAPH_BAD_IDS);
	if ((error = read_state(s, source)) != NULL)
		return refuse(call, failure, error);
	if (call->metadata->error.code != ERROR_NONE || !load_datasets(call, s))
		return reply_stop_on_metadata(call, failure);
	filter_graph_bind(&s->graph, s->datasets);
	s->resolver =
	    filter_resolver_new(call, &s->graph, s->state, FILTER_BULK_BUDGET(CLOCK_NEVER));
	return true;
}

bool
chart_selection_init(struct call *call, struct chart_selection *s,
    struct dashboard_selection *shared, const struct saved_chart *chart, struct reply *failure)
{
	struct placement placement = placements_find(shared->placements, chart->id);
	const char *error;

	*s = (struct chart_selection){ shared, shared->graph, shared->state,
		.conditions.filters.arena = call->arena, .crossing.arena = call->arena,
		.elsewhere.filters.arena = call->arena };
	if ((error = take_cross_filters(s, &placement)) != NULL ||
	    (error = take_customizations(call, s, chart, &placement)) != NULL)
		return refuse(call, failure, error);
	for (struct filter_node *node = s->graph.nodes; node < s->graph.nodes + s->graph.count;
	     node++) {
		enum reach reach =
		    placement_reach(&placement, json_get(node->filter->saved, "scope"));

		if (reach == REACH_UNKNOWN)
			return refuse_filter(
			    call, failure, node, "its scope may or may not hold the chart");
		if (reach == REACH_HOLDS)
			*ARENA_PUSH(call->arena, s->reaching.items, s->reaching.count) = node;
		else
			*ARENA_PUSH(call->arena, s->missing.items, s->missing.count) = node;
	}
	return true;
}

/* Superset is asked about the filters' datasets only if a first option must be looked up. */
static bool
ask_access(struct call *call, struct dashboard_selection *s, struct reply *failure)
{
	if (s->has_asked_access)
		return true;
	if (!remote_access_on_datasets(call->metadata, s->graph.dashboard, s->datasets))
		return reply_stop_on_metadata(call, failure);
	s->has_asked_access = true;
	filter_graph_bind(&s->graph, s->datasets);
	return true;
}

static bool
report_query_failure(
    struct call *call, const struct filter_resolver *resolver, struct reply *failure)
{
	*failure = resolver->fatal.code != ERROR_NONE ?
	    result_table_failure(call, &resolver->fatal, reply_chart_error) :
	    reply_chart_error(call, "DatabaseError", error_text(resolver->last_error));
	return false;
}

static void
note_elsewhere(struct chart_selection *s)
{
	for (size_t i = 0; i < s->missing.count; i++) {
		struct conditions one = { .filters.arena = s->elsewhere.filters.arena };
		struct filter_node *last;

		parents_select(
		    &s->state, (struct filter_nodes){ &s->missing.items[i], 1 }, &one, &last);
		PREDICATES_FOREACH (filter, one.filters)
			predicates_add(&s->elsewhere.filters, *filter);
		if (one.time_range.len > 0)
			s->elsewhere.time_range = one.time_range;
	}
}

/* False if a filter has made another choice. */
static bool
join_choice(struct str *setting, struct str customized)
{
	if (setting->len == 0)
		*setting = customized;
	return customized.len == 0 || str_eq(*setting, customized);
}

static bool
add_customized_times(struct call *call, struct chart_selection *s, struct reply *failure)
{
	return (join_choice(&s->conditions.time_grain, s->customizations.time_grain) &&
		   join_choice(&s->conditions.time_column, s->customizations.time_column)) ||
	    refuse(call, failure,
		"a filter and a chart customization choose different time grains or columns");
}

bool
chart_selection_resolve(struct call *call, struct chart_selection *s, struct reply *failure)
{
	struct filter_resolver *resolver = s->shared->resolver;
	struct filter_node *last;
	enum reason reason;

	note_elsewhere(s);
	if (call->user->options->hooks == HOOKS_CUSTOM &&
	    parents_select(&s->state, s->reaching, &s->conditions, &last) == REASON_NONE &&
	    last != NULL && !ask_access(call, s->shared, failure))
		return false;
	reason = filter_resolver_conditions(resolver, s->reaching, &s->conditions, &last);
	PREDICATES_FOREACH (filter, s->crossing)
		predicates_add(&s->conditions.filters, *filter);
	if (reason != REASON_NONE && last->override == OVERRIDE_FAILED &&
	    (resolver->fatal.code != ERROR_NONE || resolver->last_error != ERROR_NONE))
		return report_query_failure(call, resolver, failure);
	if (reason == REASON_NONE)
		return add_customized_times(call, s, failure);
	if (reason != REASON_PARENT_UNRESOLVED)
		return refuse_filter(call, failure, last, reason_name(reason));
	return refuse_filter(call, failure, last,
	    last->override == OVERRIDE_FAILED ?
		"its first option cannot be looked up" :
		"it needs a selection, or has one that cannot be resolved");
}

bool
chart_selection_check_groups(struct call *call, const struct chart_selection *s,
    const struct dataset *dataset, struct reply *failure)
{
	if (!customizations_regroup(&s->customizations))
		return true;
	JSON_FOREACH (name, s->customizations.groups)
		if (dataset_column(dataset, json_str(name->value)) == NULL)
			return refuse(call, failure,
			    "a chart customization groups by a column that the dataset lacks");
	return true;
}
