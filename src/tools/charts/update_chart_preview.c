#include "service/chart/lookup.h"
#include "service/chart/previews.h"

/* clang-format off */

static const struct arg request_fields[] = {
	{ "dataset_id", ARG_IDENTIFIER, ARG_REQUIRED | ARG_DATASET | ARG_STRICT,
	  .aliases = WORDS("datasource_id"), .description = "ID or UUID." },
	CHART_CONFIG_ARG(ARG_REQUIRED, chart_config_partial_variant),
	{ "form_data_key", ARG_STRING, ARG_NULLABLE | ARG_EXPLORE_KEY | ARG_UP_TO(255),
	  .description = "The state to start from, or its permalink." },
	{ "generate_preview", ARG_BOOLEAN, .description = "Default true." },
	{ "cache_form_data", ARG_BOOLEAN, .flags = ARG_UNLISTED },
	DRAFT_COMMON_ARGS,
};

/* clang-format on */

static const char *
check_request(struct arena *arena, const struct json *request)
{
	if (json_is_false(json_get(request, "generate_preview")) &&
	    json_count(json_get(request, "preview_formats")) > 0)
		return "preview_formats needs generate_preview";
	return preview_check_storing(arena, request);
}

/* The state as a chart.  Its SQL is its author's own, so it never passes as a stored chart's. */
static const struct saved_chart *
chart_of_state(struct metadata *m, const struct explore_state *state)
{
	struct saved_chart *chart = NULL;

	if (state == NULL)
		return NULL;
	if (state->chart_id != 0)
		chart =
		    chart_find_to_explore(m, json_scalar_text(json_int(m->arena, state->chart_id)));
	if (chart == NULL)
		chart = chart_new_unsaved(m->arena);
	chart->stored = NULL;
	chart_take_state(chart, state);
	return chart;
}

static bool
revise(struct chart_draft *draft)
{
	const struct saved_chart *chart = draft->change.chart;

	if (!draft_open_dataset(draft, json_scalar_text(json_get(draft->request, "dataset_id"))))
		return false;
	if (chart != NULL && chart->dataset_id != draft->change.dataset_id)
		form_rebind(&draft->form, datasets_find(draft->datasets, chart->dataset_id));
	draft_apply_config(draft);
	return true;
}

static struct reply
run(struct call *call, const struct json *request)
{
	struct str key = json_get_str(request, "form_data_key");
	struct str permalink_key;
	bool previews = !json_is_false(json_get(request, "generate_preview"));
	const struct explore_state *state = NULL;
	struct chart_draft draft;
	struct reply reply;
	struct json *result;

	if (key.len > 0 &&
	    (reply = chart_lookup_unsaved(call, key, &state, &permalink_key)).is_error)
		return reply;
	draft = draft_begin(call, request, chart_of_state(call->metadata, state));
	if (state == NULL && key.len > 0) {
		draft_fail(&draft, "NotFound",
		    "There is no Explore state with this key; it may have expired.");
		return draft.failure;
	}
	if (!draft_check_scope(&draft) || !revise(&draft) || !draft_run_trial(&draft, previews))
		return draft.failure;
	if ((reply = draft_finish(&draft, false, previews)).is_error)
		return reply;
	result = json_copy(call->arena, reply.body);
	json_put_str(result, "previous_form_data_key", key);
	return reply_ok(result);
}

const struct tool tool_update_chart_preview = {
	.name = "update_chart_preview",
	.title = "Change an unsaved chart",
	.description =
	    "Change a chart that is not saved, and try its query. What the config leaves out stays."
	    " Give the user the new explore_url.",
	.args = IN_REQUEST(ARG_REQUIRED, request_fields, .check_members = check_request),
	.method = "write",
	.class_name = "Chart",
	.title_use = TITLE_TAKEN,
	.writes = WRITES_OBJECTS,
	.identity_fields = draft_identity_fields,
	.app = APP_SHOWN,
	.run = run,
};
