#include "service/chart/display.h"
#include "service/chart/why_empty.h"
#include "service/result_csv.h"
#include "service/result_reply.h"

/* clang-format off */

static const struct arg request_fields[] = {
	CHART_QUERIES_ARGS,
	{ "limit", ARG_INTEGER, ARG_NULLABLE | ARG_HAS_MIN, .min = 1,
	  .description = "Replaces its row limit." },
	{ "format", ARG_STRING, .choices = (const char *const[]){ "json", "csv", "excel", NULL },
	  .description = "excel is refused." },
	CALL_COMPACT_ARG,
	CALL_CACHE_ARGS,
	{ NULL },
};

/* clang-format on */

static bool
wants_csv(const struct chart_queries *job)
{
	return json_has_text(job->request, "format", "csv");
}

/* A chart with several queries has the rows of each in `query_results'. */
static struct reply
fit_rows(const struct chart_queries *job, struct json *result)
{
	struct row_target targets[1 + SAVED_QUERIES_MAX] = {
		{ .object = result, .table = &job->results[0].table, .as_csv = wants_csv(job) },
	};
	size_t listed = json_count(job->queries) > 1 ? json_count(job->queries) : 0;
	struct json *all = listed > 0 ? json_put_array(result, "query_results") : NULL;

	for (size_t i = 0; i < listed; i++) {
		const struct cell_table *table = &job->results[i].table;
		struct json *one = json_push_object(all), *names;

		json_put_int(one, "query_index", (int64_t)i);
		names = json_put_array(one, "columns");
		for (size_t c = 0; c < table->width; c++)
			json_push_str(names, table->columns[c].name);
		targets[1 + i] = result_table_add_target(one, table);
	}
	return result_table_fit(job->call, result, targets, 1 + listed);
}

static struct reply
build_reply(struct chart_queries *job)
{
	struct arena *arena = job->call->arena;
	const struct cell_table *first = &job->results[0].table;
	size_t rows = first->height, width = first->width, nulls = result_table_count_nulls(first);
	struct json *result = json_new_object(arena), *quality;

	json_put_int(result, "chart_id", job->chart->id);
	json_put_str(result, "chart_name", job->chart->name);
	json_put_str(result, "chart_type", job->chart->viz_type);
	json_put(result, "columns",
	    wants_csv(job) ? json_new_array(arena) : result_table_describe(job->call, first));
	result_table_add_target(result, first);
	json_put(result, "query_results", NULL);
	json_put(result, "data_freshness", NULL);
	json_put_printf(result, "summary", "Rows: %zu. Columns: %zu.", rows, width);
	chart_queries_put_report(job, result);
	json_put_given(result, "why_empty", chart_why_empty(job, CLOCK_NEVER));
	quality = json_put_object(result, "data_quality");
	if (!wants_csv(job))
		json_put(quality, "completeness",
		    json_number(arena,
			str_printf(arena, "%.4f",
			    nulls > 0 ? 1 - (double)nulls / (double)(rows * width) : 1.0)));
	json_put_array(result, "recommended_visualizations");
	result_table_put_performance(result, job->call);
	json_put(result, "csv_data", NULL);
	json_put(result, "excel_data", NULL);
	json_put_cstr(result, "format", wants_csv(job) ? "csv" : NULL);
	json_put_cstr(result, "schema_version", "2.0");
	json_put_cstr(result, "api_version", "v1");
	return fit_rows(job, result);
}

static struct reply
run(struct call *call, const struct json *request)
{
	struct chart_queries *job = chart_queries_new(call, request);
	struct reply denial;

	if (json_has_text(request, "format", "excel"))
		return reply_chart_error(call, "ValidationError",
		    "This server does not write the format excel. Ask for csv, which Excel opens.");
	if (wants_csv(job) && (denial = result_csv_check_permission(call)).is_error)
		return denial;
	if (!chart_queries_find(job) || !chart_queries_build(job) || !chart_queries_run(job))
		return job->failure;
	display_put_chart(job);
	return build_reply(job);
}

const struct tool tool_get_chart_data = {
	.name = "get_chart_data",
	.title = "Read a chart's numbers",
	.description =
	    "Run a chart's query under the user's row rules. With a dashboard, the filters whose"
	    " scope holds the chart apply: see applied_filters. Times: epoch ms, ISO if compact.",
	.args = IN_REQUEST(ARG_REQUIRED, request_fields, .check_members = chart_queries_check),
	.method = "read",
	.class_name = "Chart",
	.state_use = STATE_SELECTIONS_AND_PARAMS,
	.serves_guests = true,
	.app = APP_SHOWN,
	.run = run,
};
