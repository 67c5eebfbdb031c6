#include <sys/param.h>

#include "filter/mask.h"
#include "filter/terms/outcome.h"
#include "filter/terms/resolve.h"
#include "filter/terms/search.h"
#include "service/dashboard/terms.h"
#include "service/links.h"
#include "service/registry.h"
#include "superset/model/settings_cache.h"

#define RESOLVE_MAX_MS 10000

/* Any filter may need a query to check its selection, so the budget grows by one for each. */
#define BUDGETED_FILTERS_MAX 100

/* A model may well write the year 2023 without quotes. */
static const struct json *
number_as_text(struct arena *arena, const struct json *sent)
{
	return json_is(sent, JSON_NUMBER) ? json_string(arena, json_scalar_text(sent)) : sent;
}

/* clang-format off */

static const struct arg term_fields[] = {
	{ "text", ARG_STRING, ARG_REQUIRED | ARG_RANGE(1, 200), .normalize = number_as_text },
	{ "filter", ARG_STRING, ARG_NULLABLE, .description = "ID or name; a miss then gives hints." },
	{ NULL },
};

const struct arg dashboard_term_arg = { .type = ARG_OBJECT, .fields = term_fields };

/* clang-format on */

static const char *
read_terms(struct call *call, const struct filter_graph *graph, const struct json *items,
    struct term *terms)
{
	for (size_t i = 0; i < json_count(items); i++) {
		struct str name = json_get_str(json_at(items, i), "filter");
		struct filter_node *target = NULL;
		const char *error;

		if (name.len > 0 && (target = filter_graph_find_named(graph, name, &error)) == NULL)
			return arena_printf(call->arena, "terms[%zu].filter: %s", i, error);
		terms[i] = term_new(call->arena, json_get_str(json_at(items, i), "text"), target);
	}
	return NULL;
}

static bool
resolve(struct call *call, const struct dashboard_request *target, struct term *terms, size_t count,
    struct terms_outcome *outcome, struct reply *refusal)
{
	struct filter_resolver *resolver = filter_resolver_new(call, &target->graph, target->state,
	    FILTER_BULK_BUDGET(call->started_ms + RESOLVE_MAX_MS));
	struct resolution res = { 0 };
	bool all_resolved = true;

	resolver->budget.queries += MIN(target->graph.count, BUDGETED_FILTERS_MAX);
	terms_search(resolver, terms, count);
	for (size_t i = 0; i < count; i++)
		all_resolved &= term_status(&terms[i]) == TERM_RESOLVED;
	if (all_resolved)
		res = terms_resolve(resolver, terms, count);
	outcome->description =
	    outcome_describe(call->arena, terms, count, all_resolved ? &res : NULL);
	if (resolver->fatal.code != ERROR_NONE) {
		*refusal = reply_error(call, &resolver->fatal);
		return false;
	}
	outcome->state =
	    all_resolved && resolution_holds(&res) ? outcome_state(&res, target->snapshot) : NULL;
	return true;
}

bool
dashboard_terms_resolve(struct call *call, struct dashboard_request *target,
    const struct json *items, struct terms_outcome *outcome, struct reply *refusal)
{
	struct term *terms = arena_array(call->arena, json_count(items), sizeof(*terms));
	const char *error = read_terms(call, &target->graph, items, terms);

	if (error != NULL)
		return reply_stop(
		    call, refusal, reply_typed_error(call, "invalid_request", "%s", error));
	return dashboard_request_bind(call, target, filter_graph_all(&target->graph), refusal) &&
	    resolve(call, target, terms, json_count(items), outcome, refusal);
}

bool
dashboard_link_prepare(struct call *call, const struct json *request, struct reply *refusal)
{
	if (!tool_registry_offers(call, "apply_dashboard_filters")) {
		*refusal = reply_denied(call,
		    "Permission denied for apply: %s may not make links. Call again without it.",
		    call->identity.guest != NULL ? "a guest" : "this server");
		return false;
	}
	settings_cache_prefetch(call->metadata, args_text(request, "identifier"));
	permalink_prefetch_salt(call->metadata);
	return true;
}

bool
dashboard_link_store(struct call *call, const struct dashboard *dashboard,
    struct permalink_salt salt, const struct json *state, struct json *result,
    struct reply *refusal)
{
	struct str key;

	if (json_size(state) > MASKS_MAX_BYTES)
		return reply_stop(
		    call, refusal, reply_typed_error(call, "invalid_request", MASKS_TOO_LARGE));
	if ((key = permalink_store(call->metadata, salt, dashboard, state)).len == 0)
		return reply_stop_on_metadata(call, refusal);
	json_put_str(result, "permalink_key", key);
	json_put_cstr(result, "url", link_to_permalink(call->arena, call->user, key));
	return true;
}
