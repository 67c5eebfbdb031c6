#include <stdlib.h>

#include "base/decimal.h"
#include "base/yield.h"
#include "query/cell_table.h"

size_t
cell_table_column(const struct cell_table *table, struct str name)
{
	size_t i = 0;

	while (i < table->width && !str_eq(table->columns[i].name, name))
		i++;
	return i;
}

bool
cell_is_number(const struct cell *cell)
{
	return cell->kind == CELL_TIME ||
	    (cell->kind == CELL_NUMBER && decimal_span(cell->text) == cell->text.len);
}

bool
cell_is_null(const struct cell *cell)
{
	return cell->kind == CELL_NULL || (cell->kind == CELL_NUMBER && !cell_is_number(cell));
}

double
cell_to_double(const struct cell *cell)
{
	int64_t whole;

	if (!cell_is_number(cell))
		return 0;

	/* strtod() is slow, but only it keeps the sign of -0. */
	return str_to_int(cell->text, &whole) && whole != 0 ? (double)whole :
							      strtod(cell->text.ptr, NULL);
}

struct str
cell_text(struct arena *arena, const struct cell *cell)
{
	struct decimal time;
	int64_t whole;

	if (cell->kind == CELL_BOOLEAN)
		return cell->truth ? STR("true") : STR("false");
	if (cell->kind == CELL_TIME && str_ends(cell->text, ".000") &&
	    str_to_int(str_slice(cell->text, 0, cell->text.len - STR(".000").len), &whole))
		return decimal_int_text(arena, whole, "");
	if (cell->kind == CELL_TIME && decimal_parse(arena, cell->text, &time))
		return decimal_text(arena, &time);
	return cell_is_null(cell) ? STR("null") : cell->text;
}

const struct json *
cell_json(struct arena *arena, const struct cell *cell)
{
	switch (cell->kind) {
	case CELL_TEXT:
		return json_string(arena, cell->text);
	case CELL_BOOLEAN:
		return json_boolean(cell->truth);
	case CELL_JSON:
		return json_read_within(arena, cell->text, JSON_LIMITS_OF_ROWS, NULL);
	default:
		return cell_is_null(cell) ? json_null() :
					    json_number(arena, cell_text(arena, cell));
	}
}

const struct json *
cell_table_row_json(struct arena *arena, const struct cell_table *table, size_t row)
{
	struct json *object = json_new_object(arena);

	for (size_t i = 0; i < table->width; i++) {
		yield_at_pass(row * table->width + i);
		json_add(object, table->columns[i].name,
		    cell_json(arena, &cell_table_row(table, row)[i]));
	}
	return object;
}

const struct json *
cell_table_json(struct arena *arena, const struct cell_table *table, size_t count)
{
	struct json *rows = json_new_array(arena);

	for (size_t i = 0; i < count; i++)
		json_push(rows, cell_table_row_json(arena, table, i));
	return rows;
}
