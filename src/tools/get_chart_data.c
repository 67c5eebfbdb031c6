#include <string.h>

#include "chart/query_object.h"
#include "query/narrow.h"
#include "query/object.h"
#include "superset/api.h"
#include "superset/chart.h"
#include "tools/chart_selection.h"
#include "tools/locate.h"
#include "tools/numbers_csv.h"
#include "tools/numbers_reply.h"

#define QUERIES_MAX 10
#define KEY_CHARACTERS "ABCDEFGHIJKLMNOPQRSTUVWXYZabcdefghijklmnopqrstuvwxyz0123456789_-"

static bool
names_chart(const struct json *request, const struct json *sent UNUSED)
{
	return !json_is_nothing(json_get(request, "identifier")) ||
	    !object_is_blank(json_get(request, "form_data_key"));
}

/* clang-format off */

static const struct arg request_fields[] = {
	{ "identifier", ARG_IDENTIFIER, ARG_NULLABLE, .description = "ID or UUID.",
	  .aliases = (const char *const[]){ "id", "chart_id", NULL } },
	{ "dashboard_id", ARG_INTEGER, ARG_NULLABLE,
	  .description = "Under this dashboard's default filters." },
	{ "permalink_key", ARG_STRING, ARG_NULLABLE,
	  .description = "Or a dashboard permalink's selections." },
	{ "form_data_key", ARG_STRING, ARG_NULLABLE | ARG_HAS_MAX, .max = 255,
	  .description = "Unsaved Explore state." },
	{ "extra_form_data", ARG_OBJECT, ARG_NULLABLE,
	  .description = "Such as {\"filters\": [{\"col\", \"op\", \"val\"}], \"time_range\"}." },
	{ "limit", ARG_INTEGER, ARG_NULLABLE | ARG_HAS_MIN, .min = 1,
	  .description = "Replaces its row limit." },
	{ "format", ARG_STRING, .choices = (const char *const[]){ "json", "csv", "excel", NULL },
	  .description = "excel is refused." },
	NUMBERS_CACHE_ARGS,
	{ NULL },
};

static const struct arg args[] = {
	{ "request", ARG_OBJECT, ARG_REQUIRED, .fields = request_fields, .check = names_chart },
	{ NULL },
};

/* clang-format on */

/* One call, step by step.  A step that returns false has set `failure'. */
struct job {
	struct call *call;
	const struct json *request;
	struct reply failure;

	struct saved_chart *chart;
	const struct json *unsaved; /* the form data of an Explore state */
	const struct dashboard *dashboard;
	const struct permalink *permalink;
	bool takes_selections;
	struct chart_selection selection;
	struct datasets datasets;
	const struct grant *grant;

	struct numbers_origin origin;
	struct json *queries, *insights;
	struct numbers results[QUERIES_MAX];
};

static bool
stop(struct job *job, struct reply failure)
{
	job->failure = job->call->metadata->status == METADATA_OK ?
	    failure :
	    reply_metadata_failure(job->call);
	return false;
}

static bool
fail(struct job *job, const char *type, const char *message)
{
	return stop(job, numbers_chart_error(job->call, type, message));
}

static bool
refuse_scope(struct job *job, const char *cause)
{
	return stop(job, reply_out_of_scope(job->call, cause));
}

/* Explore's state may be in Redis, so Superset is asked, and a new snapshot is taken afterwards. */
static bool
fetch_unsaved(struct job *job, struct str key)
{
	struct call *call = job->call;
	struct api api = { call->metadata->http, call->task, call->arena, call->user };
	struct api_reply reply = { .status = API_MISSING };
	const char *path = arena_cstr(call->arena, key);

	if (call->scope.constrains)
		return refuse_scope(job, "unsaved state is not on the dashboard");
	if (call->user->guest != NULL)
		return fail(job, "NotFound", "A guest cannot use form_data_key.");
	if (call->user->options->url == NULL)
		return fail(job, "QueryError",
		    "Only Superset holds Explore's state, and this server has no url for it.");
	metadata_close(call->metadata);
	if (strspn(path, KEY_CHARACTERS) == key.len)
		reply =
		    api_call(&api, arena_printf(call->arena, "explore/form_data/%s", path), NULL);
	if (reply.status == API_BUSY || reply.status == API_INTERRUPTED)
		return stop(
		    job, reply.status == API_BUSY ? reply_busy(call) : reply_timed_out(call));
	if (reply.status == API_MISSING || reply.status == API_DENIED)
		return fail(job, "NotFound",
		    "There is no Explore state with this key; it may have expired.");
	if (reply.status != API_OK)
		return fail(
		    job, "QueryError", "Superset cannot be asked for Explore's state just now.");
	job->unsaved = json_read(call->arena, json_str(json_get(reply.body, "form_data")), NULL);
	if (!json_is(job->unsaved, JSON_OBJECT))
		return fail(job, "ParseError", "The Explore state cannot be read.");
	call->metadata = metadata_open(call->service->superset, call->task, &call->identity);
	call->user = &call->metadata->user;
	return call->metadata->status == METADATA_OK || stop(job, reply_metadata_failure(call));
}

/* The one that the caller names, or else the one on screen. */
static bool
find_dashboard(struct job *job)
{
	struct call *call = job->call;
	struct str key = json_str(json_get(job->request, "permalink_key"));
	int64_t id = call->scope.constrains ? call->scope.dashboard_id : 0;
	bool is_named = json_to_int(json_get(job->request, "dashboard_id"), &id);

	if (!is_named && !call->scope.constrains && key.len == 0)
		return true;
	if (is_named || call->scope.constrains)
		job->dashboard = dashboard_find_by_id(call->metadata, id);
	else
		job->dashboard = locate_dashboard(call->metadata, STR_NONE, key).dashboard;
	if (call->scope.constrains && (job->dashboard == NULL || id != call->scope.dashboard_id))
		return refuse_scope(job, "that is not the dashboard on screen");
	if (job->dashboard == NULL)
		return fail(job, "NotFound",
		    "There is no such dashboard or permalink that this user may open.");
	if (key.len > 0 &&
	    (job->permalink = locate_permalink(call->metadata, job->dashboard, key)) == NULL)
		return fail(job, "NotFound", "The dashboard has no permalink with this key.");

	/* What is on screen takes the place of the defaults. */
	job->takes_selections = key.len > 0 || !call->scope.constrains;
	return true;
}

static bool
find_chart(struct job *job)
{
	struct call *call = job->call;
	const struct json *identifier = json_get(job->request, "identifier");

	if (job->unsaved != NULL && job->dashboard != NULL)
		return fail(job, "ValidationError", "Unsaved state is on no dashboard.");
	if (json_is_nothing(identifier)) {
		job->chart = ARENA_NEW(call->arena, struct saved_chart);
		job->chart->name = STR("Unsaved chart");
		return true;
	}
	if (job->dashboard == NULL && call->user->guest != NULL)
		job->dashboard = chart_find_dashboard(call->metadata, identifier->text);
	if (job->dashboard != NULL)
		job->chart = chart_find(call->metadata, identifier->text, job->dashboard);
	else if (call->user->guest == NULL)
		job->chart = chart_find_to_explore(call->metadata, identifier->text);
	if (job->chart == NULL && call->scope.constrains)
		return refuse_scope(job, "the chart is not on the dashboard on screen");
	return job->chart != NULL ||
	    fail(job, "NotFound",
		job->takes_selections ?
		    "The dashboard has no such chart." :
		    "There is no such chart that this user may open. If it is on a dashboard, pass dashboard_id.");
}

static bool
gain_access(struct job *job)
{
	struct call *call = job->call;
	struct saved_chart *chart = job->chart;
	struct str number, type;

	if (job->unsaved != NULL) {
		str_cut(json_str(json_get(job->unsaved, "datasource")), "__", &number, &type);
		chart->dataset_id =
		    str_is(type, "table") ? dataset_find_id(call->metadata, number) : 0;
		chart->viz_type = json_str(json_get(job->unsaved, "viz_type"));
	}
	if (datasets_load(call->metadata, &chart->dataset_id, 1, &job->datasets))
		job->grant = access_grant_chart(
		    call->arena, call->user, job->dashboard, &job->datasets, chart->dataset_id);
	if (job->grant == NULL)
		return fail(job, "DatasetNotAccessible",
		    "The chart's dataset is gone, or this user may not query it.");
	if (job->takes_selections &&
	    !chart_selection_load(call, &job->selection, job->dashboard, chart->id,
		job->permalink != NULL ? job->permalink->state : NULL, &job->failure))
		return false;
	metadata_close(call->metadata);
	return !job->takes_selections ||
	    chart_selection_resolve(call, &job->selection, &job->failure);
}

/* A saved context may still name the dataset that the chart had before it was imported. */
static const struct json *
saved_queries(const struct saved_chart *chart)
{
	const struct json *queries = json_get(chart->query_context, "queries");
	const struct json *source = json_get(json_get(chart->query_context, "datasource"), "id");
	int64_t id;

	JSON_FOREACH (query, queries)
		if (!json_is(query->value, JSON_OBJECT))
			return NULL;
	return (json_to_int(source, &id) || str_to_int(json_str(source), &id)) &&
		id == chart->dataset_id && json_at(queries, 0) != NULL ?
	    queries :
	    NULL;
}

static bool
find_queries(struct job *job)
{
	struct arena *arena = job->call->arena;
	const struct saved_chart *chart = job->chart;
	const struct json *saved = job->unsaved == NULL ? saved_queries(chart) : NULL, *built;
	const struct json *form_data = job->unsaved != NULL ? job->unsaved : chart->params;
	const char *fault = NULL;

	job->origin = (struct numbers_origin){ .chart_id = job->unsaved == NULL ? chart->id : 0,
		.dashboard_id = job->dashboard != NULL ? job->dashboard->id : 0,
		.form_data = form_data,
		.is_saved = job->unsaved == NULL };
	if (saved != NULL) {
		if (json_is(json_get(chart->query_context, "form_data"), JSON_OBJECT))
			job->origin.form_data = json_get(chart->query_context, "form_data");
		job->queries = json_copy(arena, saved);
		return saved->count <= QUERIES_MAX ||
		    fail(job, "QueryError", "The chart has more than 10 queries.");
	}
	if (form_data == NULL)
		return fail(job, "ParseError", "The chart's saved settings cannot be read.");
	if ((built = chart_query_object(arena, form_data, &fault)) == NULL)
		return fail(job, "MissingQueryContext",
		    "The chart has no saved query, and one cannot be built from its settings. Save it in Superset's Explore.");
	json_push(job->queries = json_array(arena), built);
	job->origin.has_callers_condition = job->unsaved != NULL &&
	    !(object_is_blank(json_get(json_get(built, "extras"), "where")) &&
		object_is_blank(json_get(json_get(built, "extras"), "having")));
	return true;
}

static void
add_insight(struct job *job, const char *text)
{
	if (!json_lists(job->insights, str_from(text)))
		json_push(job->insights, json_string(job->call->arena, str_from(text)));
}

static bool
narrow_queries(struct job *job)
{
	struct call *call = job->call;
	struct narrowing own = narrow_new(call->arena, grant_dataset(job->grant));
	struct narrowing bounds = narrow_new(call->arena, own.dataset);
	const struct json *x_axis = json_get(job->origin.form_data, "x_axis");
	const struct json *limit = json_get(job->request, "limit");
	const char *fault;

	if (job->takes_selections)
		narrow_by_selection(&own, &job->selection.conditions);
	if ((fault = narrow_by_form(&own, json_get(job->request, "extra_form_data"))) != NULL)
		return fail(job, "ValidationError", arena_printf(call->arena, "%s.", fault));
	if (call->scope.constrains &&
	    (fault = narrow_by_form(&bounds,
		 json_find(scope_chart_filters(call->arena, &call->scope),
		     json_int(call->arena, job->chart->id)->text))) != NULL)
		return refuse_scope(job, fault);
	if (!narrow_within(&own, &bounds))
		return refuse_scope(job, "its time settings cannot be replaced");
	job->origin.has_callers_condition |= own.has_sql;
	for (size_t i = 0; i < job->queries->count; i++) {
		struct json *query;

		if ((fault = narrow_apply(&own, json_at(job->queries, i), x_axis, &query)) != NULL)
			return call->scope.constrains ?
			    refuse_scope(job, fault) :
			    fail(job, "ValidationError", arena_printf(call->arena, "%s.", fault));
		if (!json_is_nothing(limit))
			json_put(query, "row_limit", limit);
		if (narrow_misses(&own, query))
			add_insight(job,
			    "As on the dashboard, a selection may have no effect: the chart lacks its column.");
		job->queries->members[i].value = query;
	}
	return true;
}

static bool
run_queries(struct job *job)
{
	struct call *call = job->call;

	for (size_t i = 0; i < job->queries->count; i++) {
		const struct json *query = json_at(job->queries, i);
		struct numbers *numbers = &job->results[i];

		if (object_is_blank(json_get(query, "columns")) &&
		    object_is_blank(json_get(query, "metrics")) &&
		    object_is_blank(json_get(query, "groupby")))
			return fail(
			    job, "EmptyQuery", "The chart's query has no columns or metrics.");
		*numbers = numbers_run(call, job->grant, query, job->origin);
		if (numbers->names_column && user_is_restricted(call->user))
			numbers->mistake = "The chart no longer suits its dataset.";
		if (numbers->status != ANSWER_ROWS)
			return stop(job, numbers_failure(call, numbers, numbers_chart_error));
		if (numbers->is_at_limit)
			add_insight(job, "The row limit was reached; there may be more rows.");
	}
	return true;
}

static bool
wants_csv(const struct job *job)
{
	return json_is_text(json_get(job->request, "format"), "csv");
}

static void
fill(struct json *result, size_t count, const void *arg)
{
	const struct job *job = arg;
	struct json *all;

	numbers_put_rows(result, &job->results[0], count);
	if (wants_csv(job)) {
		json_put_str(result, "csv_data",
		    numbers_csv(
			result->arena, &job->results[0], json_count(json_get(result, "data"))));
		json_put_array(result, "data");
	}
	if (job->queries->count == 1)
		return;
	all = json_put_array(result, "query_results");
	for (size_t i = 0; i < job->queries->count; i++) {
		struct json *one = json_push_object(all);

		json_put_int(one, "query_index", (int64_t)i);
		json_put(one, "columns", job->results[i].columns);
		numbers_put_rows(one, &job->results[i], count);
	}
}

static struct reply
answer(struct job *job)
{
	struct arena *arena = job->call->arena;
	const struct numbers *first = &job->results[0];
	size_t rows = json_count(first->rows), width = json_count(first->columns), nulls = 0;
	struct json *result = json_object(arena), *quality;

	json_put_int(result, "chart_id", job->chart->id);
	json_put_str(result, "chart_name", job->chart->name);
	json_put_str(result, "chart_type", job->chart->viz_type);
	json_put(result, "columns",
	    wants_csv(job) ? json_array(arena) : numbers_describe(arena, first, &nulls));
	numbers_put_rows(result, first, 0);
	json_put(result, "query_results", NULL);
	json_put(result, "data_freshness", NULL);
	json_put_cstr(
	    result, "summary", arena_printf(arena, "Rows: %zu. Columns: %zu.", rows, width));
	json_put(result, "insights", job->insights);
	quality = json_put_object(result, "data_quality");
	if (!wants_csv(job))
		json_put(quality, "completeness",
		    json_number(arena,
			str_from(arena_printf(arena, "%.4f",
			    nulls > 0 ? 1 - (double)nulls / (double)(rows * width) : 1.0))));
	json_put_array(result, "recommended_visualizations");
	numbers_put_performance(result, job->call);
	json_put(result, "csv_data", NULL);
	json_put(result, "excel_data", NULL);
	json_put_cstr(result, "format", wants_csv(job) ? "csv" : NULL);
	json_put_cstr(result, "schema_version", "2.0");
	json_put_cstr(result, "api_version", "v1");
	for (size_t i = 1; i < job->queries->count; i++)
		if (json_count(job->results[i].rows) > rows)
			rows = json_count(job->results[i].rows);
	return numbers_fit(job->call, result, rows, fill, job);
}

static struct reply
run(struct call *call, const struct json *request)
{
	struct job *job = ARENA_NEW(call->arena, struct job);
	struct str key = json_str(json_get(request, "form_data_key"));

	*job =
	    (struct job){ .call = call, .request = request, .insights = json_array(call->arena) };
	if (json_is_text(json_get(request, "format"), "excel"))
		return numbers_chart_error(call, "ValidationError",
		    "This server writes no Excel files. Ask for csv, which Excel opens.");
	if ((key.len > 0 && !fetch_unsaved(job, key)) || !find_dashboard(job) || !find_chart(job) ||
	    !gain_access(job) || !find_queries(job) || !narrow_queries(job) || !run_queries(job))
		return job->failure;
	return answer(job);
}

const struct tool tool_get_chart_data = {
	.name = "get_chart_data",
	.title = "Read a chart's numbers",
	.description =
	    "Run a chart's query under the user's row rules. With a dashboard or a permalink, the"
	    " filters whose scope holds the chart apply. Times come as epoch milliseconds.",
	.args = args,
	.method = "read",
	.class_name = "Chart",
	.serves_guests = true,
	.oversize = OVERSIZE_ALLOWED,
	.run = run,
};
