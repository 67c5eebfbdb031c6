#include "service/dashboard/discover.h"
#include "filter/discovery/envelope.h"
#include "service/explain.h"
#include "service/size_guard.h"

static struct query_result
run_and_explain(void *arg, const struct plan *plan)
{
	struct call *call = arg;
	struct query_result result = warehouse_run(call->service->warehouses, call->task, plan);

	if (!error_ends_call(result.error.code) &&
	    (result.error.code != ERROR_NONE || !result.remote))
		json_push(call->explanation, explain_query(call->arena, plan, &result));
	return result;
}

/* From the last to the first, which leaves a dashboard's identity the longest. */
static void
drop_ordinary_fields(struct json *result, size_t max_bytes)
{
	size_t count = json_count(result);
	struct str *keys = arena_array(json_arena(result), count, sizeof(*keys));

	JSON_FOREACH (field, result)
		keys[field->index] = field->key;
	for (int markers = 0; markers < 2; markers++)
		for (size_t i = count; i-- > 0 && json_excess(result, max_bytes) > 0;)
			if (str_index(keys[i], envelope_members) < 0 &&
			    str_starts(keys[i], "_") == markers)
				json_remove(result, keys[i].ptr);
}

/* These limits hold even where the general size guard is off. */
static struct reply
fit(struct call *call, struct json *result, struct envelope *envelope)
{
	const struct tool_options *options = call->service->options;
	struct size_limits limits = { (size_t)options->max_bytes, (size_t)options->max_list_items };
	size_t room = limits.max_bytes < ENVELOPE_MAX_BYTES ? limits.max_bytes : ENVELOPE_MAX_BYTES;

	if (!envelope_shed(envelope, json_excess(envelope->json, room)))
		return reply_text_error(call,
		    "Response too large: ask for fewer filter IDs, or narrow select_columns.");
	for (size_t i = 0; envelope_members[i] != NULL; i++)
		json_put(
		    result, envelope_members[i], json_get(envelope->json, envelope_members[i]));
	if (json_excess(result, limits.max_bytes) == 0)
		return reply_ok(result);

	result = json_copy(
	    call->arena, size_guard_shrink(call->arena, result, &limits, envelope_members));
	envelope_shed(envelope, json_excess(result, limits.max_bytes));
	drop_ordinary_fields(result, limits.max_bytes);
	return reply_ok(result);
}

static struct reply
run_discovery(struct call *call, const struct dashboard_view *view,
    struct filter_resolver *resolver, struct discovery_request *request)
{
	struct dashboard_view rest = *view;
	struct envelope envelope;

	if (call->explanation != NULL)
		resolver->run = run_and_explain;
	discovery_run(resolver, request);
	if (resolver->fatal.code != ERROR_NONE)
		return reply_error(call, &resolver->fatal);
	for (size_t i = 0; i < request->question_count; i++)
		reason_count(request->questions[i].reason);
	envelope_init(&envelope, resolver, request, !user_is_restricted(call->user));
	rest.leaves_filters_out = true;
	return fit(call, dashboard_view_fields(&rest), &envelope);
}

struct reply
discover(struct call *call, struct dashboard_request *target, const struct dashboard_view *view,
    const struct json *args)
{
	struct discovery_request request;
	struct reply refusal;
	const char *error = discovery_request_read(&request, &target->graph, args);

	if (error != NULL)
		return reply_typed_error(call, "invalid_request", "%s", error);
	if (!dashboard_request_bind(
		call, target, discovery_request_nodes(&request, call->arena), &refusal))
		return refusal;
	if ((error = discovery_request_check_types(&request, call->arena)) != NULL)
		return reply_typed_error(call, "invalid_request", "%s", error);

	if (!dashboard_view_has(view, "native_filters"))
		return reply_ok(dashboard_view_fields(view));
	return run_discovery(call, view,
	    filter_resolver_new(
		call, &target->graph, target->state, discovery_budget(call->started_ms)),
	    &request);
}
