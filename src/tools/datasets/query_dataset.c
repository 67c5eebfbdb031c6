#include "tools/datasets/query_dataset.h"
#include "chart/config.h"
#include "query/caller_form.h"
#include "query/fields.h"
#include "service/dataset/query.h"
#include "service/result_csv.h"
#include "service/result_reply.h"

#define NAMES_MAX 200
#define OFFSET_MAX 1000000000
#define NEXT_PAGE_MAX_BYTES 160 /* of put_next_page() */

static const char *
check_grain(struct arena *arena UNUSED, struct str text)
{
	return str_index(caller_grain(text), fields_grains) >= 0 ?
	    NULL :
	    "Expected second, minute, hour, day, week, month, quarter or year, or PT1S, PT1M, PT1H,"
	    " P1D, P1W, P1M, P3M or P1Y";
}

static const char *
check_request(struct arena *arena UNUSED, const struct json *request)
{
	if (json_count(json_get(request, "metrics")) + json_count(json_get(request, "columns")) ==
	    0)
		return "send at least one name in metrics or columns";
	return NULL;
}

static const struct arg *
metric_as_ref(const struct json *sent UNUSED, const char **reason UNUSED)
{
	return &chart_config_ref;
}

/* clang-format off */

static const struct arg filter_fields[] = {
	{ "col", ARG_STRING, .flags = ARG_REQUIRED },
	{ "op", ARG_STRING, ARG_REQUIRED, .choices = predicate_op_names },
	{ "val", ARG_SCALAR, .item = &(const struct arg){ .type = ARG_SCALAR, .flags = ARG_UNLISTED },
	  .description = "For IN and NOT IN, a JSON list." },
	{ NULL },
};

static const struct arg having_fields[] = {
	{ "metric", ARG_STRING, ARG_REQUIRED, .aliases = WORDS("col") },
	{ "op", ARG_STRING, ARG_REQUIRED, .choices = WORDS("==", "!=", ">", "<", ">=", "<=") },
	{ "val", ARG_NUMBER, .flags = ARG_REQUIRED },
	{ NULL },
};

static const struct arg request_fields[] = {
	{ "dataset_id", ARG_IDENTIFIER, ARG_REQUIRED | ARG_DATASET, .description = "ID or UUID." },
	{ "metrics", ARG_LIST, ARG_UP_TO(NAMES_MAX),
	  .item = &(const struct arg){ .type = ARG_STRING, .variant = metric_as_ref },
	  .description = "Saved ones, or like SUM(revenue)." },
	{ "columns", ARG_LIST, ARG_UP_TO(NAMES_MAX), .description = "To group by.",
	  .aliases = (const char *const[]){ "groupby", NULL } },
	{ "filters", ARG_LIST, ARG_UP_TO(NAMES_MAX),
	  .item = &(const struct arg){ .type = ARG_OBJECT, .fields = filter_fields } },
	{ "having", ARG_LIST, ARG_UP_TO(NAMES_MAX),
	  .item = &(const struct arg){ .type = ARG_OBJECT, .fields = having_fields } },
	{ "time_range", ARG_STRING, ARG_NULLABLE, .check_text = time_range_check,
	  .description = "Such as \"2023\", \"Last 7 days\" or \"2024-01-01 : 2024-04-01\" (end excluded)." },
	{ "time_column", ARG_STRING, ARG_NULLABLE, .description = "Default: the main one." },
	{ "time_grain", ARG_STRING, ARG_NULLABLE, .check_text = check_grain,
	  .aliases = (const char *const[]){ "time_grain_sqla", NULL },
	  .description = "Groups by day, week, month, year..." },
	{ "compare_to", ARG_STRING, ARG_NULLABLE | ARG_RANGE(1, 200),
	  .description = "\"previous period\", \"1 year ago\" or a range. Adds METRIC__earlier, __change and __change_share." },
	{ "order_by", ARG_LIST, ARG_NULLABLE | ARG_UP_TO(NAMES_MAX) },
	{ "order_desc", ARG_BOOLEAN, .description = "Default true." },
	{ "row_limit", ARG_INTEGER, ARG_RANGE(1, DATASET_QUERY_ROWS_MAX),
	  .aliases = (const char *const[]){ "limit", NULL }, .description = "Default 1000." },
	{ "offset", ARG_INTEGER, ARG_RANGE(0, OFFSET_MAX), .aliases = WORDS("row_offset") },
	{ "format", ARG_STRING, .choices = WORDS("json", "csv") },
	CALL_COMPACT_ARG,
	CALL_CACHE_ARGS,
	{ NULL },
};

/* clang-format on */

extern const struct tool tool_query_dataset;

static void
put_period(struct json *object, struct time_range range)
{
	struct arena *arena = json_arena(object);

	json_put_str(
	    object, "from_dttm", range.has_start ? time_iso(arena, range.start) : STR_NONE);
	json_put_str(object, "to_dttm", range.has_end ? time_iso(arena, range.end) : STR_NONE);
}

static void
put_next_page(struct json *result, const struct dataset_answer *answer, size_t shown)
{
	bool is_cut = shown < answer->table.height;

	if (!is_cut && !answer->may_have_more)
		return;
	json_put_int(result, "next_offset", (int64_t)(answer->offset + shown));
	json_push_printf(answer->warnings, "%s For the next page, repeat the call with offset %zu.",
	    is_cut ? "The size limit was reached." : RESULT_AT_LIMIT, answer->offset + shown);
}

static struct reply
reply_table(struct call *call, const struct dataset_answer *answer, bool as_csv)
{
	struct json *result = json_new_object(call->arena);
	const struct cell_table *table = &answer->table;
	struct row_target target;
	struct reply reply;

	json_put_int(result, "dataset_id", answer->dataset->id);
	json_put_str(result, "dataset_name", answer->dataset->name);
	json_put(result, "columns",
	    as_csv ? json_new_array(call->arena) : result_table_describe(call, table));
	target = result_table_add_target(result, table);
	target.as_csv = as_csv;
	target.reserved = NEXT_PAGE_MAX_BYTES;
	put_period(result, dataset_conditions_period(call->user, answer->filters));
	if (answer->is_compared)
		put_period(json_put_object(result, "compared_to"), answer->earlier);
	json_put_printf(result, "summary", "Rows: %zu. Columns: %zu.", table->height, table->width);
	result_table_put_performance(result, call);
	json_put(result, "applied_filters", predicates_export(call->arena, answer->filters));
	json_put(result, "warnings", answer->warnings);
	if (call->scope.constrains)
		json_push_cstr(
		    answer->warnings, "The filters of the dashboard on screen were applied.");
	reply = result_table_fit(call, result, &target, 1);
	put_next_page(result, answer, target.shown);
	return reply;
}

static struct reply
run(struct call *call, const struct json *request)
{
	bool as_csv = json_has_text(request, "format", "csv");
	struct reply reply = as_csv ? result_csv_check_permission(call) : (struct reply){ 0 };
	struct dataset_answer answer;

	if (!reply.is_error)
		reply = dataset_query_run(call, request, &answer);
	return reply.is_error ? reply : reply_table(call, &answer, as_csv);
}

struct reply
query_dataset_rows(struct call *call, const struct json *request)
{
	struct json *wrapper = json_new_object(call->arena);
	const struct json *valid;
	struct dataset_answer answer;
	struct reply reply;
	const char *errors;

	json_put(wrapper, "request", request);
	if ((valid = args_validate(call->arena, tool_query_dataset.args, wrapper, &errors)) == NULL)
		return reply_text_error(call, "Invalid query in %s: %s", call->tool->name, errors);
	request = json_get(valid, "request");
	if (json_has_text(request, "format", "csv") || json_is_true(json_get(request, "compact")))
		return reply_text_error(call,
		    "Invalid query in %s: its rows are always objects, so it takes neither csv nor compact",
		    call->tool->name);
	if ((reply = dataset_query_run(call, request, &answer)).is_error)
		return reply;
	return reply_ok(cell_table_json(call->arena, &answer.table, answer.table.height));
}

const struct tool tool_query_dataset = {
	.name = "query_dataset",
	.title = "Query a dataset",
	.description =
	    "Compute a dataset's metrics, grouped by its columns, under the user's row rules."
	    " get_dataset_info has the names. Times: epoch ms, ISO if compact.",
	.args = IN_REQUEST(ARG_REQUIRED, request_fields, .check_members = check_request),
	.method = "read",
	.class_name = "Dataset",
	.state_use = STATE_SELECTIONS,
	.needs_data_model = true,
	.is_usable = dataset_query_is_allowed,
	.run = run,
};
