#include "chart/settings.h"
#include "service/chart/draft.h"

#define ADDED_MAX 200
#define FILTERS_MAX 100

static const struct arg *
as_ref(const struct json *sent UNUSED, const char **reason UNUSED)
{
	return &chart_config_ref;
}

static const struct arg *
as_filter(const struct json *sent UNUSED, const char **reason UNUSED)
{
	return chart_common_settings[0].arg.item;
}

/* clang-format off */

static const struct arg request_fields[] = {
	{ "identifier", ARG_IDENTIFIER, ARG_REQUIRED | ARG_SUBJECT | ARG_STRICT,
	  .aliases = WORDS("id", "chart_id") },
	CHART_CONFIG_ARG(ARG_NULLABLE, chart_config_partial_variant),
	{ "add_columns", ARG_LIST, ARG_NULLABLE | ARG_RANGE(1, ADDED_MAX),
	  .item = &(const struct arg){ .type = ARG_OBJECT, .variant = as_ref },
	  .description = "For a table, without config: {name, aggregate} to append." },
	{ "add_filters", ARG_LIST, ARG_NULLABLE | ARG_RANGE(1, FILTERS_MAX),
	  .item = &(const struct arg){ .type = ARG_OBJECT, .variant = as_filter },
	  .description = "Each {column, op, value}." },
	{ "remove_filters", ARG_LIST, ARG_NULLABLE | ARG_RANGE(1, FILTERS_MAX),
	  .item = &(const struct arg){ .type = ARG_STRING, .flags = ARG_RANGE(1, 255) },
	  .description = "Columns; done before add_filters." },
	WORD("time_range", "Such as 2024, Last month or No filter."),
	{ "time_grain", ARG_STRING, ARG_NULLABLE | ARG_RANGE(1, 64),
	  .normalize = setting_word_as_grain, .check_text = setting_check_grain,
	  .description = "Such as month or P1D." },
	WORD("color_scheme", "Such as supersetColors."),
	DRAFT_NAME_ARG,
	{ "dataset_id", ARG_INTEGER, ARG_NULLABLE | ARG_DATASET | ARG_OR_URL,
	  .aliases = WORDS("datasource_id"),
	  .description = "Needs a complete config." },
	{ "generate_preview", ARG_BOOLEAN, .description = "Default true. False saves it." },
	DRAFT_COMMON_ARGS,
};

/* clang-format on */

static bool
has(const struct chart_draft *draft, const char *argument)
{
	return json_given(draft->request, argument) != NULL;
}

static bool
has_patch(const struct chart_draft *draft)
{
	for (const char *const *member = form_patch_members; *member != NULL; member++)
		if (has(draft, *member))
			return true;
	return false;
}

static bool
is_allowed(struct chart_draft *draft, int64_t dataset_id, bool saves)
{
	const struct saved_chart *chart = draft->change.chart;

	if (!has(draft, "config") && !has(draft, "add_columns") && !has(draft, "chart_name") &&
	    !has(draft, "dataset_id") && !has_patch(draft))
		return draft_fail(draft, "ValidationError",
		    "Give at least one of config, add_columns, add_filters, remove_filters, time_range,"
		    " time_grain, color_scheme, chart_name and dataset_id.");
	for (const char *const *member = form_patch_members; *member != NULL; member++)
		if (has(draft, *member) &&
		    json_given(json_get(draft->request, "config"), *member) != NULL)
			return draft_fail(draft, "ValidationError",
			    "Give %s in config or beside it, not both.", *member);
	if (has(draft, "config") && has(draft, "add_columns"))
		return draft_fail(
		    draft, "ValidationError", "Give config or add_columns, not both.");
	if (dataset_id != chart->dataset_id && !has(draft, "config"))
		return draft_fail(draft, "ValidationError",
		    "Another dataset needs a complete config: the chart type, and all its columns and"
		    " metrics on that dataset.");
	if (saves && chart->is_managed_externally)
		return draft_fail(
		    draft, "ValidationError", "This chart is managed outside Superset.");
	return true;
}

static bool
revise(struct chart_draft *draft, int64_t dataset_id, bool saves)
{
	const struct saved_chart *chart = draft->change.chart;
	bool changes_form = has(draft, "config") || has(draft, "add_columns") || has_patch(draft);

	if (saves && !changes_form)
		return true;
	if (chart_params_are_unreadable(draft->call->metadata, chart))
		return draft_fail(draft, "ValidationError",
		    "The chart's saved settings cannot be read, and would be lost. Save it once in Explore.");
	if (!draft_open_dataset(draft, json_scalar_text(json_int(draft->call->arena, dataset_id))))
		return false;
	if (!changes_form)
		return true;
	if (dataset_id != chart->dataset_id)
		form_rebind(&draft->form, datasets_find(draft->datasets, chart->dataset_id));
	if (has(draft, "config"))
		draft_apply_config(draft);
	else if (has(draft, "add_columns"))
		form_add_columns(&draft->form,
		    chart_config_clean(&(struct arg){ .type = ARG_LIST, .item = &chart_config_ref },
			json_get(draft->request, "add_columns"), draft->form.warnings));
	else
		draft->is_patch = true;
	if (has_patch(draft) && draft->form.user_error == NULL)
		form_patch(&draft->form, draft->request);
	return draft_run_trial(draft, saves) && (!saves || draft_take_query_context(draft));
}

static struct reply
run(struct call *call, const struct json *request)
{
	bool saves =
	    json_is_false(json_get(request, "generate_preview")) || call->attempt.is_dry_run;
	const struct saved_chart *chart;
	struct chart_draft draft;
	int64_t dataset_id;

	if (saves && call->scope.constrains)
		return reply_out_of_scope(call, "a chart can only be previewed under its filters");
	chart =
	    chart_find_to_change(call->metadata, json_scalar_text(json_get(request, "identifier")));
	draft = draft_begin(call, request, chart);
	if (chart == NULL) {
		draft_fail(&draft, "NotFound",
		    "There is no such chart, or this user may not open it." REPLY_SEND_KEY);
		return draft.failure;
	}
	if (saves && !chart->is_editor && call->user->options->hooks == HOOKS_NONE)
		return reply_denied(call,
		    "Permission denied for update_chart: only its editors may save this chart.");
	dataset_id = json_int_or(json_get(request, "dataset_id"), chart->dataset_id);
	if (!is_allowed(&draft, dataset_id, saves) || !draft_take_name(&draft) ||
	    !revise(&draft, dataset_id, saves))
		return draft.failure;
	if (!saves && has(&draft, "chart_name"))
		form_warn(&draft.form, "The link shows the saved name until the chart is saved.");
	return draft_finish(&draft, saves, true);
}

const struct tool tool_update_chart = {
	.name = "update_chart",
	.title = "Change a chart",
	.description =
	    "Change a chart's config, name or dataset. By default nothing is saved, and"
	    " explore_url shows the change. What a config leaves out stays; another type or dataset"
	    " needs the required fields. Filters, time_range, time_grain and color_scheme need no"
	    " config, and suit any type.",
	.args = IN_REQUEST(ARG_REQUIRED, request_fields),
	.method = "write",
	.class_name = "Chart",
	.writes = WRITES_OBJECTS,
	.is_destructive = true,
	.identity_fields = draft_identity_fields,
	.app = APP_SHOWN,
	.run = run,
};
