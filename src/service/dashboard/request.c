#include "service/dashboard/request.h"
#include "filter/parents.h"
#include "superset/access/remote_access.h"

/* How much of an identifier an error repeats. */
#define ECHO_CHARACTERS 200

/* Hidden and missing dashboards get the same words. */
static struct reply
not_found(struct call *call, const struct location *at, struct str identifier)
{
	if (at->by_permalink)
		return reply_typed_error(call, "permalink_not_found", PERMALINK_NOT_FOUND);
	return reply_typed_error(call, "not_found", "Dashboard '%.*s' was not found.%s",
	    STR_ARG(str_first_characters(identifier, ECHO_CHARACTERS)),
	    reply_advise_on_name(call->arena, "", identifier, REPLY_SEND_DASHBOARD));
}

/* A state that is named but not found becomes null, which is invalid, and never the defaults. */
static const struct json *
snapshot_of(const struct location *at, const struct json *request)
{
	const struct json *key = json_get(request, "permalink_key");
	const struct json *state = json_get(request, "filter_state");

	if ((key != NULL && args_text(request, "permalink_key").len == 0) ||
	    json_is(state, JSON_NULL))
		return json_null();
	if (!at->wants_permalink)
		return state;
	return at->permalink != NULL ? at->permalink->state : json_null();
}

struct reply
dashboard_request_unreadable(struct call *call, const struct dashboard *dashboard)
{
	return reply_typed_error(
	    call, "InternalError", "Failed to get dashboard info: %s", dashboard->settings_error);
}

bool
dashboard_request_find(struct call *call, const struct json *request, bool for_values,
    struct dashboard_request *target, struct reply *refusal)
{
	struct str identifier = args_text(request, "identifier");
	const struct dashboard *dashboard;

	*target = (struct dashboard_request){ .at = locate_dashboard(call->metadata, identifier,
						  args_text(request, "permalink_key")) };
	target->snapshot = snapshot_of(&target->at, request);
	dashboard = target->at.dashboard;
	if (dashboard != NULL)
		call_note(call, "dashboard", dashboard->id);
	if (call->metadata->error.code != ERROR_NONE)
		*refusal = reply_metadata_failure(call);
	else if (for_values && call->scope.dashboard_id != 0 &&
	    (dashboard == NULL || dashboard->id != call->scope.dashboard_id))
		*refusal = reply_out_of_scope(
		    call, "filter values can be listed only for the dashboard on screen");
	else if (dashboard == NULL)
		*refusal = not_found(call, &target->at, identifier);
	else if (!for_values && target->at.wants_permalink && target->at.permalink == NULL)
		*refusal = reply_typed_error(call, "permalink_not_found",
		    "The permalink is unknown, has expired or is another dashboard's.");
	else if (locate_has_two_states(
		     call->arena, target->at.permalink, json_get(request, "filter_state")))
		*refusal = reply_typed_error(call, "invalid_request", LOCATE_TWO_STATES);
	else if (for_values && dashboard->settings_error != NULL)
		*refusal = dashboard_request_unreadable(call, dashboard);
	else if (for_values && !filter_graph_init(&target->graph, call->arena, dashboard))
		*refusal = reply_typed_error(call, "invalid_request", "%s", FILTER_GRAPH_BAD_IDS);
	else
		return true;
	return false;
}

bool
dashboard_request_bind(struct call *call, struct dashboard_request *target,
    struct filter_nodes needed, struct reply *refusal)
{
	struct datasets *datasets;
	int64_t *ids;
	size_t count = filter_nodes_datasets(call->arena, needed, &ids);

	target->state = (target->at.wants_permalink ? state_read : state_read_typed)(
	    &target->graph, target->snapshot, call->scope.dashboard_id != 0);
	datasets = call_load_datasets(
	    call, ids, count, parents_name_parts(call->arena, &target->state, needed));
	if (datasets == NULL ||
	    (call->user->options->hooks == HOOKS_CUSTOM &&
		!remote_access_on_datasets(call->metadata, target->at.dashboard, datasets))) {
		*refusal = reply_metadata_failure(call);
		return false;
	}
	filter_graph_bind_some(&target->graph, needed, datasets);
	return true;
}

static struct query_result
run_plan(void *arg, const struct plan *plan)
{
	struct call *call = arg;

	return warehouse_run(call->service->warehouses, call->task, plan);
}

struct filter_resolver *
filter_resolver_new(struct call *call, const struct filter_graph *graph,
    struct dashboard_state state, struct filter_budget budget)
{
	struct filter_resolver *resolver = ARENA_NEW(call->arena, struct filter_resolver);

	*resolver = (struct filter_resolver){ .arena = call->arena,
		.task = call->task,
		.graph = graph,
		.state = state,
		.row_cap = filter_row_cap(call->user->options),
		.budget = budget,
		.run = run_plan,
		.arg = call };
	filter_resolver_init(resolver);
	return resolver;
}
