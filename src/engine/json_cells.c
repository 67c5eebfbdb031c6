#include <float.h>
#include <stdio.h>
#include <stdlib.h>

#include "engine/json_cells.h"

struct json_cells
json_cells_for(const struct sql *sql, struct task *task,
    struct cell (*read)(struct arena *, struct str type, const struct json *value))
{
	struct json_cells cells = { .bounds = result_bounds_for(sql, task), .read = read };

	cells.types = arena_array(cells.bounds.arena, cells.bounds.width, sizeof(*cells.types));
	return cells;
}

bool
json_cells_take_types(struct json_cells *cells, const struct json *columns)
{
	for (size_t i = 0; i < cells->bounds.width; i++)
		if (cells->types[i].len == 0)
			cells->types[i] = arena_str(
			    cells->bounds.arena, json_get_str(json_at(columns, i), "type"));
	return cells->types[cells->bounds.width - 1].len > 0;
}

bool
json_cell_is_plain(const struct json *value, struct cell *cell)
{
	if (json_is(value, JSON_NULL))
		*cell = (struct cell){ .kind = CELL_NULL };
	else if (json_is(value, JSON_BOOL))
		*cell = (struct cell){ .kind = CELL_BOOLEAN, .truth = json_is_true(value) };
	else if (!json_is_scalar(value))
		*cell = (struct cell){ .kind = CELL_OTHER };
	else if (json_scalar_text(value).len > CELL_MAX_BYTES)
		*cell = (struct cell){ .kind = CELL_OVERSIZED };
	else
		return false;
	return true;
}

const char *
json_cells_take_rows(struct json_cells *cells, struct arena *scratch, struct json_rows *rows,
    struct query_result *result)
{
	if (!result_allows_rows(&cells->bounds, result, rows->count))
		return "sent more rows than were asked for";
	for (size_t i = 0; i < rows->count; i++) {
		const struct json *row = json_take_row(scratch, rows);

		if (row == NULL)
			return "sent a result that is not columns and rows";
		for (size_t column = 0; column < cells->bounds.width; column++) {
			struct cell cell = cells->read(
			    cells->bounds.arena, cells->types[column], json_at(row, column));

			if (!result_add_cell(&cells->bounds, result, cell))
				return NULL;
		}
	}
	return NULL;
}

struct cell
double_cell(struct arena *arena, double number)
{
	char spelling[32];

	for (int digits = DBL_DIG; digits <= DBL_DECIMAL_DIG; digits++) {
		snprintf(spelling, sizeof(spelling), "%.*g", digits, number);
		if (strtod(spelling, NULL) == number)
			break;
	}
	return (struct cell){ .kind = CELL_NUMBER, .text = arena_str(arena, str_from(spelling)) };
}
