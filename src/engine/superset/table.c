#include <inttypes.h>

#include "engine/superset/table.h"
#include "engine/validate_sql.h"

/* Superset judges access by the chart and the dashboard, and reads the axis. */
const struct json *
remote_table_request(struct arena *arena, const struct plan *plan)
{
	static const char *const passed[] = { "viz_type", "x_axis" };
	const struct query_origin *origin = &plan->table.origin;
	struct json *request = json_new_object(arena),
		    *source = json_put_object(request, "datasource");
	struct json *form = json_put_object(request, "form_data");

	json_put_int(source, "id", grant_dataset(plan->grant)->id);
	json_put_cstr(source, "type", "table");
	json_put_cstr(form, "datasource",
	    arena_printf(arena, "%" PRId64 "__table", grant_dataset(plan->grant)->id));
	for (size_t i = 0; i < nitems(passed); i++)
		if (json_get(origin->form_data, passed[i]) != NULL)
			json_put(form, passed[i], json_get(origin->form_data, passed[i]));
	if (origin->chart_id != 0)
		json_put_int(form, "slice_id", origin->chart_id);
	if (origin->dashboard_id != 0)
		json_put_int(form, "dashboardId", origin->dashboard_id);
	json_push(json_put_array(request, "queries"), checked_sql_query(plan->table.checked));
	json_put_cstr(request, "result_format", "json");
	json_put_cstr(request, "result_type", "full");
	json_put_bool(request, "force", true);
	return request;
}

static const struct json *
in_order(struct arena *arena, const struct json *sent, const struct json *columns)
{
	struct json *row;

	row = json_new_object(arena);
	JSON_FOREACH (name, columns)
		json_add(row, json_scalar_text(name->value),
		    json_find(sent, json_scalar_text(name->value)));
	return row;
}

struct query_result
remote_table_read(struct arena *arena, const struct json *data_result, size_t limit)
{
	struct json *columns = json_new_array(arena), *types = json_new_array(arena),
		    *rows = json_new_array(arena);
	const struct json *data = json_get(data_result, "data"),
			  *names = json_get(data_result, "colnames");
	int64_t fetched = (int64_t)json_count(data);

	json_to_int(json_get(data_result, "sql_rowcount"), &fetched);
	JSON_FOREACH (name, names) {
		int64_t kind;

		if (!json_to_int(
			json_at(json_get(data_result, "coltypes"), json_count(columns)), &kind) ||
		    kind < 0 || kind > KIND_BOOLEAN)
			kind = KIND_STRING;
		json_table_push_type(types, (enum column_kind)kind);
		json_push(columns,
		    json_string(arena,
			json_is(name->value, JSON_STRING) ? json_scalar_text(name->value) :
							    json_text(arena, name->value)));
	}
	JSON_FOREACH (sent, data) {
		if (!json_is(sent->value, JSON_OBJECT) ||
		    json_count(sent->value) != json_count(columns))
			return query_error(
			    ERROR_SUPERSET, "Superset's rows do not match its columns");
		json_push(rows, in_order(arena, sent->value, columns));
	}
	return (struct query_result){ .table = { columns, types, rows },
		.is_at_limit = fetched == (int64_t)limit };
}
