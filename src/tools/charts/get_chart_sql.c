#include "query/object.h"
#include "service/chart/queries.h"
#include "service/result_reply.h"

/* clang-format off */

static const struct arg request_fields[] = {
	CHART_QUERIES_ARGS,
	{ NULL },
};

/* clang-format on */

/* A dashboard lends its viewers a dataset's rows, but not its SQL.  Custom hooks judge for
 * themselves. */
static bool
may_see_sql(struct chart_queries *job)
{
	return job->call->user->options->hooks == HOOKS_CUSTOM ||
	    grant_dataset(job->grant)->shows_names ||
	    chart_queries_fail(
		job, "Forbidden", "This user may not see the SQL of the chart's dataset.");
}

static bool
add_statement(struct chart_queries *job, size_t index, struct buf *out)
{
	const struct json *query = json_at(job->queries, index);
	struct query_origin origin = job->origin;
	struct query_result result;

	origin.wants_statement = true;
	result = result_table_run(job->call, job->grant, query, origin);
	if (result.statement.ptr == NULL)
		return reply_stop(job->call, &job->failure,
		    result_table_failure(job->call, &result.error, reply_chart_error));
	if (json_count(job->queries) > 1)
		buf_printf(out, "%s-- Query %zu\n", index > 0 ? "\n\n" : "", index + 1);
	buf_add(out, result.statement);
	if (json_count(json_get(query, "time_offsets")) > 0)
		chart_queries_add_insight(
		    job, "Each time shift repeats the query for an earlier period.");
	if (json_count(json_get(query, "post_processing")) > 0)
		chart_queries_add_insight(
		    job, "The chart processes these rows further; get_chart_data has the result.");
	return true;
}

static struct reply
run(struct call *call, const struct json *request)
{
	struct chart_queries *job = chart_queries_new(call, request);
	struct json *result = json_new_object(call->arena);
	struct buf sql = { .arena = call->arena };

	if (!chart_queries_find(job) || !may_see_sql(job) || !chart_queries_build(job))
		return job->failure;
	for (size_t i = 0; i < json_count(job->queries); i++)
		if (!add_statement(job, i, &sql))
			return job->failure;
	json_put(
	    result, "chart_id", job->chart->id != 0 ? json_int(call->arena, job->chart->id) : NULL);
	json_put_str(result, "chart_name", job->chart->id != 0 ? job->chart->name : STR_NONE);
	json_put_str(result, "sql", buf_str(&sql));
	json_put_cstr(result, "language", "sql");
	json_put_str(result, "datasource_name", job->chart->datasource_name);
	chart_queries_put_report(job, result);
	json_put(result, "error", NULL);
	return reply_ok(result);
}

const struct tool tool_get_chart_sql = {
	.name = "get_chart_sql",
	.title = "Show a chart's SQL",
	.description =
	    "Show the SQL that a chart runs for this user, row rules included. It runs nothing.",
	.args = IN_REQUEST(ARG_REQUIRED, request_fields, .check_members = chart_queries_check),
	.method = "read",
	.class_name = "Chart",
	.state_use = STATE_SELECTIONS_AND_PARAMS,
	.needs_data_model = true,
	.oversize_advice = "Open the chart in Explore, and choose View query.",
	.run = run,
};
