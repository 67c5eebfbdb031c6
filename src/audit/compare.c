#include "audit/compare.h"
#include "audit/value_list.h"

struct comparison {
	const struct user_audit *ua;
	const struct plan *plan;
	enum generic_type type;
	struct value_list ours, theirs;
	const struct json *only_ours, *only_theirs;
};

/* The plan's rows among these values.  False if the result is not complete. */
static bool
probe(const struct comparison *c, const struct json *values, bool descending, enum route route,
    struct value_list *found)
{
	struct plan plan = *c->plan;
	struct query_result result;

	plan.values.in_values = values;
	plan.limit = json_count(values);
	plan.values.descending = descending;
	result = user_audit_run(c->ua, &plan, route);
	*found = value_list_read(plan.arena, &result, c->type);
	return result.error.code == ERROR_NONE && !result.cut;
}

/*
 * Number the values by their metric, tied ones alike.  facetd breaks ties by the
 * value in either direction, so neighbours are tied if turning the sort round
 * leaves them in the same order.
 */
static const size_t *
rank(struct arena *arena, const struct value_list *forward, const struct value_list *backward)
{
	size_t *ranks = arena_array(arena, json_count(forward->values), sizeof(*ranks));

	for (size_t i = 1; i < json_count(forward->values); i++)
		ranks[i] = ranks[i - 1] +
		    (value_list_find(backward, json_at(forward->values, i - 1)) >
			value_list_find(backward, json_at(forward->values, i)));
	return ranks;
}

/* Whether Superset's list is one that another way of breaking ties would give. */
static bool
differs_only_in_ties(const struct comparison *c)
{
	struct json *all = json_copy(c->plan->arena, c->ours.values);
	struct value_list forward, backward, known;
	const size_t *ranks;
	size_t reached = 0, last;

	json_append(all, c->only_theirs);

	/* Where a template forbids probes, the order cannot be judged. */
	if (!probe(c, all, c->plan->values.descending, ROUTE_NATIVE, &forward) ||
	    !probe(c, all, !c->plan->values.descending, ROUTE_NATIVE, &backward))
		return json_count(c->only_ours) + json_count(c->only_theirs) == 0;
	if (json_count(forward.values) != json_count(all))
		return false;
	ranks = rank(c->plan->arena, &forward, &backward);
	JSON_FOREACH (value, c->theirs.values) {
		size_t position = value_list_find(&forward, value->value);

		if (position != VALUE_LIST_ABSENT && ranks[position] < reached)
			return false;
		reached = position != VALUE_LIST_ABSENT ? ranks[position] : reached;
	}

	/* Only the last tie can straddle the row cap, and Superset must know what it left out. */
	last = ranks[json_count(all) - 1];
	JSON_FOREACH (value, all) {
		size_t position = value_list_find(&forward, value->value);
		bool shared = value_list_find(&c->ours, value->value) != VALUE_LIST_ABSENT &&
		    value_list_find(&c->theirs, value->value) != VALUE_LIST_ABSENT;

		if (!shared && json_count(c->only_ours) > 0 &&
		    (position == VALUE_LIST_ABSENT || ranks[position] != last))
			return false;
	}
	return json_count(c->only_ours) == 0 ||
	    !probe(c, c->only_ours, c->plan->values.descending, ROUTE_SUPERSET, &known) ||
	    json_count(known.values) == json_count(c->only_ours);
}

static const char *
describe(const struct comparison *c, size_t misplaced)
{
	struct arena *arena = c->plan->arena;
	struct buf out = { .arena = arena };
	struct json *moved = json_new_array(arena);

	if (json_count(c->only_ours) > 0)
		buf_printf(&out, "only facetd offers %s", value_list_sample(arena, c->only_ours));
	if (json_count(c->only_theirs) > 0)
		buf_join(&out, "; ", "only Superset offers %s",
		    value_list_sample(arena, c->only_theirs));
	if (out.len > 0)
		return out.data;
	json_push(moved, json_at(c->theirs.values, misplaced));
	return arena_printf(arena, "the order differs: Superset has %s later, in place %zu",
	    value_list_sample(arena, moved), misplaced + 1);
}

const char *
compare_rows(const struct user_audit *ua, const struct plan *plan, const struct query_result *ours,
    const struct query_result *theirs)
{
	struct comparison c = { .ua = ua,
		.plan = plan,
		.type = column_generic_type(
		    dataset_column(grant_dataset(plan->grant), plan->values.column)) };
	size_t misplaced;
	bool same_values, may_be_ties;

	c.ours = value_list_read(plan->arena, ours, c.type);
	c.theirs = value_list_read(plan->arena, theirs, c.type);
	c.only_ours = value_list_only_ours(&c.ours, &c.theirs);
	c.only_theirs = value_list_only_theirs(&c.ours, &c.theirs);
	misplaced = value_list_first_misplaced(&c.ours, &c.theirs);
	same_values = json_count(c.only_ours) + json_count(c.only_theirs) == 0;
	if (same_values && misplaced == VALUE_LIST_ABSENT)
		return NULL;
	may_be_ties = plan->values.sort_metric.len > 0 &&
	    (same_values || (ours->count == plan->row_cap && theirs->count == plan->row_cap));
	return may_be_ties && differs_only_in_ties(&c) ? NULL : describe(&c, misplaced);
}
