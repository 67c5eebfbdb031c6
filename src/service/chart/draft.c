#include <sys/param.h>

#include "base/log.h"
#include "chart/query_object.h"
#include "chart/query_steps.h"
#include "chart/revisions.h"
#include "chart/saved_query.h"
#include "engine/validate_sql.h"
#include "service/chart/draft.h"
#include "service/chart/queries.h"
#include "service/chart/result.h"

#define NAME_CHARACTERS 250 /* the width of Superset's column */
#define GENERATED_NAME_CHARACTERS 200
#define AXIS_ROWS 1000 /* in which a trial looks for a null on the axis */

const struct arg draft_preview_format = { .type = ARG_STRING,
	.choices = WORDS("url", "ascii", "table", "vega_lite") };

const char *const draft_identity_fields[] = { "chart", "explore_url", "form_data_key", "success",
	NULL };

struct chart_draft
draft_begin(struct call *call, const struct json *request, const struct saved_chart *chart)
{
	struct arena *arena = call->arena;
	bool has_params = chart != NULL && json_is(chart->params, JSON_OBJECT);
	struct json *data = has_params ? json_copy(arena, chart->params) : json_new_object(arena);

	if (chart != NULL) {
		json_put_str(data, "viz_type", chart->viz_type);
		if (chart->id != 0)
			json_put_int(data, "slice_id", chart->id);
		else
			json_remove(data, "slice_id");
		dataset_put_in_form(data, chart->dataset_id);
	}
	return (struct chart_draft){ .call = call,
		.request = request,
		.change.chart = chart,
		.saved = json_copy(arena, data),
		.form = { .arena = arena,
		    .user = call->user,
		    .data = data,
		    .warnings = json_new_array(arena) } };
}

static struct reply
refusal(const struct chart_draft *draft, const char *type, const char *code, const char *message)
{
	return reply_failed(chart_result_failure(
	    draft, reply_chart_error_body(draft->call, type, code, message, message)));
}

bool
draft_fail(struct chart_draft *draft, const char *type, const char *format, ...)
{
	return reply_stop(draft->call, &draft->failure,
	    refusal(draft, type, NULL, FORMAT_ARGS(draft->call->arena, format)));
}

bool
draft_take_name(struct chart_draft *draft)
{
	struct str name = json_get_str(draft->request, "chart_name");

	if (name.ptr != NULL)
		draft->change.name = display_text_take(draft->form.warnings, "chart_name", name);
	return str_count_characters(draft->change.name) <= NAME_CHARACTERS ||
	    draft_fail(draft, "ValidationError", "Superset stores at most %d characters of a name.",
		NAME_CHARACTERS);
}

void
draft_default_name(struct chart_draft *draft)
{
	if (draft->change.name.len == 0)
		draft->change.name = str_first_characters(
		    display_text_clean(draft->call->arena, chart_result_subject(draft)),
		    GENERATED_NAME_CHARACTERS);
}

/* With custom hooks a grant proves nothing, so Superset must show the user the dataset. */
bool
draft_open_dataset(struct chart_draft *draft, struct str identifier)
{
	struct call *call = draft->call;
	const struct saved_chart *chart = draft->change.chart;
	int64_t ids[] = { 0, chart != NULL ? chart->dataset_id : 0 };
	struct part_names *names = part_names_new(call->arena);

	part_names_add_tree(names, draft->request);
	part_names_add_tree(names, draft->saved);
	if (call->user->options->hooks == HOOKS_CUSTOM || !str_to_int(identifier, &ids[0]))
		ids[0] = dataset_find_id(call->metadata, identifier);
	draft->datasets = call_load_datasets(call, ids, nitems(ids), names);
	draft->grant = access_dataset(draft->datasets, ids[0]);
	if (draft->grant == NULL)
		return draft_fail(draft, "DatasetNotAccessible",
		    "There is no such dataset, or this user may not read it." REPLY_SEND_KEY);
	draft->form.dataset = grant_dataset(draft->grant);
	draft->form.may_hide_rows = validate_may_hide_rows(draft->grant);
	draft->form.saved = chart != NULL && chart->dataset_id == ids[0] ? draft->saved : NULL;
	draft->change.dataset_id = ids[0];
	return true;
}

void
draft_apply_config(struct chart_draft *draft)
{
	const struct json *config = json_get(draft->request, "config");
	const struct chart_type *type = chart_type_find(json_get_str(config, "chart_type"));
	const struct arg *whole = chart_config_arg(type, false);
	bool has_roles = draft->form.saved != NULL && form_has_type(&draft->form, type);
	const char *obstacle = chart_type_obstacle(type, draft->call->user);

	if (obstacle != NULL) {
		form_fail(&draft->form, "%s", obstacle);
		return;
	}
	for (const struct arg *role = whole->fields; !has_roles && role->name != NULL; role++)
		if ((role->flags & ARG_REQUIRED) != 0 && form_setting(config, role->name) == NULL) {
			form_fail(&draft->form,
			    "config.%s is required, since the chart's type or dataset changes.",
			    role->name);
			return;
		}
	form_apply(&draft->form, type, chart_config_clean(whole, config, draft->form.warnings));
}

static const struct json *
with_form_data(const struct chart_draft *draft, const struct json *context)
{
	struct json *copy;

	if (json_get(context, "form_data") == NULL)
		return context;
	json_put(copy = json_copy(draft->call->arena, context), "form_data", draft->form.data);
	return copy;
}

/* For a query that is not built here: patch the saved one, or drop it if it is of no use. */
static bool
patch_query_context(struct chart_draft *draft, const struct json *saved, const char *unbuilt)
{
	struct arena *arena = draft->call->arena;
	const char *error;

	if (saved_queries(arena, draft->saved, saved, draft->change.dataset_id, false, &error) !=
	    NULL) {
		draft->change.query_context =
		    saved_context_patched(arena, saved, draft->saved, draft->form.data);
		return draft->change.query_context != NULL;
	}
	form_warn(&draft->form,
	    "The chart has no saved query, since %s. For reports, save it once in Explore.",
	    unbuilt);
	return true;
}

static const struct json *
build_query_context(const struct chart_draft *draft, const char **error)
{
	struct arena *arena = draft->call->arena;
	struct json *context = chart_query_context(
	    arena, draft->call->user, draft->form.data, draft->change.dataset_id, error);
	const struct json *queries = chart_revise(arena, draft->call->user->release,
	    draft->form.data, json_get(context, "queries"), error);

	if (queries == NULL)
		return NULL;
	json_put(context, "queries", queries);
	return context;
}

bool
draft_take_query_context(struct chart_draft *draft)
{
	const struct saved_chart *chart = draft->change.chart;
	const struct json *saved = chart != NULL ? chart->query_context : NULL, *built;
	struct arena *arena = draft->call->arena;
	const char *error, *stale;

	built = build_query_context(draft, &error);
	draft->change.query_context = built;
	if (form_changes_styles_only(arena, draft->saved, draft->form.data)) {
		if ((built == NULL && !draft->is_patch) ||
		    saved_queries(arena, draft->saved, saved, draft->change.dataset_id, false,
			&error) != NULL)
			draft->change.query_context =
			    draft->is_patch ? with_form_data(draft, saved) : saved;
		return true;
	}
	if (draft->is_patch && chart != NULL &&
	    chart_queries_may_differ(draft->call->user, chart->viz_type) &&
	    saved_queries(arena, draft->saved, saved, draft->change.dataset_id, false, &stale) !=
		NULL) {
		built = NULL;
		error = "this release may build it in its own way";
	}
	return built != NULL || (draft->is_patch && patch_query_context(draft, saved, error)) ||
	    draft_fail(draft, "ValidationError",
		"This change needs a new saved query, and %s. Nothing was stored; preview the change,"
		" and save it in Explore.",
		error);
}

bool
draft_wants_rows(const struct chart_draft *draft)
{
	JSON_FOREACH (format, json_get(draft->request, "preview_formats"))
		if (!json_is_text(format->value, "url"))
			return true;
	return false;
}

bool
draft_check_scope(struct chart_draft *draft)
{
	struct call *call = draft->call;

	if (!call->scope.constrains || !draft_wants_rows(draft))
		return true;
	draft->failure =
	    reply_out_of_scope(call, "a preview with data would not carry the dashboard's filters");
	return false;
}

static bool
fail_trial(struct chart_draft *draft)
{
	const struct error *error = &draft->trial.error;
	struct call *call = draft->call;
	struct wording said = error_wording(call->arena, TRYING_CHART, error);

	if (error_is_query_failure(error->code))
		log_warning("%s: the trial query failed: %s", call->tool->name, error->for_log);
	if (error_has_standard_reply(error->code))
		draft->failure = reply_error(call, error);
	else if (said.type != NULL)
		draft_fail(draft, said.type, "%s", said.message);
	else
		draft->failure =
		    refusal(draft, "compile_error", "CHART_COMPILE_FAILED", said.message);
	return false;
}

/*
 * The label of an axis whose nulls the chart leaves out, or STR_NONE.  Under a dashboard's filters
 * the trial, which lacks them, must tell nothing of its rows.
 */
static struct str
axis_without_nulls(const struct call *call, const struct json *query)
{
	if (call->user->release->revises_charts || call->scope.constrains)
		return STR_NONE;
	return json_str(json_at(json_get(steps_find_pivot(query), "index"), 0));
}

static void
warn_of_null_axis(struct chart_draft *draft, struct str axis)
{
	const struct cell_table *table = &draft->trial.table;
	size_t column = cell_table_column(table, axis);

	for (size_t row = 0; column < table->width && row < table->height; row++)
		if (cell_is_null(&cell_table_row(table, row)[column])) {
			form_warn(&draft->form,
			    "Rows whose axis is null are left out, so the chart may not add up to the"
			    " total. query_dataset gives those rows.");
			return;
		}
}

bool
draft_run_trial(struct chart_draft *draft, bool for_previews)
{
	const struct saved_chart *chart = draft->change.chart;
	bool wants_rows = for_previews && draft_wants_rows(draft);
	int64_t limit, kept = wants_rows ? DRAFT_PREVIEW_ROWS : 1;
	const char *error = draft->form.user_error;
	struct json *query =
	    error == NULL ? chart_trial_query(draft->call->arena, draft->form.data, &error) : NULL;
	struct str axis = axis_without_nulls(draft->call, query);
	int64_t most = axis.len > 0 ? AXIS_ROWS : kept;

	if (query == NULL && (!draft->is_patch || draft->form.user_error != NULL))
		return draft_fail(draft, "ValidationError", "%s", error);

	draft->change.form_data = draft->form.data;
	if (query == NULL) {
		form_warn(&draft->form, "The change was not tried, since %s.", error);
		return true;
	}
	if (!wants_rows &&
	    form_changes_styles_only(draft->call->arena, draft->saved, draft->form.data))
		return true;

	/* Previews are drawn from rows that are not pivoted. */
	json_remove(query, "post_processing");
	if (!json_to_int(json_get(query, "row_limit"), &limit) || limit < 1 || limit > most)
		json_put_int(query, "row_limit", most);

	/* A config's SQL was inspected on its way into the form data.  Unsaved state's was not. */
	draft->trial = result_table_run(draft->call, draft->grant, query,
	    (struct query_origin){ .stored = chart != NULL ? chart->stored : NULL,
		.has_callers_condition = chart != NULL && chart->stored == NULL &&
		    chart_query_has_sql_condition(query) });
	draft->has_preview_rows = wants_rows;
	if (draft->trial.error.code != ERROR_NONE)
		return fail_trial(draft);
	if (axis.len > 0)
		warn_of_null_axis(draft, axis);
	draft->trial.table.height = MIN(draft->trial.table.height, (size_t)kept);
	return true;
}

static void
fail_saving(struct chart_draft *draft, enum error_code code)
{
	struct call *call = draft->call;
	struct wording said =
	    error_wording(call->arena, SAVING_CHART, &(struct error){ .code = code });

	if (code == ERROR_METADATA)
		draft->failure = reply_metadata_failure(call);
	else if (code == ERROR_DENIED)
		draft->failure = reply_denied(call,
		    "Permission denied for %s: this user may not store this chart.",
		    call->tool->name);
	else
		draft->failure = refusal(draft, said.type, NULL, said.message);
}

/* Explore lays a link's controls over the saved ones, so one that was removed would come back. */
static const struct json *
preview_data(const struct chart_draft *draft)
{
	struct json *data = json_copy(draft->call->arena, draft->form.data);

	JSON_FOREACH (control, draft->saved)
		if (json_find(data, control->key) == NULL)
			json_add(data, control->key, NULL);
	return data;
}

struct reply
draft_finish(struct chart_draft *draft, bool saves, bool with_previews)
{
	struct metadata *m = draft->call->metadata;
	struct chart_save_result saving;

	if (!saves)
		draft->change.form_data = preview_data(draft);
	saving = saves ? chart_save(m, &draft->change) : chart_store_preview(m, &draft->change);
	if (saving.code == ERROR_NONE)
		return reply_ok(chart_result(draft, &saving, with_previews));
	fail_saving(draft, saving.code);
	return draft->failure;
}
