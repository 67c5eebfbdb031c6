/*
 * Superset as an engine.  Its answers pass through a driver and pandas, which may round long
 * decimals and turn NaN into null.  A value that may have suffered either is marked unsafe.
 */
#include <float.h>
#include <sys/param.h>

#include "base/decimal.h"
#include "base/fold.h"
#include "base/scalar_set.h"
#include "engine/engine.h"
#include "engine/superset/query.h"
#include "engine/superset/table.h"
#include "engine/validate_sql.h"
#include "superset/api/api.h"
#include "superset/model/filter.h"

/* Superset's GenericDataType. */
#define COLTYPE_TEMPORAL 2

static bool
is_floating(const struct column *column)
{
	struct str type = column_type_unwrapped(column->type);

	return str_starts_nocase(type, "real") || str_starts_nocase(type, "float") ||
	    str_starts_nocase(type, "double");
}

static bool
may_hold_nan(const struct column *column)
{
	return is_floating(column) || str_starts_nocase(column->type, "numeric") ||
	    str_starts_nocase(column->type, "decimal");
}

/* Beside a NaN or an infinity, decimals come as strings. */
static const struct json *
as_stored(struct arena *arena, const struct json *value, const struct column *column)
{
	struct decimal number;

	if (json_is(value, JSON_STRING) && may_hold_nan(column) &&
	    decimal_parse(arena, json_scalar_text(value), &number))
		return json_number(arena, json_scalar_text(value));
	return value;
}

static struct cell
cell_of(struct arena *arena, const struct json *value, const struct column *column, bool is_time)
{
	struct str text = json_scalar_text(value);
	struct decimal number;

	if (json_is(value, JSON_NULL))
		return (struct cell){ .kind = CELL_NULL };
	if (json_is(value, JSON_BOOL))
		return (struct cell){ .kind = CELL_BOOLEAN, .truth = json_is_true(value) };
	if (json_is(value, JSON_STRING))
		return (struct cell){
			.kind = text.len > CELL_MAX_BYTES ? CELL_OVERSIZED : CELL_TEXT, .text = text
		};
	if (!json_is(value, JSON_NUMBER) || !decimal_parse(arena, text, &number))
		return (struct cell){ .kind = CELL_OTHER };
	if (!is_time && !is_floating(column) && !decimal_is_whole(&number) &&
	    number.digits.len > DBL_DIG)
		return (struct cell){ .kind = CELL_OTHER };
	return (struct cell){ .kind = is_time ? CELL_TIME : CELL_NUMBER, .text = text };
}

/* A search compares in lower case, as a driver's does. */
static bool
is_wanted(struct arena *arena, const struct plan *plan, const struct scalar_set *sought,
    const struct json *value)
{
	struct str term = plan->values.search;

	if (term.len > 0)
		return !str_has_nul(term) &&
		    str_contains(fold_lower(arena, json_str(value)), fold_lower(arena, term).ptr);
	return scalar_set_has(sought, value);
}

static struct query_result
read_rows(struct arena *arena, const struct plan *plan, const struct json *data_result,
    struct json_rows rows, bool loose)
{
	const struct column *column =
	    dataset_column(grant_dataset(plan->grant), plan->values.column);
	const struct scalar_set *sought =
	    scalar_set_of(arena, loose ? plan->values.in_values : NULL);
	struct arena *scratch = arena_child(arena);
	struct query_result result = { .cells =
					   arena_array(arena, rows.count, sizeof(struct cell)) };
	int64_t type = json_int_or(json_at(json_get(data_result, "coltypes"), 0), -1);

	for (size_t i = 0; i < rows.count; i++) {
		const struct json *value = as_stored(
		    scratch, json_find(json_take_row(scratch, &rows), plan->values.column), column);
		struct cell *cell = &result.cells[result.count];

		if (value == NULL)
			return query_error(ERROR_SUPERSET, "Superset's rows lack the column");
		if (loose && !is_wanted(scratch, plan, sought, value))
			continue;
		*cell = cell_of(scratch, value, column, type == COLTYPE_TEMPORAL);
		if (cell->text.ptr != NULL)
			cell->text = arena_str(arena, cell->text);
		result.count++;
	}

	/* Values are distinct, so once each that was sought has come, no other can. */
	result.cut = rows.count >= remote_window(plan).limit &&
	    (plan->values.in_values == NULL || result.count < json_count(plan->values.in_values));
	return result;
}

static enum error_code
classify(const struct api_reply *reply)
{
	if (reply->error.code != ERROR_SUPERSET && reply->error.code != ERROR_NOT_FOUND)
		return reply->error.code;
	if (reply->is_too_large)
		return ERROR_TOO_LARGE;
	if (reply->http_status == 502)
		return ERROR_SUPERSET_GATEWAY;
	if (reply->http_status == 0 || reply->http_status == 504)
		return ERROR_SUPERSET_SILENT;
	return error_of_message(str_from(reply->error.for_log), ERROR_SUPERSET);
}

/* Unless it fails, `*data_result' is the reply's first result, and `*rows' its `data'. */
static struct query_result
remote_ask(const struct api *api, const struct json *request, const struct json **data_result,
    struct json_rows *rows)
{
	struct api_reply reply = api_call(api, "chart/data", request);

	if ((reply.error.code = classify(&reply)) != ERROR_NONE)
		return (struct query_result){ reply.error, .http_status = reply.http_status };
	*data_result = json_at(json_get(reply.body, "result"), 0);
	*rows = reply.rows;
	if (!json_is(json_get(*data_result, "data"), JSON_ARRAY) ||
	    !json_is_nothing(json_get(*data_result, "error")))
		return query_error(ERROR_SUPERSET, "Superset's answer has no rows");
	return (struct query_result){ .error.code = ERROR_NONE };
}

static struct query_result
ask(const struct api *api, const struct plan *plan, bool *loose)
{
	const struct json *query = remote_query(api->arena, plan, loose), *data_result = NULL;
	const char *refusal = validate_literals(grant_dataset(plan->grant), query);
	struct json_rows rows = { 0 };
	struct query_result result;

	if (refusal != NULL)
		return query_refused(refusal);
	result = remote_ask(api,
	    filter_dropdown_request(
		api->arena, plan->values.dashboard_id, plan->values.filter, query),
	    &data_result, &rows);
	if (result.error.code != ERROR_NONE)
		return result;
	if (plan_has_probe(plan) &&
	    json_lists(json_get(data_result, "applied_template_filters"), plan->values.column))
		return query_error(ERROR_PROBE_UNSOUND, QUERY_UNSOUND);
	return read_rows(api->arena, plan, data_result, rows, *loose);
}

/* Ask whether the column has a NULL.  If so it is the last null of an ascending list. */
static void
settle_nulls(const struct api *api, const struct plan *plan, struct query_result *result)
{
	struct cell *real = NULL;
	struct plan probe = *plan;
	struct query_result found;
	size_t kept = 0;
	bool loose;

	for (size_t i = 0; i < result->count; i++)
		if (result->cells[i].kind == CELL_NULL &&
		    (real == NULL || !plan->values.descending))
			real = &result->cells[i];
	if (real == NULL)
		return;
	probe.values.in_values = JSON_ARRAY_OF(api->arena, json_null());
	probe.values.is_bulk = false;
	found = ask(api, &probe, &loose);
	if (found.error.code != ERROR_NONE && found.error.code != ERROR_PROBE_UNSOUND) {
		*result = found;
		return;
	}

	/* Any other null stands for a NaN or an infinity, which no probe has asked for. */
	for (size_t i = 0; i < result->count; i++) {
		struct cell *cell = &result->cells[i];

		if (cell->kind != CELL_NULL || (cell == real && found.count > 0))
			result->cells[kept++] = *cell;
		else if (plan->values.in_values == NULL)
			result->cells[kept++] = (struct cell){ .kind = CELL_OTHER };
	}
	result->count = kept;
}

static struct query_result
run_values(const struct api *api, const struct plan *plan)
{
	bool loose;
	struct query_result result = ask(api, plan, &loose);
	size_t skipped;

	if (result.error.code == ERROR_NONE && (plan->values.in_values == NULL || loose) &&
	    may_hold_nan(dataset_column(grant_dataset(plan->grant), plan->values.column)))
		settle_nulls(api, plan, &result);
	if ((skipped = MIN(plan->offset - remote_window(plan).offset, result.count)) > 0) {
		result.cells += skipped;
		result.count -= skipped;
	}
	if (result.count > plan->limit)
		result.count = plan->limit;

	/* Superset's whole reply may be large, so only the cells that are wanted outlive the plan.
	 */
	for (size_t i = 0; i < result.count && !plan->values.is_bulk; i++)
		if (result.cells[i].kind != CELL_OVERSIZED)
			result.cells[i].text =
			    arena_str(task_arena(api->task), result.cells[i].text);
	return result;
}

static struct query_result
ask_for_statement(const struct api *api, const struct plan *plan)
{
	struct json *request = json_copy(api->arena, remote_table_request(api->arena, plan));
	struct api_reply reply;
	struct str statement;

	json_put_cstr(request, "result_type", "query");
	reply = api_call(api, "chart/data", request);
	if ((reply.error.code = classify(&reply)) != ERROR_NONE)
		return (struct query_result){ reply.error, .http_status = reply.http_status };
	statement = json_get_str(json_at(json_get(reply.body, "result"), 0), "query");
	return statement.len > 0 ? query_statement(statement) :
				   query_error(ERROR_SUPERSET, "Superset's answer has no SQL");
}

static struct query_result
run_table(const struct api *api, const struct plan *plan)
{
	const char *refusal = validate_for_superset(plan);
	const struct json *data_result = NULL;
	struct json_rows rows = { 0 };
	struct query_result result;

	if (refusal != NULL)
		return query_refused(refusal);
	if (plan_wants_statement(plan))
		return ask_for_statement(api, plan);
	result = remote_ask(api, remote_table_request(api->arena, plan), &data_result, &rows);
	return result.error.code == ERROR_NONE ?
	    remote_table_read(api->arena, data_result, rows, plan->limit) :
	    result;
}

static void *
open_backend(
    struct arena *arena UNUSED, const struct backend_request *request, const char **error UNUSED)
{
	return request->http;
}

static struct query_result
run(void *http, struct task *task, const struct sql *sql, struct str schema UNUSED,
    int64_t connect_ms UNUSED)
{
	struct api api = { http, task, sql->arena, grant_user(sql->grant) };
	struct query_result result =
	    (sql->plan->kind == PLAN_TABLE ? run_table : run_values)(&api, sql->plan);

	result.remote = true;
	return result;
}

const struct engine engine_superset = { .name = "Superset", .open = open_backend, .run = run };
