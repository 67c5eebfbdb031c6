#include <string.h>

#include "filter/discovery/envelope.h"
#include "sample.h"
#include "support.h"

#define FIRST_ITEM "'controlValues':{'defaultToFirstItem':true}"

static const char *
join(const char *a, const char *b)
{
	return *a != '\0' ? arena_printf(test_arena(), "%s,%s", a, b) : b;
}

/* A discovery whose warehouse gives the scripted results, and after those one row. */
struct scripted {
	struct filter_graph graph;
	struct discovery_request request;
	struct filter_resolver resolver;
	const struct query_result *results;
	size_t result_count;
	bool is_slow; /* a query uses up all the time */

	struct {
		const char *filter, *conditions;
		size_t limit;
		enum route route;
	} queries[32];
	size_t started;
};

static struct query_result
rows_of(size_t count, const char *text)
{
	struct query_result result = {
		.cells = arena_array(test_arena(), count, sizeof(struct cell)), .count = count
	};

	for (size_t i = 0; i < count; i++)
		result.cells[i] = (struct cell){ .kind = CELL_TEXT, .text = str_from(text) };
	return result;
}

static const char *
conditions_text(const struct plan *plan)
{
	return test_json_text(predicates_export(test_arena(), plan->conditions.filters));
}

static struct query_result
run_scripted(void *arg, const struct plan *plan)
{
	struct scripted *d = arg;
	size_t at = d->started++;

	cr_assert_lt(at, nitems(d->queries));
	d->queries[at].filter = arena_cstr(test_arena(), plan->values.filter->id);
	d->queries[at].conditions = conditions_text(plan);
	d->queries[at].limit = plan->limit;
	d->queries[at].route = plan->route;
	if (d->is_slow)
		d->resolver.budget.until = clock_ms();
	return at < d->result_count ? d->results[at] : rows_of(1, "x");
}

static struct scripted *
start(const char *filters, const char *args, const char *snapshot)
{
	struct scripted *d = ARENA_NEW(test_arena(), struct scripted);

	cr_assert(filter_graph_init(&d->graph, test_arena(), sample_dashboard(filters)));
	cr_assert_null(discovery_request_read(&d->request, &d->graph, test_json(args)));
	filter_graph_bind(&d->graph, sample_datasets());
	d->resolver = (struct filter_resolver){ .arena = test_arena(),
		.graph = &d->graph,
		.state =
		    state_read(&d->graph, snapshot != NULL ? test_json(snapshot) : NULL, false),
		.row_cap = 1000,
		.budget = discovery_budget(clock_ms()),
		.run = run_scripted,
		.arg = d };
	filter_resolver_init(&d->resolver);
	return d;
}

static void
run(struct scripted *d, const struct query_result *results, size_t count)
{
	d->results = results;
	d->result_count = count;
	discovery_run(&d->resolver, &d->request);
}

static const char *
many_selects(size_t count, const char *more)
{
	const char *filters = "";

	for (size_t i = 0; i < count; i++)
		filters = join(
		    filters, sample_select(arena_printf(test_arena(), "F%zu", i), "zone", more));
	return filters;
}

static enum reason
reason_of(const struct scripted *d, size_t question)
{
	return d->request.questions[question].reason;
}

Test(discovery, the_twenty_first_query_is_not_started)
{
	struct scripted *d = start(join(many_selects(20, "'cascadeParentIds':['P']"),
				       sample_select("P", "depot", FIRST_ITEM)),
	    "{}", NULL);

	run(d, NULL, 0);
	cr_expect_eq(d->started, 20);
	cr_expect_eq(d->resolver.query_count, 20);
	cr_expect_eq(reason_of(d, 18), REASON_NONE);
	cr_expect_eq(reason_of(d, 19), REASON_QUERY_BUDGET);
}

Test(discovery, no_query_starts_after_ten_seconds_and_earlier_answers_stay)
{
	struct scripted *d = start(many_selects(3, ""), "{}", NULL);
	struct filter_resolver timed = { .row_cap = 1000, .budget = discovery_budget(0) };

	cr_expect_eq(filter_resolver_spent(&timed, 9999), REASON_NONE);
	cr_expect_eq(filter_resolver_spent(&timed, 10000), REASON_SCHEDULING_BUDGET);
	d->is_slow = true;
	run(d, NULL, 0);
	cr_expect_eq(d->started, 1);
	cr_expect_eq(json_count(d->request.questions[0].values), 1);
	cr_expect_eq(reason_of(d, 1), REASON_SCHEDULING_BUDGET);
	cr_expect_eq(reason_of(d, 2), REASON_SCHEDULING_BUDGET);
}

Test(discovery, a_failed_query_counts_and_one_that_never_ran_does_not)
{
	struct scripted *d = start(many_selects(2, ""), "{}", NULL);

	run(d,
	    (struct query_result[]){
		{ .error.code = ERROR_NOT_RUN }, { .error.code = ERROR_DATABASE } },
	    2);
	cr_expect_eq(reason_of(d, 0), REASON_QUERY_NOT_EXECUTED);
	cr_expect_eq(reason_of(d, 1), REASON_QUERY_FAILED);
	cr_expect_eq(d->resolver.query_count, 1);
}

Test(discovery, a_list_is_complete_only_below_both_the_limit_and_the_cap)
{
	static const struct {
		size_t cap, rows, target, kept;
		enum reason reason;
	} rows[] = {
		{ 1000, 25, 26, 25, REASON_NONE },
		{ 1000, 26, 26, 25, REASON_ROW_LIMIT },
		{ 3, 2, 3, 2, REASON_NONE },
		{ 3, 3, 3, 3, REASON_ROW_LIMIT },
		{ 25, 25, 25, 25, REASON_ROW_LIMIT },
	};

	for (size_t i = 0; i < nitems(rows); i++) {
		struct scripted *d = start(many_selects(1, ""), "{}", NULL);

		d->resolver.row_cap = rows[i].cap;
		run(d, (struct query_result[]){ rows_of(rows[i].rows, "x") }, 1);
		cr_expect_eq(d->queries[0].limit, rows[i].target, "row %zu", i);
		cr_expect_eq(
		    json_count(d->request.questions[0].values), rows[i].kept, "row %zu", i);
		cr_expect_eq(reason_of(d, 0), rows[i].reason, "row %zu", i);
	}
}

Test(discovery, first_options_in_a_cycle_are_each_looked_up_once)
{
	struct scripted *d =
	    start(join(sample_select("A", "zone", FIRST_ITEM ",'cascadeParentIds':['B']"),
		      sample_select("B", "depot", FIRST_ITEM ",'cascadeParentIds':['A']")),
		"{}", NULL);
	static const char *const steps[][3] = {
		{ "A", "[]", "East" },
		{ "B", "[{'col':'zone','op':'IN','val':['East']}]", "Pier" },
		{ "A", "[{'col':'depot','op':'IN','val':['Pier']}]", "East" },
		{ "B", "[{'col':'zone','op':'IN','val':['East']}]", "Pier" },
	};
	struct query_result results[nitems(steps)];

	for (size_t i = 0; i < nitems(steps); i++)
		results[i] = rows_of(1, steps[i][2]);
	run(d, results, nitems(results));
	cr_assert_eq(d->started, nitems(steps));
	for (size_t i = 0; i < nitems(steps); i++) {
		cr_expect_str_eq(d->queries[i].filter, steps[i][0], "step %zu", i);
		cr_expect_str_eq(d->queries[i].conditions, steps[i][1], "step %zu", i);
	}
}

/* F2 is below F1, which is below F0, and each defaults to its first option. */
Test(resolver, a_look_up_goes_from_the_top_down_and_passes_on_why_it_failed)
{
	static const struct {
		size_t queries, rows;
		int64_t now_ms;
		enum reason outcome, failure;
		const char *steps;
	} rows[] = {
		{ 3, 1, 0, REASON_NONE, REASON_NONE, "F0,F1,F2" },
		{ 3, 0, 0, REASON_NONE, REASON_NONE, "F0,F1,F2" },
		{ 1, 1, 0, REASON_NONE, REASON_QUERY_BUDGET, "" },
		{ 3, 1, 100, REASON_NONE, REASON_SCHEDULING_BUDGET, "" },
		{ 3, 0, 0, REASON_SCHEDULING_BUDGET, REASON_SCHEDULING_BUDGET, "F0" },
		{ 3, 0, 0, REASON_QUERY_FAILED, REASON_PARENT_UNRESOLVED, "F0" },
		{ 3, 0, 0, REASON_PERMISSION_DENIED, REASON_PARENT_UNRESOLVED, "F0" },
	};
	const char *filters = join(sample_select("F0", "zone", FIRST_ITEM),
	    join(sample_select("F1", "zone", FIRST_ITEM ",'cascadeParentIds':['F0']"),
		sample_select("F2", "zone", FIRST_ITEM ",'cascadeParentIds':['F1']")));

	for (size_t i = 0; i < nitems(rows); i++) {
		struct filter_resolver *r = &start(filters, "{}", NULL)->resolver;
		struct filter_node *node = &r->graph->nodes[2];
		struct query_result result = rows_of(rows[i].rows, "East");
		const char *steps = "";

		r->budget = (struct filter_budget){ .queries = rows[i].queries, .until = 100 };
		filter_resolver_await(r, node);
		while (filter_resolver_step(r, rows[i].now_ms)) {
			steps = join(steps, arena_cstr(test_arena(), r->plan.values.filter->id));
			filter_resolver_record(r, rows[i].outcome, &result);
		}
		cr_expect_str_eq(steps, rows[i].steps, "row %zu", i);
		cr_expect_eq(node->override == OVERRIDE_CHOSEN ? REASON_NONE : node->failure,
		    rows[i].failure, "row %zu", i);
		if (rows[i].failure == REASON_NONE)
			cr_expect_eq(json_count(node->chosen), rows[i].rows, "row %zu", i);
	}
}

Test(discovery, a_chain_of_thousands_of_parents_needs_no_deep_stack)
{
	struct buf filters = { .arena = test_arena() };
	struct scripted *d;

	buf_puts(&filters, sample_select("5000", "depot", ""));
	for (int i = 0; i < 5000; i++)
		buf_printf(&filters, ",%s",
		    sample_select(arena_printf(test_arena(), "%d", i), "zone",
			arena_printf(test_arena(), "'cascadeParentIds':['%d']", i + 1)));
	d = start(filters.data, "{'filter_value_requests':[{'filter_id':'0'}]}",
	    "{'dataMask':{'5000':{'filterState':{'value':['Pier']}}}}");
	run(d, NULL, 0);
	cr_expect_str_eq(d->queries[0].conditions, "[{'col':'depot','op':'IN','val':['Pier']}]");
}

Test(discovery, too_many_selected_values_are_refused_before_any_query)
{
	for (size_t count = 10000; count <= 10001; count++) {
		struct buf state = { .arena = test_arena() };
		struct scripted *d;

		buf_puts(&state, "{'dataMask':{'P':{'filterState':{'value':[1");
		for (size_t i = 1; i < count; i++)
			buf_puts(&state, ",1");
		buf_puts(&state, "]}}}}");
		d = start(join(many_selects(1, "'cascadeParentIds':['P']"),
			      sample_select("P", "bay", "")),
		    "{'filter_value_requests':[{'filter_id':'F0'}]}", state.data);
		run(d, NULL, 0);
		cr_expect_eq(d->started, count == 10000);
		cr_expect_eq(reason_of(d, 0), count == 10000 ? REASON_NONE : REASON_STATE_INVALID);
	}
}

Test(discovery, an_exact_number_is_not_answered_with_its_neighbour)
{
	struct scripted *d = start(sample_select("F", "weight", ""),
	    "{'filter_value_requests':[{'filter_id':'F','exact_value':0.70000001}]}", NULL);

	run(d,
	    &(struct query_result){
		.cells = &(struct cell){ .kind = CELL_NUMBER, .text = STR("0.7") }, .count = 1 },
	    1);
	cr_expect_eq(d->started, 1);
	cr_expect_eq(json_count(d->request.questions[0].values), 0);
}

Test(discovery, what_needs_superset_waits_until_the_rest_is_answered)
{
	struct scripted *d = start(many_selects(2, ""), "{}", NULL);

	run(d,
	    (struct query_result[]){
		{ .error.code = ERROR_NEEDS_SUPERSET }, rows_of(1, "x"), { .cut = true } },
	    3);
	cr_assert_eq(d->started, 3);
	cr_expect_eq(d->queries[0].route, ROUTE_NATIVE);
	cr_expect_str_eq(d->queries[1].filter, "F1");
	cr_expect_eq(d->queries[2].route, ROUTE_SUPERSET);
	cr_expect_str_eq(d->queries[2].filter, "F0");
	cr_expect_eq(reason_of(d, 0), REASON_ROW_LIMIT);
	cr_expect_eq(d->resolver.query_count, 2);
}

Test(envelope, the_largest_list_loses_whole_values_and_no_more_than_needed)
{
	const char *value = memset(arena_array(test_arena(), 151, 1), 'x', 150);
	struct query_result results[] = { rows_of(25, value), rows_of(2, value),
		rows_of(25, value) };

	for (size_t bytes = 1; bytes < 6000; bytes += 97) {
		struct scripted *d = start(many_selects(3, ""), "{}", NULL);
		const struct question *q = d->request.questions;
		struct envelope envelope;
		size_t before, saved;

		run(d, results, nitems(results));
		envelope_init(&envelope, &d->resolver, &d->request, true);
		before = json_size(envelope.json);
		cr_assert(envelope_shed(&envelope, bytes));
		saved = before - json_size(envelope.json);
		cr_expect(saved >= bytes && saved < bytes + 153, "%zu for %zu", saved, bytes);
		cr_expect_leq(json_count(q[0].values) - json_count(q[2].values), 1);
		cr_expect_eq(json_count(q[1].values), 2);
		cr_expect(json_is_text(json_get(envelope.lists[1].choices, "status"), "complete"));
		cr_expect(
		    json_is_text(json_get(envelope.lists[2].choices, "reason"), "response_limit"));
		cr_expect_not(envelope_shed(&envelope, before));
	}
}
