
#include "filter/mask.h"
#include "filter/predicates.h"
#include "filter/state.h"
#include "service/call.h"
#include "service/dashboard/locate.h"
#include "service/links.h"
#include "superset/model/settings_cache.h"
#include "timerange/time_range.h"

#define FILTERS_MAX 200
#define VALUES_MAX 1000

static const char *const kinds[] = { "values", "time_range", "range", "time_grain" };

static const char *
check_selection(struct arena *arena, const struct json *item)
{
	const struct json *range = json_get(item, "range");
	size_t given = 0;

	for (size_t i = 0; i < nitems(kinds); i++)
		given += !json_is_nothing(json_get(item, kinds[i]));
	if (given != 1)
		return "send exactly one of values, time_range, range and time_grain";
	if (!json_is_nothing(range) && !range_is_valid(arena, range))
		return "send range as [low, high], each a number or null, with low at most high";
	return NULL;
}

/* clang-format off */

static const struct arg selection_fields[] = {
	{ "filter_name_or_id", ARG_STRING, ARG_REQUIRED | ARG_HAS_MIN, .min = 1 },
	{ "values", ARG_LIST, ARG_NULLABLE | ARG_UP_TO(VALUES_MAX),
	  .item = &(const struct arg){ .type = ARG_SCALAR },
	  .description = "For a Select, as discovered. [] clears it." },
	{ "time_range", ARG_STRING, ARG_NULLABLE, .check_text = time_range_check,
	  .description = "Such as \"2024-03\", \"previous month\", \"Last 7 days\" or"
			 " \"2024-01-01 : 2024-04-01\" (end excluded). \"No filter\" clears it." },
	{ "range", ARG_LIST, ARG_NULLABLE, .item = &(const struct arg){ .type = ARG_SCALAR },
	  .description = "[low, high], each a number or null." },
	{ "time_grain", ARG_LIST, ARG_NULLABLE | ARG_UP_TO(1),
	  .item = &(const struct arg){ .type = ARG_STRING },
	  .description = "One ISO 8601 duration such as P1M, or none." },
	{ NULL },
};

static const struct arg request_fields[] = {
	{ "dashboard_id", ARG_INTEGER, .flags = ARG_REQUIRED | ARG_DASHBOARD | ARG_OR_URL },
	{ "base_permalink_key", ARG_STRING, ARG_NULLABLE | ARG_DASHBOARD_KEY,
	  .description = "Its other selections are kept." },
	{ "filters", ARG_LIST, ARG_REQUIRED | ARG_RANGE(1, FILTERS_MAX),
	  .item = &(const struct arg){ .type = ARG_OBJECT, .fields = selection_fields,
				       .check_members = check_selection },
	  .description = "Each has one of values, time_range, range, time_grain." },
	{ NULL },
};

/* clang-format on */

struct link_builder {
	struct call *call;
	struct filter_graph graph;
	struct json *state, *masks, *applied;
};

static struct json *
blank_result(struct call *call, const struct json *request)
{
	struct json *result = json_new_object(call->arena);

	json_put(result, "dashboard_id", json_get(request, "dashboard_id"));
	json_put(result, "dashboard_url", NULL);
	json_put(result, "permalink_key", NULL);
	json_put_array(result, "applied_filters");
	json_put_bool(result, "live_update_pushed", false);
	json_put(result, "error", NULL);
	json_put_bool(result, "permission_denied", false);
	return result;
}

static struct reply
refuse(struct call *call, const struct json *request, const char *error)
{
	struct json *result = blank_result(call, request);

	if (call->metadata->error.code != ERROR_NONE)
		return reply_metadata_failure(call);
	json_put_cstr(result, "error", error);
	return reply_failed(result);
}

static bool
may_hold_grain(const struct json *request)
{
	JSON_FOREACH (selection, json_get(request, "filters"))
		if (json_given(selection->value, "time_grain") != NULL)
			return true;
	return json_given(request, "base_permalink_key") != NULL;
}

/* A time grain is offered by its dataset's engine; no other selection needs a dataset. */
static bool
bind_graph(struct link_builder *a, bool with_grains)
{
	struct part_names *names = part_names_new(a->call->arena);
	struct datasets *datasets;
	int64_t *ids = NULL;
	size_t count = 0;

	for (size_t i = 0; with_grains && i < a->graph.count; i++) {
		part_names_add(names, a->graph.nodes[i].filter->column);
		if (a->graph.nodes[i].filter->kind == FILTER_TIME_GRAIN)
			*ARENA_PUSH(a->call->arena, ids, count) =
			    a->graph.nodes[i].filter->dataset_id;
	}
	if ((datasets = call_load_datasets(a->call, ids, count, names)) == NULL)
		return false;
	filter_graph_bind(&a->graph, datasets);
	return true;
}

static const char *
apply_one(struct link_builder *a, const struct json *selection)
{
	struct arena *arena = a->call->arena;
	const char *error;
	const struct filter_node *node = filter_graph_find_named(
	    &a->graph, json_get_str(selection, "filter_name_or_id"), &error);
	const struct json *mask;
	struct json *echo;

	if (node == NULL)
		return error;
	if (json_find(a->masks, node->filter->id) != NULL)
		return "the filter is given twice";
	if ((mask = mask_new(arena, node, selection, &error)) == NULL)
		return error;
	json_add(a->masks, node->filter->id, mask);

	json_push(a->applied, echo = filter_describe(arena, node->filter, false));
	json_remove(echo, "targets");
	for (size_t i = 0; i < nitems(kinds); i++)
		json_put(echo, kinds[i], json_get(selection, kinds[i]));
	return NULL;
}

static const char *
keep_base(struct link_builder *a, struct str key)
{
	const struct permalink *base = locate_permalink(a->call->metadata, a->graph.dashboard, key);
	const struct json *masks = base != NULL ? json_get(base->state, "dataMask") : NULL;
	const struct json *params;

	/* Selections that it holds in some other form would be lost without a word. */
	if (base == NULL || state_read(&a->graph, base->state, false).failure != REASON_NONE)
		return "base_permalink_key is unknown, expired, malformed or of another dashboard";
	JSON_FOREACH (mask, masks)
		if ((filter_graph_find(&a->graph, mask->key) != NULL ||
			dashboard_has_customization(a->graph.dashboard, mask->key)) &&
		    json_find(a->masks, mask->key) == NULL)
			json_add(a->masks, mask->key, mask->value);

	/* Templates read these, so the values on offer may depend on them. */
	if (json_count(params = state_link_params(a->call->arena, base->state)) > 0)
		json_put(a->state, "urlParams", params);
	return NULL;
}

static const struct json *
with_range_spelled(struct arena *arena, const struct json *selection)
{
	struct json *copy = json_copy(arena, selection);

	if (json_is(json_get(copy, "time_range"), JSON_STRING))
		time_range_normalize(copy, "time_range");
	return copy;
}

/* Returns why nothing can be applied, or NULL. */
static const char *
collect_masks(struct link_builder *a, const struct json *request)
{
	const struct json *base = json_get(request, "base_permalink_key");
	struct str id = json_scalar_text(json_get(request, "dashboard_id"));
	struct metadata *m = a->call->metadata;
	const struct dashboard *dashboard;

	settings_cache_prefetch(m, id);
	permalink_prefetch_salt(m);
	if ((dashboard = dashboard_find_by_key(m, id)) == NULL)
		return "The dashboard was not found." REPLY_SEND_ID;
	call_note(a->call, "dashboard", dashboard->id);
	if (dashboard->settings_error != NULL)
		return dashboard->settings_error;
	if (!filter_graph_init(&a->graph, a->call->arena, dashboard))
		return FILTER_GRAPH_BAD_IDS;
	if (!bind_graph(a, may_hold_grain(request)))
		return "The dashboard's datasets cannot be read.";
	JSON_FOREACH (selection, json_get(request, "filters")) {
		const char *error =
		    apply_one(a, with_range_spelled(a->call->arena, selection->value));

		if (error != NULL)
			return arena_printf(a->call->arena,
			    "filters[%zu]: %s. Nothing was applied.", selection->index, error);
	}
	return json_is_nothing(base) ? NULL : keep_base(a, str_trim(json_str(base), STR_BLANKS));
}

static struct reply
run(struct call *call, const struct json *request)
{
	struct json *state = json_new_object(call->arena), *result = blank_result(call, request);
	struct link_builder a = { .call = call,
		.state = state,
		.masks = json_put_object(state, "dataMask"),
		.applied = json_new_array(call->arena) };
	const char *error = collect_masks(&a, request);
	struct str key;

	if (error == NULL && json_size(state) > MASKS_MAX_BYTES)
		error = MASKS_TOO_LARGE;
	if (error != NULL)
		return refuse(call, request, error);
	key = permalink_store(
	    call->metadata, permalink_salt(call->metadata), a.graph.dashboard, state);
	if (key.len == 0)
		return reply_metadata_failure(call);
	json_put_cstr(result, "dashboard_url", link_to_permalink(call->arena, call->user, key));
	json_put_str(result, "permalink_key", key);
	json_put(result, "applied_filters", a.applied);
	mask_put_warnings(&a.graph, state, result);
	return reply_ok(result);
}

const struct tool tool_apply_dashboard_filters = {
	.name = "apply_dashboard_filters",
	.title = "Link with filters",
	.description =
	    "Link to a dashboard with these selections; give the user dashboard_url."
	    " All are applied or none, and the saved dashboard does not change. Values are not checked"
	    " against the data, so confirm them first. When a parent changes,"
	    " set or clear its children in the same call.",
	.args = IN_REQUEST(ARG_REQUIRED, request_fields),
	.method = "read",
	.class_name = "Dashboard",
	.writes = WRITES_LINKS,
	.identity_fields = WORDS("dashboard_url", "permalink_key"),
	.app = APP_CALLED,
	.run = run,
};
