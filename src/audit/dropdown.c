#include <inttypes.h>

#include "audit/compare.h"
#include "audit/dropdown.h"
#include "audit/faults.h"
#include "audit/scenario.h"
#include "audit/value_list.h"
#include "filter/scalar.h"
#include "query/operand.h"

/* One dropdown in one scenario. */
struct dropdown_check {
	struct user_audit *ua;
	struct filter_node *node;
	const char *picks; /* in words, to go before a finding; empty under the defaults */
	struct plan plan;
	struct query_result ours, theirs;
	int64_t took_ms;
};

static const char *
why_unlistable(const struct filter_node *node, enum reason reason)
{
	if (node->filter->kind != FILTER_SELECT)
		return "it is of a type that facetd does not know";
	if (reason == REASON_UNSUPPORTED_FILTER)
		return "it matches by pattern, or its settings cannot be read";
	return node->column == NULL ? "it has no column of a dataset to list" :
				      "its sort metric is not a saved one";
}

static void
note_route(const struct dropdown_check *c, const char *route, const char *why)
{
	if (*c->picks == '\0')
		findings_add(c->ua->findings, c->ua->user, c->node->filter,
		    (struct finding){ TOPIC_ROUTE, route, .detail = why });
}

/* Causes may quote SQL that differs by user or by pick, so only the first is kept. */
static void
note_broken(const struct dropdown_check *c, const char *error)
{
	note_route(c, RUNS_NOWHERE, "its query is broken");
	if (!faults_lacks_metric(c->node))
		findings_add(c->ua->findings, c->ua->user, c->node->filter,
		    (struct finding){ TOPIC_FAULT, "broken_query", .key = "",
			.detail = arena_printf(c->plan.arena, "%s%s", c->picks, error) });
}

static void
note_failure(const struct dropdown_check *c, const char *kind, const char *error)
{
	user_audit_note(c->ua, TOPIC_FAILURE, kind, c->node, "%s%s", c->picks, error);
}

static void
note_outage(const struct dropdown_check *c)
{
	note_route(c, RUNS_NOWHERE, "its warehouse does not answer");
	note_failure(c, "warehouse", c->ours.error.for_log);
}

static void
run_natively(struct dropdown_check *c)
{
	int64_t started = clock_ms();

	c->ours = user_audit_run(c->ua, &c->plan, ROUTE_NATIVE);
	c->took_ms = clock_ms() - started;
}

static bool
was_slow(const struct dropdown_check *c)
{
	return c->ours.error.code == ERROR_INTERRUPTED ||
	    (c->ours.error.code == ERROR_NONE && c->took_ms >= c->ua->audit->slow_ms);
}

static void
note_slow(const struct dropdown_check *c, const char *where)
{
	const struct user_audit *ua = c->ua;
	const char *index =
	    warehouse_advise_index(ua->audit->service->warehouses, ua->task, &c->plan);

	findings_add(ua->findings, ua->user, c->node->filter,
	    (struct finding){ TOPIC_FAULT, "slow", .remedy = index,
		.key = index != NULL ? index : "",
		.detail = arena_printf(
		    ua->scratch, "%sit is slow: %" PRId64 " ms%s", c->picks, c->took_ms, where) });
}

static bool
is_offered(const struct dropdown_check *c, const struct json *options, const struct json *selected)
{
	const struct column *column = c->node->column;
	enum generic_type type = column_generic_type(column);
	struct operand wanted = operand_for_column(c->plan.arena, selected, column, type);

	JSON_FOREACH (option, options) {
		struct operand offer =
		    operand_for_column(c->plan.arena, option->value, column, type);

		if (offer.kind == wanted.kind && offer.truth == wanted.truth &&
		    str_eq(offer.text, wanted.text))
			return true;
	}
	return false;
}

static bool
has_rls(const struct grant *grant)
{
	size_t count, position = 0;

	grant_rules(grant, &count);
	return count > 0 ||
	    (grant_dataset(grant)->sql.len > 0 && grant_next_rls_table(grant, &position) != NULL);
}

/* A default that row-level security hides from this user may be right for the others. */
static void
check_default(const struct dropdown_check *c, struct query_result result)
{
	const struct json *selected =
	    json_get(state_selection(&c->ua->state, c->node->filter).filter_state, "value");
	struct json *stale = json_new_array(c->plan.arena);
	struct plan probe = c->plan;
	struct value_list options;

	if (*c->picks != '\0' || has_rls(c->node->grant) || !json_is(selected, JSON_ARRAY) ||
	    json_count(selected) == 0)
		return;
	probe.values.in_values = selected;
	if (result.count >= c->plan.row_cap) {
		if (!scalar_type_is_listable(column_generic_type(c->node->column)))
			return;
		result = user_audit_run(c->ua, &probe, ROUTE_ANY);
	}
	if (result.error.code != ERROR_NONE || result.cut)
		return;
	options = value_list_read(c->plan.arena, &result, column_generic_type(c->node->column));
	JSON_FOREACH (value, selected)
		if (scalar_is_safe(c->plan.arena, value->value) &&
		    !is_offered(c, options.values, value->value))
			json_push(stale, value->value);
	if (json_count(stale) > 0)
		user_audit_note(c->ua, TOPIC_FAULT, "stale_default", c->node,
		    "its default selects %s, which it does not offer",
		    value_list_sample(c->plan.arena, stale));
}

/* Whether Superset rejected the query itself, as against being unreachable. */
static bool
is_rejection(const struct query_result *theirs)
{
	int status = theirs->http_status;

	return (theirs->error.code == ERROR_DENIED || error_is_query_failure(theirs->error.code)) &&
	    (status == 400 || status == 403 || status == 404 || status == 422 || status == 500);
}

/* A dropdown that only Superset can run has nothing to be compared with, but must work. */
static void
try_in_superset(struct dropdown_check *c)
{
	int64_t started = clock_ms();

	c->theirs = user_audit_run(c->ua, &c->plan, ROUTE_SUPERSET);
	c->took_ms = clock_ms() - started;
	if (c->theirs.error.code == ERROR_DENIED) {
		note_route(c, RUNS_FOR_OTHERS, "Superset refuses its query");
		return;
	}
	if (error_is_outage(c->ours.driver_error) && c->theirs.error.code != ERROR_NONE) {
		note_outage(c);
		return;
	}
	if (is_rejection(&c->theirs)) {
		note_broken(c, c->theirs.error.for_log);
		return;
	}
	note_route(c, RUNS_IN_SUPERSET, c->ours.error.for_log);
	if (c->theirs.error.code == ERROR_NONE) {
		check_default(c, c->theirs);
		if (c->took_ms >= c->ua->audit->slow_ms)
			note_slow(c, " in Superset");
	} else if (c->theirs.error.code != ERROR_OAUTH_REDIRECT) {
		note_failure(c, "superset", c->theirs.error.for_log);
	}
}

/* A warehouse that is down fails on both sides alike, which proves nothing. */
static bool
warehouse_answered(const struct dropdown_check *c)
{
	const struct user_audit *ua = c->ua;
	enum error_code code = c->ours.error.code;

	if (!error_is_query_failure(code))
		return !error_ends_call(code) && code != ERROR_PROBE_UNSOUND;
	return !error_is_query_failure(
	    warehouse_ping(ua->audit->service->warehouses, ua->task, &c->node->dataset->database)
		.error.code);
}

static const char *
difference(const struct dropdown_check *c)
{
	if (c->ours.error.code == ERROR_NONE && c->theirs.error.code == ERROR_NONE)
		return compare_rows(c->ua, &c->plan, &c->ours, &c->theirs);
	if (c->ours.error.code == ERROR_NONE)
		return arena_printf(
		    c->plan.arena, "only facetd has a list: %s", c->theirs.error.for_log);
	if (c->theirs.error.code == ERROR_NONE)
		return arena_printf(
		    c->plan.arena, "only Superset has a list: %s", c->ours.error.for_log);
	return NULL;
}

/* Rows may change between the two queries, so a difference must show twice.  False if one did. */
static bool
compare_with_superset(struct dropdown_check *c)
{
	const char *found = NULL;

	for (int attempt = 0; attempt < 2; attempt++) {
		if (attempt > 0)
			run_natively(c);
		c->theirs = user_audit_run(c->ua, &c->plan, ROUTE_SUPERSET);
		if (c->theirs.error.code != ERROR_NONE && !is_rejection(&c->theirs)) {
			note_failure(c, "superset", c->theirs.error.for_log);
			return false;
		}
		if ((found = difference(c)) == NULL)
			break;
	}
	c->ua->findings->lists++;
	if (found != NULL)
		user_audit_note(
		    c->ua, TOPIC_DIFFERENCE, "values", c->node, "%s%s", c->picks, found);
	return found == NULL;
}

static bool
try_natively(struct dropdown_check *c)
{
	bool sound = true;

	if (!warehouse_answered(c)) {
		note_outage(c);
		return false;
	}
	if (user_audit_has_superset(c->ua) && !scenario_departs(&c->plan))
		sound = compare_with_superset(c);
	if (c->ours.error.code == ERROR_NONE) {
		note_route(c, RUNS_NATIVELY, NULL);
		check_default(c, c->ours);
		return sound;
	}
	if (sound)
		note_broken(c, c->ours.error.for_log);
	else
		note_route(c, RUNS_NOWHERE, c->ours.error.for_log);
	return false;
}

/* Check the dropdown in the current scenario.  Returns whether other scenarios are worth trying. */
static bool
try(struct user_audit *ua, struct filter_node *node, const char *picks, bool timed)
{
	struct dropdown_check c = { .ua = ua, .node = node, .picks = picks };
	enum reason reason = scenario_plan(ua, node, &c.plan);

	if (reason == REASON_PERMISSION_DENIED)
		note_route(&c, RUNS_FOR_OTHERS, "a parent's dataset is refused");
	else if (reason == REASON_QUERY_NOT_EXECUTED)
		note_route(&c, RUNS_NOWHERE, "its pre-filter cannot be read");
	else if (reason != REASON_NONE)
		note_route(&c, RUNS_NOWHERE, "the defaults leave a parent without a usable value");
	if (reason != REASON_NONE)
		return true;

	/* The first run may have had to connect, or to start a template worker. */
	run_natively(&c);
	if (timed && c.ours.error.code == ERROR_NONE && was_slow(&c))
		run_natively(&c);
	if (timed && was_slow(&c))
		note_slow(&c, "");
	if (error_lacks_url(c.ours.error.code))
		note_route(&c, RUNS_NOWHERE, c.ours.error.for_log);
	else if (c.ours.error.code != ERROR_NEEDS_SUPERSET)
		return try_natively(&c);
	else if (*picks == '\0')
		try_in_superset(&c);
	return *picks != '\0';
}

static bool
try_picking(struct user_audit *ua, struct filter_node *node, struct filter_nodes parents)
{
	struct buf picks = { .arena = ua->scratch };

	scenario_reset(ua);
	for (size_t i = 0; i < parents.count; i++) {
		struct filter_node *parent = parents.items[i];

		if (parent == node || !scenario_pick(ua, parent, node))
			continue;
		buf_printf(&picks, "%s %.*s = %s", picks.len > 0 ? "," : "with",
		    STR_ARG(findings_filter_name(parent->filter)),
		    parent->filter->kind == FILTER_SELECT ?
			value_list_sample(ua->scratch, parent->chosen) :
			json_text(ua->scratch, parent->chosen).ptr);
	}
	if (picks.len == 0)
		return true;
	buf_puts(&picks, ": ");
	return try(ua, node, picks.data, parents.count == 1);
}

/* Picks in unrelated parents seldom leave a row between them, so each is also tried alone. */
void
dropdown_audit(struct user_audit *ua, struct filter_node *node)
{
	enum reason reason = filter_node_unreadable(node);
	struct filter_nodes ancestors;
	bool going;

	if (node->filter->kind != FILTER_SELECT && node->filter->kind != FILTER_UNKNOWN)
		return;
	scenario_reset(ua);
	if (reason == REASON_PERMISSION_DENIED)
		user_audit_note(ua, TOPIC_ROUTE, RUNS_FOR_OTHERS, node, "its dataset is refused");
	else if (reason != REASON_NONE)
		user_audit_note(
		    ua, TOPIC_ROUTE, RUNS_NOWHERE, node, "%s", why_unlistable(node, reason));
	if (reason != REASON_NONE)
		return;

	going = try(ua, node, "", true);
	for (size_t i = 0; i < node->parent_count && going; i++)
		going = try_picking(ua, node, (struct filter_nodes){ &node->parents[i], 1 });
	ancestors = filter_graph_ancestors(task_arena(ua->task), &ua->graph, node);
	if (going && ancestors.count > 1)
		try_picking(ua, node, ancestors);
}
