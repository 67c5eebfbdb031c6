#include "service/explain.h"

static void
put_rules(struct json *list, const struct grant *grant)
{
	size_t count;
	const struct row_rule *rules = grant_rules(grant, &count);

	for (size_t i = 0; i < count; i++) {
		struct json *rule = json_push_object(list);

		json_put_str(rule, "name", rules[i].name);
		json_put_str(rule, "group", rules[i].group.len > 0 ? rules[i].group : STR_NONE);
		json_put_str(rule, "clause", rules[i].clause);
	}
}

const struct json *
explain_query(struct arena *arena, const struct plan *plan, const struct query_result *result)
{
	const struct dataset *dataset = grant_dataset(plan->grant);
	struct json *out = json_new_object(arena), *params;

	json_put_str(out, "filter_id", plan->values.filter->id);
	json_put_str(out, "database", dataset->database.name);
	json_put_str(out, "dataset", dataset->name);
	json_put_cstr(out, "grant", grant_basis(plan->grant));
	put_rules(json_put_array(out, "row_rules"), plan->grant);
	json_put(out, "parents", json_get(plan->values.filter->saved, "cascadeParentIds"));
	json_put(out, "conditions", predicates_export(arena, plan->conditions.filters));
	json_put_str(out, "sql", result->sql != NULL ? buf_str(&result->sql->text) : STR_NONE);
	params = json_put_array(out, "parameters");
	for (size_t i = 0; result->sql != NULL && i < result->sql->param_count; i++)
		json_push_cstr(params, result->sql->params[i]);
	json_put_cstr(out, "route",
	    result->remote || result->error.code == ERROR_NEEDS_SUPERSET ? "superset" : "native");
	json_put_cstr(out, "cause", result->error.for_log);

	/* A copy, since the plan does not last. */
	return json_read(arena, json_text(arena, out), NULL);
}
