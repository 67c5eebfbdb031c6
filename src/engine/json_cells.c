#include <float.h>
#include <stdio.h>
#include <stdlib.h>

#include "engine/engine.h"
#include "engine/json_cells.h"

struct json_cells
json_cells_for(const struct sql *sql, struct task *task,
    struct cell (*read)(struct arena *, struct str type, const struct json *value))
{
	const struct select_list *select = driver_select_list(sql);
	struct json_cells cells = {
		.arena = driver_arena(sql, task),
		.read = read,
		.width = select != NULL ? select->width : 1,
		.row_limit = sql->plan != NULL ? sql->plan->limit : 1,
		.room = select != NULL || driver_reads_bulk(sql) ? TABLE_MAX_BYTES : SIZE_MAX,
	};

	cells.types = arena_array(cells.arena, cells.width, sizeof(*cells.types));
	return cells;
}

bool
json_cells_take_types(struct json_cells *cells, const struct json *columns)
{
	for (size_t i = 0; i < cells->width; i++)
		if (cells->types[i].len == 0)
			cells->types[i] =
			    arena_str(cells->arena, json_get_str(json_at(columns, i), "type"));
	return cells->types[cells->width - 1].len > 0;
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
	if (result->count + rows->count * cells->width > cells->row_limit * cells->width)
		return "sent more rows than were asked for";
	for (size_t i = 0; i < rows->count; i++) {
		const struct json *row = json_take_row(scratch, rows);

		if (row == NULL)
			return "sent a result that is not columns and rows";
		for (size_t column = 0; column < cells->width; column++) {
			struct cell cell =
			    cells->read(cells->arena, cells->types[column], json_at(row, column));

			if (cell.text.len + CELL_OVERHEAD > cells->room) {
				result->cut = true;
				return NULL;
			}
			cells->room -= cell.text.len + CELL_OVERHEAD;
			*ARENA_PUSH(cells->arena, result->cells, result->count) = cell;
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
