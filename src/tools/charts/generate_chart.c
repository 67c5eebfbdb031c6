#include "schema/display_text.h"
#include "service/chart/draft.h"

/* clang-format off */

static const struct arg request_fields[] = {
	{ "dataset_id", ARG_IDENTIFIER, ARG_REQUIRED | ARG_DATASET | ARG_STRICT,
	  .aliases = WORDS("datasource_id") },
	CHART_CONFIG_ARG(ARG_REQUIRED, chart_config_variant),
	DRAFT_NAME_ARG,
	{ "save_chart", ARG_BOOLEAN, .description = "Default false." },
	{ "generate_preview", ARG_BOOLEAN, .description = "Default true." },
	DRAFT_COMMON_ARGS,
};

/* clang-format on */

static struct reply
run(struct call *call, const struct json *request)
{
	struct chart_draft draft = draft_begin(call, request, NULL);
	bool previews = !json_is_false(json_get(request, "generate_preview"));
	bool saves = json_is_true(json_get(request, "save_chart")) || call->attempt.is_dry_run;

	if (!saves && !previews) {
		draft_fail(
		    &draft, "ValidationError", "Set save_chart or generate_preview to true.");
		return draft.failure;
	}
	if (!draft_check_scope(&draft) || !draft_take_name(&draft) ||
	    !draft_open_dataset(&draft, json_scalar_text(json_get(request, "dataset_id"))))
		return draft.failure;
	draft_apply_config(&draft);
	if (!draft_run_trial(&draft, previews) || (saves && !draft_take_query_context(&draft)))
		return draft.failure;
	if (!previews && json_count(json_get(request, "preview_formats")) > 0)
		form_warn(&draft.form, "preview_formats has no effect without generate_preview.");
	draft_default_name(&draft);
	return draft_finish(&draft, saves, previews);
}

const struct tool tool_generate_chart = {
	.name = "generate_chart",
	.title = "Make a chart",
	.description =
	    "Make a chart on a dataset, and try its query. By default nothing is saved: give the user"
	    " the explore_url. Set save_chart only if asked to.",
	.args = IN_REQUEST(ARG_REQUIRED, request_fields),
	.method = "write",
	.class_name = "Chart",
	.writes = WRITES_OBJECTS,
	.identity_fields = draft_identity_fields,
	.app = APP_SHOWN,
	.run = run,
};
