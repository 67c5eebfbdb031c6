#include <sys/param.h>

#include "base/yield.h"
#include "dashboard/placements.h"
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

/* A chart whose dataset the user may not query is dropped, so that it changes no reply. */
static bool
grant_charts(struct call *call, const struct dashboard *dashboard, struct term_charts *charts)
{
	struct part_names *names = part_names_new(call->arena);
	int64_t *ids = NULL;
	const struct datasets *datasets;
	size_t count = 0, kept = 0;

	for (size_t i = 0; i < charts->count; i++) {
		int64_t id = charts->items[i].dataset_id;
		size_t at = 0;

		while (at < count && ids[at] != id)
			at++;
		if (at < count)
			continue;
		*ARENA_PUSH(call->arena, ids, count) = id;
		for (size_t j = 0; j < dashboard->filter_count; j++)
			part_names_add_foreign(names, id, dashboard->filters[j].column);
	}
	if ((datasets = call_load_datasets(call, ids, count, names)) == NULL)
		return false;
	for (size_t i = 0; i < charts->count; i++) {
		struct term_chart chart = charts->items[i];

		if ((chart.grant = access_chart(datasets, dashboard, chart.dataset_id)) == NULL)
			continue;
		chart.is_timeless = !period_may_narrow(call->arena, grant_dataset(chart.grant));
		charts->items[kept++] = chart;
	}
	charts->count = kept;
	return true;
}

/* False if the snapshot fails. */
static bool
load_charts(struct call *call, struct dashboard *dashboard, struct term_charts *charts)
{
	struct placements placements;

	if (dashboard->chart_count == 0 && !dashboard_load_contents(call->metadata, dashboard))
		return false;
	if (dashboard->chart_count == 0)
		return true;
	placements =
	    placements_of(call->arena, dashboard_read_layout(call->metadata, dashboard->id));
	for (size_t i = 0; i < dashboard->chart_count; i++) {
		const struct chart *saved = &dashboard->charts[i];
		struct term_chart chart = { .placement = placements_find(&placements, saved->id) };

		if (str_is(saved->datasource_type, "table") &&
		    str_to_int(saved->datasource_id, &chart.dataset_id))
			*ARENA_PUSH(call->arena, charts->items, charts->count) = chart;
		yield_point();
	}
	return charts->count == 0 || call->user->options->hooks == HOOKS_CUSTOM ||
	    grant_charts(call, dashboard, charts);
}

static bool
resolve(struct call *call, const struct dashboard_request *target, struct term_charts charts,
    struct term *terms, size_t count, struct terms_outcome *outcome, struct reply *refusal)
{
	struct filter_resolver *resolver = filter_resolver_new(call, &target->graph, target->state,
	    FILTER_BULK_BUDGET(call->started_ms + RESOLVE_MAX_MS));
	struct resolution res = { 0 };
	bool all_resolved = true;

	resolver->budget.queries += MIN(target->graph.count, BUDGETED_FILTERS_MAX);
	terms_search(resolver, charts, terms, count);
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
	struct term_charts charts = { 0 };
	bool needs_charts = false;

	if (error != NULL)
		return reply_stop(
		    call, refusal, reply_typed_error(call, "invalid_request", "%s", error));
	for (size_t i = 0; i < json_count(items) && !needs_charts; i++)
		needs_charts = period_is_possible(&target->graph, &terms[i]);
	if (needs_charts && !load_charts(call, target->at.dashboard, &charts))
		return reply_stop_on_metadata(call, refusal);

	/* This reply is dropped, and the call starts again with all columns. */
	if (call->attempt.fell_short)
		return reply_stop(
		    call, refusal, reply_typed_error(call, "busy", "The call must start again."));
	return dashboard_request_bind(call, target, filter_graph_all(&target->graph), refusal) &&
	    resolve(call, target, charts, terms, json_count(items), outcome, refusal);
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
