#include "warehouse/table.h"
#include "base/yield.h"

static bool
needs_superset(const struct cell *cell)
{
	return cell->kind == CELL_OTHER || cell->kind == CELL_OVERSIZED ||
	    (cell->kind == CELL_TEXT && !str_is_utf8(cell->text));
}

/* By the field's first value, or without one by what the dataset says. */
static enum generic_type
type_of(const struct plan *plan, const struct query_result *result, size_t field)
{
	static const enum generic_type of_cell[CELL_OVERSIZED + 1] = { [CELL_TEXT] = GENERIC_STRING,
		[CELL_NUMBER] = GENERIC_NUMERIC,
		[CELL_BOOLEAN] = GENERIC_BOOLEAN,
		[CELL_TIME] = GENERIC_TEMPORAL };
	const struct select_list *select = &plan->table.select;
	const struct column *column =
	    dataset_column(grant_dataset(plan->grant), select->fields[field].text);

	for (size_t i = field; i < result->count; i += select->width)
		if (result->cells[i].kind != CELL_NULL)
			return of_cell[result->cells[i].kind];
	if (field >= select->dimensions)
		return GENERIC_NUMERIC;
	return column != NULL ? column_generic_type(column) : GENERIC_STRING;
}

struct query_result
table_from_cells(const struct plan *plan, struct query_result result)
{
	size_t width = plan->table.select.width;
	struct cell_column *columns = arena_array(plan->arena, width, sizeof(*columns));

	if (result.cut)
		return query_refused(
		    "The result is larger than 16 MiB; ask for fewer rows or columns.");
	for (size_t i = 0; i < result.count; i++) {
		yield_at_pass(i);
		if (needs_superset(&result.cells[i]))
			return query_error(ERROR_NEEDS_SUPERSET,
			    "a value is of a type that only Superset can spell");
	}
	for (size_t i = 0; i < width; i++)
		columns[i] = (struct cell_column){ plan->table.select.fields[i].label,
			type_of(plan, &result, i) };
	result.table = (struct cell_table){ columns, result.cells, width,
		width > 0 ? result.count / width : 0, false };
	result.is_at_limit = result.table.height == plan->limit;
	return result;
}
