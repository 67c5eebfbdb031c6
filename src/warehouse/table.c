#include "warehouse/table.h"
#include "base/decimal.h"

/* NULL for what only Superset's driver can spell.  NaN and the infinities are null there too. */
static const struct json *
value_of(struct arena *arena, const struct cell *cell)
{
	struct decimal number;

	switch (cell->kind) {
	case CELL_NULL:
		return json_null();
	case CELL_TEXT:
		return str_is_utf8(cell->text) ? json_string(arena, cell->text) : NULL;
	case CELL_BOOLEAN:
		return json_boolean(cell->truth);
	case CELL_NUMBER:
		return decimal_span(cell->text) == cell->text.len ? json_number(arena, cell->text) :
								    json_null();
	case CELL_TIME:
		return decimal_parse(arena, cell->text, &number) ?
		    json_number(arena, decimal_text(arena, &number)) :
		    NULL;
	default:
		return NULL;
	}
}

/* By the field's first value, or without one by what the dataset says. */
static enum column_kind
kind_of(const struct plan *plan, const struct query_result *result, size_t field)
{
	static const enum column_kind of_cell[CELL_OVERSIZED + 1] = { [CELL_TEXT] = KIND_STRING,
		[CELL_NUMBER] = KIND_NUMERIC,
		[CELL_BOOLEAN] = KIND_BOOLEAN,
		[CELL_TIME] = KIND_TEMPORAL };
	static const enum column_kind of_column[] = { [GENERIC_NONE] = KIND_STRING,
		[GENERIC_STRING] = KIND_STRING,
		[GENERIC_NUMERIC] = KIND_NUMERIC,
		[GENERIC_BOOLEAN] = KIND_BOOLEAN,
		[GENERIC_TEMPORAL] = KIND_TEMPORAL };
	const struct select_list *select = &plan->table.select;
	const struct column *column =
	    dataset_column(grant_dataset(plan->grant), select->fields[field].text);

	for (size_t i = field; i < result->count; i += select->width)
		if (result->cells[i].kind != CELL_NULL)
			return of_cell[result->cells[i].kind];
	if (field >= select->dimensions)
		return KIND_NUMERIC;
	return column != NULL ? of_column[column_generic_type(column)] : KIND_STRING;
}

static const char *
read_cells(struct arena *arena, const struct plan *plan, const struct query_result *result,
    struct json_table *table)
{
	struct json *columns = json_new_array(arena), *types = json_new_array(arena),
		    *rows = json_new_array(arena);
	const struct select_list *select = &plan->table.select;

	for (size_t i = 0; i < select->width; i++) {
		json_push(columns, json_string(arena, select->fields[i].label));
		json_table_push_type(types, kind_of(plan, result, i));
	}
	for (size_t at = 0; at < result->count;) {
		struct json *row = json_push_object(rows);

		for (size_t i = 0; i < select->width; i++) {
			const struct json *value = value_of(arena, &result->cells[at++]);

			if (value == NULL)
				return "a value is of a type that only Superset can spell";
			json_add(row, select->fields[i].label, value);
		}
	}
	*table = (struct json_table){ columns, types, rows };
	return NULL;
}

struct query_result
table_from_cells(const struct plan *plan, const struct pivot *pivot, struct query_result result)
{
	const char *unsure;

	if (result.cut)
		return query_refused(
		    "The result is larger than 16 MiB; ask for fewer rows or columns.");
	if ((unsure = read_cells(plan->arena, plan, &result, &result.table)) != NULL ||
	    (unsure = pivot_apply(plan->arena, pivot, &result.table)) != NULL)
		return query_error(ERROR_NEEDS_SUPERSET, unsure);
	result.is_at_limit = result.count == plan->limit * plan->table.select.width;
	return result;
}
