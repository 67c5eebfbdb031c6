#include <sys/param.h>

#include "chart/legacy_query.h"
#include "chart/query_object.h"
#include "chart/query_steps.h"
#include "chart/revisions.h"
#include "chart/type.h"
#include "query/caller_form.h"
#include "query/object.h"
#include "service/chart/queries.h"
#include "service/dashboard/locate.h"
#include "service/result_reply.h"

const char *
chart_queries_check(struct arena *arena UNUSED, const struct json *request)
{
	if (json_is_nothing(json_get(request, "identifier")) &&
	    object_is_blank(json_get(request, "form_data_key")))
		return "send identifier or form_data_key";
	return NULL;
}

bool
chart_queries_fail(struct chart_queries *job, const char *type, const char *message)
{
	return reply_stop(job->call, &job->failure, reply_chart_error(job->call, type, message));
}

static bool
refuse_scope(struct chart_queries *job, const char *error)
{
	return reply_stop(job->call, &job->failure, reply_out_of_scope(job->call, error));
}

static bool
fetch_unsaved(struct chart_queries *job, struct str key)
{
	struct call *call = job->call;

	if (call->scope.constrains)
		return refuse_scope(job, "unsaved state is not on the dashboard");
	if (call->user->guest != NULL)
		return chart_queries_fail(job, "NotFound", "A guest cannot use form_data_key.");
	if ((job->failure = chart_lookup_unsaved(call, key, &job->unsaved, &job->explore_permalink))
		.is_error)
		return false;
	return job->unsaved != NULL ||
	    chart_queries_fail(
		job, "NotFound", "There is no Explore state with this key; it may have expired.");
}

/* Find the dashboard that the caller names, or else the dashboard on screen. */
static bool
find_dashboard(struct chart_queries *job)
{
	struct call *call = job->call;
	struct str key = json_get_str(job->request, "permalink_key");
	const struct json *typed = json_get(job->request, "filter_state");
	int64_t id = call->scope.constrains ? call->scope.dashboard_id : 0;
	bool is_named = json_to_int(json_get(job->request, "dashboard_id"), &id);

	if (!is_named && !call->scope.constrains && key.len == 0)
		return json_is_nothing(typed) ||
		    chart_queries_fail(job, "ValidationError",
			"filter_state needs the dashboard_id that it is for.");
	if (is_named || call->scope.constrains)
		job->dashboard = dashboard_find_by_id(call->metadata, id);
	else
		job->dashboard = locate_dashboard(call->metadata, STR_NONE, key).dashboard;
	if (call->scope.constrains && (job->dashboard == NULL || id != call->scope.dashboard_id))
		return refuse_scope(job, "that is not the dashboard on screen");
	if (job->dashboard == NULL)
		return chart_queries_fail(job, "NotFound",
		    "There is no such dashboard or permalink that this user may open.");
	if (key.len > 0 &&
	    (job->source.permalink = locate_permalink(call->metadata, job->dashboard, key)) == NULL)
		return chart_queries_fail(
		    job, "NotFound", "The dashboard has no permalink with this key.");
	if (key.len == 0)
		job->source.typed = typed;
	else if (locate_has_two_states(call->arena, job->source.permalink, typed))
		return chart_queries_fail(job, "ValidationError", LOCATE_TWO_STATES);

	/* What is on screen takes the place of the defaults. */
	job->takes_selections = key.len > 0 || !json_is_nothing(typed) || !call->scope.constrains;
	return true;
}

static bool
find_chart(struct chart_queries *job)
{
	struct call *call = job->call;
	const struct json *identifier = json_get(job->request, "identifier");

	if (job->unsaved != NULL && job->dashboard != NULL)
		return chart_queries_fail(
		    job, "ValidationError", "Unsaved state is on no dashboard.");
	if (json_is_nothing(identifier)) {
		job->chart = chart_new_unsaved(call->arena);
		return true;
	}
	if (job->dashboard != NULL || call->user->guest != NULL)
		job->chart =
		    chart_lookup(call->metadata, json_scalar_text(identifier), &job->dashboard);
	else
		job->chart = chart_find_to_explore(call->metadata, json_scalar_text(identifier));
	if (job->chart == NULL && call->scope.constrains)
		return refuse_scope(job, "the chart is not on the dashboard on screen");
	return job->chart != NULL ||
	    chart_queries_fail(job, "NotFound",
		reply_advise_on_name(call->arena,
		    job->takes_selections ?
			"The dashboard has no such chart." :
			"There is no such chart that this user may open. If it is on a dashboard, pass dashboard_id.",
		    json_scalar_text(identifier), REPLY_SEND_KEY));
}

static bool
get_grant(struct chart_queries *job)
{
	struct call *call = job->call;
	struct saved_chart *chart = job->chart;

	if (job->unsaved != NULL) {
		const struct explore_state *state =
		    explore_state_of(call->metadata, job->unsaved->form_data);

		if (!chart_take_state(chart, state))
			return chart_queries_fail(job, "NotFound", CHART_OTHER_STATE);
		if (state->dataset_name.ptr == NULL)
			chart->dataset_id = 0;

		/* The query is built from the state alone. */
		chart->viz_type = json_get_str(chart->params, "viz_type");
	}
	return chart_queries_take_grant(
	    job, chart_load_dataset(call, chart, job->dashboard, job->request));
}

bool
chart_queries_take_grant(struct chart_queries *job, const struct datasets *datasets)
{
	job->grant = access_chart(datasets, job->dashboard, job->chart->dataset_id);
	return job->grant != NULL ||
	    chart_queries_fail(job, "DatasetNotAccessible",
		"The chart's dataset is gone, or this user may not query it.");
}

bool
chart_queries_select(struct chart_queries *job, struct dashboard_selection *shared)
{
	struct call *call = job->call;

	return chart_selection_init(call, &job->selection, shared, job->chart, &job->failure) &&
	    chart_selection_check_groups(
		call, &job->selection, grant_dataset(job->grant), &job->failure) &&
	    chart_selection_resolve(call, &job->selection, &job->failure);
}

static bool
load_selection(struct chart_queries *job)
{
	struct call *call = job->call;
	struct dashboard_selection *shared = ARENA_NEW(call->arena, struct dashboard_selection);
	struct placements *placements = ARENA_NEW(call->arena, struct placements);

	*placements =
	    placements_of(call->arena, dashboard_read_layout(call->metadata, job->dashboard->id));
	return dashboard_selection_load(
		   call, shared, job->dashboard, placements, job->source, &job->failure) &&
	    chart_queries_select(job, shared);
}

void
chart_queries_add_insight(struct chart_queries *job, const char *text)
{
	if (!json_lists(job->insights, str_from(text)))
		json_push_cstr(job->insights, text);
}

static bool
refuse_conditions(struct chart_queries *job, const char *error)
{
	return chart_queries_fail(
	    job, "ValidationError", arena_printf(job->call->arena, "%s.", error));
}

/* The dashboard's selections, then the caller's own, all within what is on screen. */
static bool
gather_conditions(struct chart_queries *job)
{
	struct call *call = job->call;
	struct extra_form_data *own = &job->extra, bounds = extra_form_new(call->arena, job->grant);
	const struct json *form;
	const char *error;

	*own = extra_form_new(call->arena, job->grant);
	if (job->takes_selections)
		extra_form_add_selection(own, &job->selection.conditions);
	if ((error = caller_form(call->arena, json_get(job->request, "extra_form_data"), &form)) !=
		NULL ||
	    (error = extra_form_add_form(own, form)) != NULL)
		return refuse_conditions(job, error);
	job->demands_grain = json_get(form, "time_grain_sqla") != NULL;
	job->demands_time_column = !object_is_blank(json_get(form, "granularity_sqla"));
	if (job->demands_time_column)
		job->selection.customizations.time_column = STR_NONE;
	if (call->scope.constrains &&
	    (error = extra_form_add_form(&bounds, chart_filters_on_screen(call, job->chart->id))) !=
		NULL)
		return refuse_scope(job, error);
	return extra_form_within(own, &bounds) ||
	    refuse_scope(job, "its time settings cannot be replaced");
}

/* explore_json takes no time column from a filter, and adds a range to the time filters. */
static void
merge_legacy_times(struct chart_queries *job, struct json *form)
{
	struct conditions *added = &job->extra.added;
	const struct json *saved = json_get(form, "extra_form_data");
	struct json *extra =
	    json_copy(job->call->arena, json_is(saved, JSON_OBJECT) ? saved : NULL);

	if (job->demands_time_column)
		json_put_str(form, "granularity_sqla", added->time_column);
	else if (added->time_column.len > 0 && job->selection.customizations.time_column.len == 0)
		chart_queries_add_insight(job,
		    "As on the dashboard, the choice of a time column does not reach this chart.");
	added->time_column = STR_NONE;
	if (added->time_range.len > 0)
		json_put_str(extra, "time_range", added->time_range);
	json_put(form, "extra_form_data", extra);
	legacy_clean_form(form);
}

/* The form data as the page has it: a dashboard's conditions replace the saved ones. */
static struct json *
page_form(struct chart_queries *job)
{
	struct json *form = json_copy(job->call->arena, job->chart->params);

	json_put_str(form, "viz_type", job->chart->viz_type);
	if (job->dashboard != NULL) {
		json_remove(form, "extra_filters");
		json_remove(form, "extra_form_data");
	}
	if (chart_viz_is_legacy(job->chart->viz_type)) {
		merge_legacy_times(job, form);
	} else if (job->dashboard != NULL) {
		json_remove(form, "filters");
		json_remove(form, "having");
	}
	return form;
}

static const struct json *
fresh_saved_queries(struct chart_queries *job, const struct json *form, const char **error)
{
	if (job->unsaved != NULL)
		*error = "unsaved state has no saved query";
	else if (customizations_regroup(&job->selection.customizations))
		*error = "its saved query lacks the dashboard's group by";
	else
		return saved_queries(job->call->arena, form, job->chart->query_context,
		    job->chart->dataset_id, job->extra.added.time_range.len > 0, error);
	return NULL;
}

bool
chart_queries_may_differ(const struct user *user, struct str viz_type)
{
	const struct chart_type *type = chart_type_of(viz_type);

	return type != NULL && type->varies_by_release && user->release->revises_charts;
}

static bool
prefers_saved_queries(struct chart_queries *job, const struct json *form)
{
	const char *error;

	return chart_queries_may_differ(job->call->user, job->chart->viz_type) &&
	    (chart_viz_is_legacy(job->chart->viz_type) ||
		fresh_saved_queries(job, form, &error) != NULL);
}

static bool
take_saved_queries(struct chart_queries *job, const struct json *form, const char *unbuilt)
{
	struct arena *arena = job->call->arena;
	const char *error;
	const struct json *saved = fresh_saved_queries(job, form, &error);

	if (saved == NULL)
		return chart_queries_fail(job, "MissingQueryContext",
		    arena_printf(
			arena, "The chart's rows cannot be had: %s, and %s.", unbuilt, error));
	job->queries = chart_revise(arena, job->call->user->release, form, saved, &error);
	if (job->queries == NULL)
		return chart_queries_fail(job, "MissingQueryContext",
		    arena_printf(arena,
			"The chart's rows cannot be had: %s, and the saved query may be an earlier"
			" release's.",
			error));
	chart_queries_add_insight(job,
	    arena_printf(
		arena, "The rows are those of the chart's saved query, since %s.", unbuilt));
	return true;
}

bool
chart_query_has_sql_condition(const struct json *query)
{
	const struct json *extras = json_get(query, "extras");
	const struct json *series = json_get(query, "series_columns");

	JSON_FOREACH (column, json_count(series) > 0 ? series : json_get(query, "columns"))
		if (json_is(column->value, JSON_OBJECT) &&
		    !object_is_blank(json_get(query, "series_limit")))
			return true;
	JSON_FOREACH (filter, json_get(query, "filters"))
		if (json_is(json_get(filter->value, "col"), JSON_OBJECT))
			return true;
	return !object_is_blank(json_get(extras, "where")) ||
	    !object_is_blank(json_get(extras, "having"));
}

static void
explain_rows(struct chart_queries *job, const struct json *form)
{
	const struct chart_type *type = chart_type_of(job->chart->viz_type);

	job->has_unsure_order = chart_queries_may_differ(job->call->user, job->chart->viz_type);
	if (job->has_unsure_order)
		chart_queries_add_insight(job,
		    "The query follows Superset 4.1's rules for this type. This release may order the"
		    " rows otherwise.");
	if (type->insight != NULL)
		chart_queries_add_insight(job, type->insight);
	if (type->explain_rows != NULL)
		type->explain_rows(form, job->insights);
}

static void
explain_customizations(struct chart_queries *job)
{
	const struct customizations *c = &job->selection.customizations;

	if (customizations_regroup(c))
		chart_queries_add_insight(
		    job, "A chart customization on the dashboard replaces the chart's dimensions.");
	if (c->time_grain.len > 0 && !job->demands_grain)
		chart_queries_add_insight(
		    job, "A chart customization on the dashboard chooses the time grain.");
	if (c->time_column.len > 0)
		chart_queries_add_insight(
		    job, "A chart customization on the dashboard chooses the time column.");
	if (c->has_unused)
		chart_queries_add_insight(job,
		    "As on the dashboard, some chart customizations have no effect on this chart.");
}

static bool
find_queries(struct chart_queries *job)
{
	struct page_view view = page_view_of(job->call->user);
	const char *error;
	struct json *own, *form;

	if (job->chart->params == NULL)
		return chart_queries_fail(
		    job, "ParseError", "The chart's saved settings cannot be read.");
	own = page_form(job);
	form = customizations_apply(&job->selection.customizations, job->call->arena, own);
	explain_customizations(job);
	job->origin = (struct query_origin){ .chart_id = job->unsaved == NULL ? job->chart->id : 0,
		.dashboard_id = job->dashboard != NULL ? job->dashboard->id : 0,
		.form_data = form,
		.stored = job->unsaved == NULL ? job->chart->stored : NULL,
		.has_callers_condition = job->extra.has_sql };
	if (prefers_saved_queries(job, own))
		return take_saved_queries(job, own, "this release may build it in its own way");
	view.time_grain = job->extra.added.time_grain;
	view.time_range = job->extra.added.time_range;
	job->queries = chart_queries_in(job->call->arena, form, &view, &error);
	job->queries =
	    chart_revise(job->call->arena, job->call->user->release, form, job->queries, &error);
	if (job->queries == NULL)
		return take_saved_queries(job, own, error);
	explain_rows(job, form);
	job->extra.added.time_grain = STR_NONE;
	JSON_FOREACH (query, job->queries)
		job->origin.has_callers_condition |=
		    job->unsaved != NULL && chart_query_has_sql_condition(query->value);
	return true;
}

static void
report_conditions(struct chart_queries *job, const struct json *x_axis)
{
	struct arena *arena = job->call->arena;

	job->report = (struct extra_form_report){ json_new_array(arena), json_new_array(arena),
		user_is_restricted(job->call->user) };
	extra_form_report(&job->report, &job->extra, json_at(job->queries, 0), x_axis);
	extra_form_report_missed(&job->report, &job->selection.elsewhere, SELECTION_MISSES);
	if (json_count(job->report.ignored) > 0)
		chart_queries_add_insight(job, CHART_QUERIES_IGNORED);
}

/* A legacy type's query already holds the time range. */
static const char *
add_conditions(const struct chart_queries *job, const struct json *query, const struct json *x_axis,
    struct json **out)
{
	struct extra_form_data extra = job->extra;

	if (chart_viz_is_legacy(job->chart->viz_type)) {
		extra.added.time_range = STR_NONE;
		PREDICATES_FOREACH (filter, extra.added.filters)
			if (legacy_displaces(query, filter->column))
				return "A filter on the time column cannot be joined with the chart's time filters";
	}
	return extra_form_apply(&extra, query, x_axis, out);
}

static bool
apply_extra_form_data(struct chart_queries *job)
{
	const struct json *x_axis = json_get(job->origin.form_data, "x_axis");
	const struct json *limit = json_get(job->request, "limit");

	for (size_t i = 0; i < json_count(job->queries); i++) {
		struct json *query;
		const char *error = add_conditions(job, json_at(job->queries, i), x_axis, &query);

		if (error != NULL)
			return job->call->scope.constrains ? refuse_scope(job, error) :
							     refuse_conditions(job, error);
		if (!json_is_nothing(limit) && !steps_mix_rows(query) && !job->has_unsure_order &&
		    !json_is_true(json_get(query, "is_rowcount")))
			json_put(query, "row_limit", limit);
		json_remove(query, "annotation_layers");
		json_set_at(job->queries, i, query);
	}
	if (job->demands_grain &&
	    !extra_form_takes_grain(job->extra.dataset, json_at(job->queries, 0)))
		return refuse_conditions(job, EXTRA_FORM_NO_GRAIN);
	report_conditions(job, x_axis);
	return true;
}

struct chart_queries *
chart_queries_new(struct call *call, const struct json *request)
{
	struct chart_queries *job = ARENA_NEW(call->arena, struct chart_queries);

	job->call = call;
	job->request = request;
	job->insights = json_new_array(call->arena);
	return job;
}

bool
chart_queries_find(struct chart_queries *job)
{
	struct str key = json_get_str(job->request, "form_data_key");

	return (key.len == 0 || fetch_unsaved(job, key)) && find_dashboard(job) &&
	    find_chart(job) && get_grant(job) && (!job->takes_selections || load_selection(job));
}

bool
chart_queries_build(struct chart_queries *job)
{
	return gather_conditions(job) && find_queries(job) && apply_extra_form_data(job);
}

/* Whether Superset takes the totals depends on their Python type, which facetd cannot see. */
static bool
check_shares(struct chart_queries *job)
{
	size_t totals = chart_totals_query(job->call->user->release, job->queries);

	return totals == 0 ||
	    chart_shares_fit(
		json_at(job->queries, 0), &job->results[0].table, &job->results[totals].table) ||
	    chart_queries_fail(job, "UnsupportedChart",
		"The chart's rows cannot be had: this release may take a percent metric as a share"
		" of its total, and the chart's rows do not add up to that. Use query_dataset.");
}

bool
chart_queries_run(struct chart_queries *job)
{
	struct call *call = job->call;
	size_t limit = (size_t)json_int_or(json_get(job->request, "limit"), INT64_MAX);

	for (size_t i = 0; i < json_count(job->queries); i++) {
		const struct json *query = json_at(job->queries, i);
		struct query_result *found = &job->results[i];

		if (object_is_blank(json_get(query, "columns")) &&
		    object_is_blank(json_get(query, "metrics")) &&
		    object_is_blank(json_get(query, "groupby")))
			return chart_queries_fail(
			    job, "EmptyQuery", "The chart's query has no columns or metrics.");
		*found = result_table_run(call, job->grant, query, job->origin);
		if (found->names_column && user_is_restricted(call->user))
			found->error.for_caller = "The chart no longer suits its dataset.";
		if (found->error.code != ERROR_NONE)
			return reply_stop(job->call, &job->failure,
			    result_table_failure(call, &found->error, reply_chart_error));
		if (found->is_at_limit && job->has_unsure_order)
			return chart_queries_fail(job, "MissingQueryContext",
			    "The chart's rows cannot be had: it reaches its row limit, and this release may"
			    " keep other rows than 4.1. Save it once in Explore, or use query_dataset.");
		if (found->is_at_limit && steps_mix_figures(query))
			chart_queries_add_insight(job,
			    "As on the page, the figures are computed from only the rows within the"
			    " chart's row limit, and so may leave out some of the data.");
		if (found->table.omits_null_axis)
			chart_queries_add_insight(job,
			    "As on the page, rows whose axis is null are left out, so these rows may"
			    " not add up to the total.");
		if (found->is_at_limit || found->table.height > limit)
			chart_queries_add_insight(job, RESULT_AT_LIMIT);
		if (found->is_at_limit &&
		    json_count(json_get(steps_find_pivot(query), "columns")) > 0)
			chart_queries_add_insight(job,
			    "The limit counts each series apart, so a row may lack some figures.");

		/* Where a share or a running sum depends on other rows, the limit comes last. */
		found->table.height = MIN(found->table.height, limit);
	}
	return check_shares(job);
}

void
chart_queries_put_report(const struct chart_queries *job, struct json *result)
{
	json_put(result, "applied_filters", job->report.applied);
	json_put(result, "ignored_filters", job->report.ignored);
	json_put(result, "insights", job->insights);
}
