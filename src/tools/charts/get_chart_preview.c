#include <sys/param.h>

#include "service/chart/previews.h"
#include "service/chart/queries.h"
#include "service/links.h"
#include "service/result_reply.h"

#define PLOTTED_ROWS 500

/* clang-format off */

static const struct arg request_fields[] = {
	CHART_QUERIES_ARGS,
	{ "format", ARG_STRING, .choices = WORDS("ascii", "table", "vega_lite", "url"),
	  .description = "Default ascii." },
	{ "width", ARG_INTEGER, ARG_NULLABLE | ARG_RANGE(1, 10000) },
	{ "height", ARG_INTEGER, ARG_NULLABLE | ARG_RANGE(1, 10000) },
	{ "ascii_width", ARG_INTEGER, ARG_NULLABLE | ARG_RANGE(20, 1000) },
	{ "ascii_height", ARG_INTEGER, ARG_NULLABLE | ARG_RANGE(2, 500) },
	CALL_COMPACT_ARG,
	CALL_CACHE_ARGS,
	{ NULL },
};

/* clang-format on */

static int64_t
size_argument(const struct chart_queries *job, const char *name, int64_t usual)
{
	return json_int_or(json_get(job->request, name), usual);
}

static void
put_pixels(struct json *object, const struct chart_queries *job)
{
	json_put_int(object, "width", size_argument(job, "width", 800));
	json_put_int(object, "height", size_argument(job, "height", 600));
}

static const char *
explore_url(const struct chart_queries *job)
{
	const struct call *call = job->call;

	if (job->unsaved == NULL)
		return link_to_chart(call->arena, call->user, job->chart->id);
	if (job->explore_permalink.len > 0)
		return link_to_explore_permalink(call->arena, call->user, job->explore_permalink);
	return link_to_explore_state(call->arena, call->user,
	    json_get_str(job->request, "form_data_key"), job->chart->id, job->chart->dataset_id);
}

static bool
put_link(struct chart_queries *job, struct json *content)
{
	if (job->takes_selections || job->call->scope.constrains ||
	    json_given(job->request, "extra_form_data") != NULL)
		return chart_queries_fail(job, "ValidationError",
		    "A link to Explore cannot carry these filters. Ask for another format.");
	json_put_cstr(content, "preview_url", explore_url(job));
	put_pixels(content, job);
	return true;
}

/* The rows of the chart's first query, as many as the format shows. */
static struct cell_table
first_rows(struct chart_queries *job, size_t most)
{
	struct cell_table table = preview_in_time_order(job->call->arena, &job->results[0].table);

	if (table.height > most)
		json_push_cstr(job->insights,
		    arena_printf(job->call->arena, "The preview shows the first %zu of %zu rows.",
			most, table.height));
	if (json_count(job->queries) > 1)
		json_push_cstr(job->insights,
		    "The preview shows the first of the chart's queries; get_chart_data has all.");
	table.height = MIN(table.height, most);
	return table;
}

static bool
put_plot(struct chart_queries *job, struct json *content)
{
	struct cell_table table = first_rows(job, PLOTTED_ROWS);
	struct json *spec = preview_vega_lite(
	    job->call->arena, &table, job->chart->viz_type, json_at(job->queries, 0));

	if (spec == NULL)
		return chart_queries_fail(job, "ValidationError", PREVIEW_NO_PLOT);
	put_pixels(spec, job);
	json_put(content, "specification", spec);
	return true;
}

static void
put_text(struct chart_queries *job, struct json *content, bool with_bars)
{
	int64_t width = size_argument(job, "ascii_width", 80);
	int64_t height = size_argument(job, "ascii_height", 20);
	struct cell_table table =
	    first_rows(job, with_bars ? (size_t)height - 1 : DRAFT_PREVIEW_ROWS);
	struct text_layout layout = with_bars ?
	    preview_layout(job->call->arena, &table, (size_t)width) :
	    (struct text_layout){ table.width, 0 };

	if (layout.columns < table.width)
		json_push_cstr(job->insights,
		    arena_printf(job->call->arena,
			"The preview shows the first %zu of %zu columns.", layout.columns,
			table.width));
	json_put_str(content, with_bars ? "ascii_content" : "table_data",
	    preview_text(job->call->arena, &table, layout));
	if (with_bars) {
		json_put_int(content, "width", width);
		json_put_int(content, "height", height);
	} else {
		json_put_int(content, "row_count", (int64_t)job->results[0].table.height);
	}
}

static void
note_unused(struct chart_queries *job, const char *const *sizes)
{
	for (; *sizes != NULL; sizes++)
		if (json_given(job->request, *sizes) != NULL)
			chart_queries_add_insight(job,
			    arena_printf(
				job->call->arena, "%s has no effect in this format.", *sizes));
}

static bool
wants_arrays(const struct chart_queries *job)
{
	return job->call->is_compact && json_has_text(job->request, "format", "table");
}

static struct reply
fit_arrays(struct chart_queries *job, struct json *result, struct json *content)
{
	struct cell_table table = first_rows(job, DRAFT_PREVIEW_ROWS);
	struct row_target target = result_table_add_compact(content, "data", &table);

	json_put_int(content, "row_count", (int64_t)job->results[0].table.height);
	return result_table_fit(job->call, result, &target, 1);
}

static bool
put_content(struct chart_queries *job, struct json *content)
{
	struct str format = json_get_str(job->request, "format");

	json_put_str(content, "type", format.len > 0 ? format : STR("ascii"));
	if (!str_is(format, "url") && !str_is(format, "vega_lite"))
		note_unused(job, WORDS("width", "height"));
	if (!json_has_text(content, "type", "ascii"))
		note_unused(job, WORDS("ascii_width", "ascii_height"));
	if (str_is(format, "url"))
		return put_link(job, content);
	if (!chart_queries_build(job) || !chart_queries_run(job))
		return false;
	if (str_is(format, "vega_lite"))
		return put_plot(job, content);
	if (!wants_arrays(job))
		put_text(job, content, !str_is(format, "table"));
	return true;
}

static struct reply
run(struct call *call, const struct json *request)
{
	struct chart_queries *job = chart_queries_new(call, request);
	struct json *result = json_new_object(call->arena), *content = json_new_object(call->arena);
	const char *description;

	if (!chart_queries_find(job) || !put_content(job, content))
		return job->failure;
	description = arena_printf(
	    call->arena, "%.*s: %.*s", STR_ARG(job->chart->viz_type), STR_ARG(job->chart->name));
	json_put_int(result, "chart_id", job->chart->id);
	json_put_str(result, "chart_name", job->chart->name);
	json_put_str(result, "chart_type", job->chart->viz_type);
	json_put_cstr(result, "explore_url", explore_url(job));
	json_put(result, "content", content);
	json_put_cstr(result, "chart_description", description);
	chart_queries_put_report(job, result);
	preview_put_accessibility(result, description);
	result_put_performance(result, call, "miss");
	json_put_cstr(result, "schema_version", "2.0");
	json_put_cstr(result, "api_version", "v1");
	return wants_arrays(job) ? fit_arrays(job, result, content) : reply_ok(result);
}

const struct tool tool_get_chart_preview = {
	.name = "get_chart_preview",
	.title = "Sketch a chart",
	.description = "Sketch a chart's first rows as text or Vega-Lite, or link to it.",
	.args = IN_REQUEST(ARG_REQUIRED, request_fields, .check_members = chart_queries_check),
	.method = "read",
	.class_name = "Chart",
	.state_use = STATE_SELECTIONS_AND_PARAMS,
	.serves_guests = true,
	.oversize_advice = "Ask for the format ascii, or call get_chart_data.",
	.is_unlisted = true,
	.run = run,
};
