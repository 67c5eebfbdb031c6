#include "filter/discovery/discovery.h"
#include "filter/discovery/choices.h"
#include "filter/scalar.h"

struct filter_budget
discovery_budget(int64_t started_ms)
{
	return (struct filter_budget){ .queries = 20, .until = started_ms + 10000 };
}

static enum reason
plan_list(struct filter_resolver *r, const struct filter_node *node)
{
	enum reason reason = filter_node_unlistable(node);

	return reason == REASON_NONE ? filter_resolver_plan(r, node) : reason;
}

/* A spent budget is reported before any other reason, also when the look-ups have spent it. */
static enum reason
plan_query(struct filter_resolver *r, const struct filter_node *node)
{
	enum reason reason, spent;

	if (r->state.failure != REASON_NONE)
		return r->state.failure;
	if ((spent = filter_resolver_spent(r, clock_ms())) != REASON_NONE)
		return spent;
	reason = plan_list(r, node);
	spent = filter_resolver_spent(r, clock_ms());
	return spent != REASON_NONE ? spent : reason;
}

/* One row more than is wanted tells a full list from a cut one. */
static enum reason
run_query(struct filter_resolver *r, size_t wanted, struct query_result *result)
{
	return filter_resolver_run(r, wanted < r->row_cap ? wanted + 1 : r->row_cap, result);
}

static enum reason
probe_values(struct plan *plan, const struct json *values)
{
	plan->values.in_values = values;
	JSON_FOREACH (value, values)
		if (!scalar_is_safe(plan->arena, value->value))
			return REASON_INVALID_SCALAR;
	return REASON_NONE;
}

static enum reason
probe_question(struct plan *plan, const struct question *q)
{
	struct json *exact = json_new_array(plan->arena);

	/* Engines disagree on the case of letters beyond ASCII, so a miss would prove nothing. */
	plan->values.search = json_str(q->search);
	if (plan->values.search.len > 0 &&
	    (column_generic_type(q->node->column) != GENERIC_STRING ||
		!str_is_ascii(plan->values.search)))
		return REASON_UNSUPPORTED_SEARCH;
	if (q->exact == NULL)
		return REASON_NONE;
	json_push(exact, q->exact);
	return probe_values(plan, exact);
}

/* Clearing a filter needs no query of its own. */
static enum reason
check_proposal(struct filter_resolver *r, const struct proposal *p)
{
	struct query_result result;
	const struct json *offered;
	enum reason reason;

	if (json_count(p->values) == 0)
		return plan_list(r, p->node);
	if ((reason = plan_query(r, p->node)) != REASON_NONE ||
	    (reason = probe_values(&r->plan, p->values)) != REASON_NONE ||
	    (reason = run_query(r, DISCOVERY_MAX_PROPOSED, &result)) != REASON_NONE)
		return reason;
	if ((offered = choices_all(r->arena, p->node, &result)) == NULL)
		return REASON_INVALID_SCALAR;
	return result.count <= DISCOVERY_MAX_PROPOSED && result.count < r->row_cap && !result.cut &&
		scalars_contain_all(r->arena, offered, p->values) ?
	    REASON_NONE :
	    REASON_PROPOSAL_INVALID;
}

/* From now on, the filter's descendants see the proposed values, or inherit their failure. */
static void
apply_proposal(struct filter_resolver *r, struct proposal *p)
{
	enum reason reason = check_proposal(r, p);

	p->accepted = reason == REASON_NONE;
	p->node->override = p->accepted ? OVERRIDE_CHOSEN : OVERRIDE_FAILED;
	p->node->chosen = p->values;
	p->node->failure =
	    reason == REASON_UNSUPPORTED_FILTER || reason == REASON_UNSUPPORTED_TARGET ?
	    REASON_PROPOSAL_INVALID :
	    reason;
}

static void
answer_question(struct filter_resolver *r, struct question *q, enum route route)
{
	struct query_result result;

	if ((q->reason = plan_query(r, q->node)) != REASON_NONE ||
	    (q->reason = probe_question(&r->plan, q)) != REASON_NONE)
		return;
	r->plan.route = route;
	if ((q->reason = run_query(r, q->limit, &result)) == REASON_NONE) {
		choices_from_rows(r->arena, q, &result, r->row_cap);
	} else if (result.error.code == ERROR_NEEDS_SUPERSET) {
		q->deferred = true;
		q->driver_error = result.driver_error;
	} else if (driver_error_stands(q->driver_error, &result)) {
		q->reason = REASON_QUERY_FAILED;
		r->query_count++;
	}
}

/* Questions for Superset come last, so that a slow Superset cannot use up the others' time. */
void
discovery_run(struct filter_resolver *r, struct discovery_request *request)
{
	for (size_t i = 0; i < request->proposal_count; i++)
		apply_proposal(r, &request->proposals[i]);
	for (size_t i = 0; i < request->question_count; i++)
		answer_question(r, &request->questions[i], ROUTE_NATIVE);
	for (size_t i = 0; i < request->question_count; i++)
		if (request->questions[i].deferred)
			answer_question(r, &request->questions[i], ROUTE_SUPERSET);
}
