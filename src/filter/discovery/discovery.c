#include "filter/discovery/discovery.h"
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
	return scalars_are_safe(plan->arena, values) ? REASON_NONE : REASON_INVALID_SCALAR;
}

static enum reason
probe_question(struct plan *plan, const struct question *q)
{
	/* Engines disagree on the case of letters beyond ASCII, so a miss would prove nothing. */
	plan->values.search = json_str(q->search);
	if (plan->values.search.len > 0 &&
	    (column_listed_type(q->node->column) != GENERIC_STRING ||
		!str_is_ascii(plan->values.search)))
		return REASON_UNSUPPORTED_SEARCH;
	return q->exact != NULL ? probe_values(plan, JSON_ARRAY_OF(plan->arena, q->exact)) :
				  REASON_NONE;
}

/* Clearing a filter needs no query of its own. */
static enum reason
check_proposal(struct filter_resolver *r, const struct proposal *p)
{
	struct query_result result;
	struct json *offered = json_new_array(r->arena);
	enum reason reason;

	if (json_count(p->values) == 0)
		return plan_list(r, p->node);
	if ((reason = plan_query(r, p->node)) != REASON_NONE ||
	    (reason = probe_values(&r->plan, p->values)) != REASON_NONE ||
	    (reason = run_query(r, DISCOVERY_MAX_PROPOSED, &result)) != REASON_NONE)
		return reason;
	for (size_t i = 0; i < result.count; i++) {
		const struct json *value = scalar_from_cell(
		    r->arena, &result.cells[i], column_listed_type(p->node->column));

		if (value == NULL)
			return REASON_INVALID_SCALAR;
		json_push(offered, value);
	}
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

/* A `real' column rounds the probe before it compares. */
static bool
is_near_miss(struct arena *arena, const struct json *exact, const struct json *found)
{
	return json_is(exact, JSON_NUMBER) && json_is(found, JSON_NUMBER) &&
	    json_number_cmp(arena, exact, found) != 0;
}

/* Set the question's values and reason.  `row_cap' is the most that the dropdown shows. */
static void
take_rows(
    struct arena *arena, struct question *q, const struct query_result *result, size_t row_cap)
{
	enum generic_type type = column_listed_type(q->node->column);
	bool dropped = false, oversized = false;

	for (size_t i = 0; i < result->count && i < q->limit && !oversized; i++) {
		const struct json *value = scalar_from_cell(arena, &result->cells[i], type);

		/* Lists lose values from the end only, so all that follows a huge one goes too. */
		if (result->cells[i].kind == CELL_OVERSIZED)
			oversized = true;
		else if (value == NULL)
			dropped = true;
		else if (!is_near_miss(arena, q->exact, value))
			json_push(q->values, value);
	}

	if (dropped && q->exact != NULL) {
		json_truncate(q->values, 0);
		q->reason = REASON_INVALID_SCALAR;
	} else if (oversized) {
		q->reason = REASON_RESPONSE_LIMIT;
	} else if (result->count > q->limit || result->count >= row_cap || result->cut) {
		q->reason = REASON_ROW_LIMIT;
	} else {
		q->reason = dropped ? REASON_DROPPED_SCALAR : REASON_NONE;
	}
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
		take_rows(r->arena, q, &result, r->row_cap);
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
