#include "engine/superset/table.h"
#include "engine/validate_sql.h"

/* Superset judges access by the chart and the dashboard, and reads the axis. */
const struct json *
remote_table_request(struct arena *arena, const struct plan *plan)
{
	const struct query_origin *origin = &plan->table.origin;
	struct json *form = json_new_object(arena);

	json_put_given(form, "viz_type", json_get(origin->form_data, "viz_type"));
	json_put_given(form, "x_axis", json_get(origin->form_data, "x_axis"));
	if (origin->chart_id != 0)
		json_put_int(form, "slice_id", origin->chart_id);
	if (origin->dashboard_id != 0)
		json_put_int(form, "dashboardId", origin->dashboard_id);
	return dataset_data_request(
	    grant_dataset(plan->grant)->id, form, checked_sql_query(plan->table.checked));
}

static struct cell
cell_of(struct arena *arena, const struct json *value)
{
	static const enum cell_kind kinds[] = { [JSON_NULL] = CELL_NULL,
		[JSON_BOOL] = CELL_BOOLEAN,
		[JSON_NUMBER] = CELL_NUMBER,
		[JSON_STRING] = CELL_TEXT,
		[JSON_ARRAY] = CELL_JSON,
		[JSON_OBJECT] = CELL_JSON };
	enum cell_kind kind = kinds[json_kind(value)];

	return (struct cell){ kind, json_is_true(value),
		kind == CELL_JSON ? json_text(arena, value) : json_scalar_text(value) };
}

static struct cell_column
column_of(struct arena *arena, const struct json *name, int64_t type)
{
	/* In the order of Superset's GenericDataType. */
	static const enum generic_type types[] = { GENERIC_NUMERIC, GENERIC_STRING,
		GENERIC_TEMPORAL, GENERIC_BOOLEAN };

	return (struct cell_column){ json_plain_text(arena, name),
		(uint64_t)type < nitems(types) ? types[type] : GENERIC_STRING };
}

struct query_result
remote_table_read(struct arena *arena, const struct json *data_result, size_t limit)
{
	const struct json *data = json_get(data_result, "data"),
			  *names = json_get(data_result, "colnames");
	size_t width = json_count(names), height = json_count(data);
	int64_t fetched = json_int_or(json_get(data_result, "sql_rowcount"), (int64_t)height);
	struct cell_column *columns = arena_array(arena, width, sizeof(*columns));
	struct cell *cells;

	JSON_FOREACH (row, data)
		if (!json_is(row->value, JSON_OBJECT) || json_count(row->value) != width)
			return query_error(
			    ERROR_SUPERSET, "Superset's rows do not match its columns");
	JSON_FOREACH (name, names)
		columns[name->index] = column_of(arena, name->value,
		    json_int_or(json_at(json_get(data_result, "coltypes"), name->index), -1));
	cells = arena_array(arena, width * height, sizeof(*cells));
	for (size_t i = 0; i < width * height; i++)
		cells[i] =
		    cell_of(arena, json_find(json_at(data, i / width), columns[i % width].name));
	return (struct query_result){ .table = { columns, cells, width, height },
		.is_at_limit = fetched == (int64_t)limit };
}
