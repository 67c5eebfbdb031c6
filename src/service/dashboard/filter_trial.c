#include "service/dashboard/filter_trial.h"
#include "base/json_merge.h"
#include "base/scalar_set.h"
#include "base/yield.h"
#include "chart/extra_form_data.h"
#include "filter/scalar.h"
#include "filter/values/page.h"
#include "schema/suggest.h"
#include "service/dashboard/request.h"
#include "service/result_table.h"

#define ECHO_CHARACTERS 100

/* What of a filter decides which values its dropdown, and those below it, offer and select. */
static const struct json *
shape_of(struct arena *arena, const struct json *saved)
{
	struct filter filter;

	filter_read(&filter, saved);
	return JSON_ARRAY_OF(arena, json_int(arena, filter.dataset_id),
	    json_string(arena, filter.column), filter_default(&filter),
	    json_boolean(filter_is_inverse(&filter)),
	    json_boolean(json_is_true(filter_control(&filter, "defaultToFirstItem"))),
	    json_count(json_get(saved, "adhoc_filters")) > 0 ? json_get(saved, "adhoc_filters") :
							       NULL,
	    json_get(saved, "time_range"), json_get(saved, "granularity_sqla"));
}

static bool
is_reshaped(struct arena *arena, const struct filter *filter, const struct json *before)
{
	JSON_FOREACH (id, filter->parent_ids)
		if (!json_lists(json_get(before, "cascadeParentIds"), json_str(id->value)))
			return true;
	return !json_equal(arena, shape_of(arena, filter->saved), shape_of(arena, before));
}

/* With custom hooks Superset judges the user when it runs the query. */
static void
bind_node(struct call *call, struct filter_graph *graph, struct filter_node *node)
{
	int64_t id = node->filter->dataset_id;
	const struct datasets *datasets;

	if (id <= 0 || node->dataset != NULL)
		return;
	datasets = access_load_datasets(call->metadata, &id, 1);
	filter_graph_bind_some(graph, (struct filter_nodes){ &node, 1 }, datasets);
	if (call->user->options->hooks == HOOKS_CUSTOM)
		node->grant = access_dataset(datasets, id);
}

static bool
add_default(struct dashboard_edit *e, struct filter_graph *graph, struct filter_node *node,
    struct filter_nodes above, bool is_own_change)
{
	struct call *call = e->call;
	const struct filter *filter = node->filter;
	struct datasets *datasets = access_load_datasets(call->metadata, &filter->dataset_id, 1);
	const struct grant *grant = access_dataset(datasets, filter->dataset_id);
	struct json *shapes = JSON_ARRAY_OF(call->arena, shape_of(call->arena, filter->saved));

	if (grant == NULL)
		return !is_own_change;
	bind_node(call, graph, node);
	for (size_t i = 0; i < above.count; i++) {
		bind_node(call, graph, above.items[i]);
		json_push(shapes, shape_of(call->arena, above.items[i]->filter->saved));
	}
	*ARENA_PUSH(call->arena, e->trials, e->trial_count) =
	    (struct filter_trial){ filter_label(filter->saved), filter->column, grant, shapes,
		    graph, node, is_own_change };
	return true;
}

const struct filter_node *
filter_trials_add_defaults(
    struct dashboard_edit *e, struct filter_graph *graph, const struct json *saved)
{
	struct arena *scratch = arena_child(e->call->arena);
	bool *reshaped = arena_array(e->call->arena, graph->count + 1, sizeof(*reshaped));

	for (size_t i = 0; i < graph->count; i++) {
		const struct filter *filter = graph->nodes[i].filter;

		reshaped[i] = is_reshaped(scratch, filter, json_item_with(saved, "id", filter->id));
		arena_clear(scratch);
		yield_point();
	}
	for (size_t i = 0; i < graph->count; i++) {
		struct filter_node *node = &graph->nodes[i];
		enum filter_kind kind = node->filter->kind;
		bool is_due = reshaped[i];
		struct filter_nodes above;

		if ((kind != FILTER_SELECT && kind != FILTER_RANGE) ||
		    filter_default(node->filter) == NULL)
			continue;
		above = filter_graph_ancestors(scratch, graph, node);
		for (size_t j = 0; j < above.count; j++)
			is_due |= reshaped[above.items[j] - graph->nodes];
		if (is_due && !add_default(e, graph, node, above, reshaped[i]))
			return node;
		arena_clear(scratch);
		yield_point();
	}
	return NULL;
}

static bool
refuse(struct dashboard_edit *e, const struct filter_trial *trial, const char *why)
{
	return edit_refuse(e, "InvalidRequest",
	    "Filter \"%.*s\" cannot be saved with this %s. %s%s",
	    STR_ARG(str_first_characters(trial->label, ECHO_CHARACTERS)),
	    trial->node != NULL ? "default" : "pre-filter", why,
	    str_ends(str_from(why), ".") ? "" : ".");
}

static bool
try_pre_filters(struct dashboard_edit *e, const struct filter_trial *trial)
{
	struct arena *arena = e->call->arena;
	struct extra_form_data extra = extra_form_new(arena, trial->grant);
	struct json *plain = json_literal(arena, "{\"metrics\":[],\"row_limit\":1}"), *query;
	const char *error;
	struct query_result found;

	json_push_str(json_put_array(plain, "columns"), trial->column);
	if ((error = extra_form_add_form(&extra, trial->conditions)) != NULL ||
	    (error = extra_form_apply(&extra, plain, NULL, &query)) != NULL)
		return refuse(e, trial, error);
	found = result_table_run(e->call, trial->grant, query,
	    (struct query_origin){ .has_callers_condition = extra.has_sql });
	if (error_has_standard_reply(found.error.code)) {
		e->reply = reply_error(e->call, &found.error);
		return false;
	}
	return found.error.code == ERROR_NONE ||
	    refuse(e, trial, error_wording(arena, TRYING_FILTER, &found.error).message);
}

/* The words depend only on what is offered, so a hidden value reads like one that no row has. */
static const char *
not_offered(struct filter_resolver *r, const struct filter_node *node, const struct json *value)
{
	struct json *names = json_new_array(r->arena);
	struct str text = str_first_characters(json_text(r->arena, value), ECHO_CHARACTERS);
	struct query_result result = { 0 };
	struct filter_option option;

	if (filter_resolver_plan(r, node) == REASON_NONE)
		filter_resolver_run(r, r->row_cap, &result);
	for (size_t i = 0; i < result.count; i++)
		if (option_from_cell(r->plan.arena, &result.cells[i], node->column, &option) &&
		    option_text(&option).len > 0)
			json_push_str(
			    names, str_first_characters(option_text(&option), ECHO_CHARACTERS));
	return arena_printf(r->arena, "%s dropdown does not offer %.*s%s",
	    node->parent_count > 0 ? "Under its parents' defaults, its" : "Its", STR_ARG(text),
	    json_count(names) > 0 ?
		suggest_names(r->arena, json_plain_text(r->arena, value), names) :
		"");
}

static const char *
check_values(struct filter_resolver *r, const struct filter_node *node, enum reason *reason)
{
	const struct json *values = filter_default(node->filter), *offered;
	const struct scalar_set *found;
	enum generic_type type;

	if ((*reason = filter_node_unreadable(node)) != REASON_NONE)
		return NULL;
	if (json_is_scalar(values))
		values = JSON_ARRAY_OF(r->arena, values);
	type = column_generic_type(node->column);
	JSON_FOREACH (value, values)
		if (!json_is_scalar(value->value) ||
		    (scalar_type_is_listable(type) && !scalar_suits(value->value, type)))
			return not_offered(r, node, value->value);
	if ((*reason = filter_resolver_offered(r, node, values, &offered)) != REASON_NONE)
		return NULL;
	found = scalar_set_of(r->arena, offered);
	JSON_FOREACH (value, values)
		if (!scalar_set_has(found, value->value))
			return not_offered(r, node, value->value);
	return NULL;
}

static bool
is_less(struct arena *arena, const struct json *a, const struct json *b)
{
	return json_is(a, JSON_NUMBER) && json_is(b, JSON_NUMBER) &&
	    json_number_cmp(arena, a, b) < 0;
}

/* Data grows, so a range may reach past the slider's ends, as long as it meets the slider. */
static const char *
check_range(struct filter_resolver *r, const struct filter_node *node, enum reason *reason)
{
	const struct json *range = filter_default(node->filter), *bounds[2];

	if ((*reason = page_read_bounds(r, node, bounds)) != REASON_NONE)
		return NULL;
	if (json_is_nothing(bounds[0]) || json_is_nothing(bounds[1]))
		return "Its slider has no values";
	if (is_less(r->arena, json_at(range, 1), bounds[0]) ||
	    is_less(r->arena, bounds[1], json_at(range, 0)))
		return arena_printf(r->arena, "Its slider runs only from %s to %s",
		    json_text(r->arena, bounds[0]).ptr, json_text(r->arena, bounds[1]).ptr);
	return NULL;
}

static bool
try_default(struct dashboard_edit *e, const struct filter_trial *trial)
{
	struct call *call = e->call;
	struct filter_resolver *r = filter_resolver_new(call, trial->graph,
	    state_read(trial->graph, NULL, false), FILTER_BULK_BUDGET(task_deadline(call->task)));
	enum reason reason;
	const char *why = (trial->node->filter->kind == FILTER_RANGE ? check_range : check_values)(
	    r, trial->node, &reason);

	if (r->fatal.code != ERROR_NONE) {
		e->reply = reply_error(call, &r->fatal);
		return false;
	}
	if (why != NULL)
		return refuse(e, trial, why);
	if (reason == REASON_NONE || !trial->is_own_change)
		return true;
	if (r->last_error != ERROR_NONE)
		return refuse(e, trial,
		    error_wording(
			call->arena, TRYING_FILTER, &(struct error){ .code = r->last_error })
			.message);
	return refuse(e, trial,
	    arena_printf(call->arena, "Its values could not be read (%s)", reason_name(reason)));
}

bool
filter_trial_run(struct dashboard_edit *e, const struct filter_trial *trial)
{
	return trial->node != NULL ? try_default(e, trial) : try_pre_filters(e, trial);
}

bool
filter_trial_is_among(struct arena *arena, const struct filter_trial *trial,
    const struct filter_trial *others, size_t count)
{
	for (size_t i = 0; i < count; i++)
		if (str_eq(trial->column, others[i].column) &&
		    grant_dataset(trial->grant)->id == grant_dataset(others[i].grant)->id &&
		    json_equal(arena, trial->conditions, others[i].conditions))
			return true;
	return false;
}
