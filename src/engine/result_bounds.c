#include "engine/result_bounds.h"
#include "engine/engine.h"

struct result_bounds
result_bounds_for(const struct sql *sql, const struct task *task)
{
	const struct select_list *select = driver_select_list(sql);

	return (struct result_bounds){
		.arena = driver_arena(sql, task),
		.width = select != NULL ? select->width : 1,
		.row_limit = sql->plan != NULL ? sql->plan->limit : 1,
		.room = select != NULL || driver_reads_bulk(sql) ? TABLE_MAX_BYTES : SIZE_MAX,
	};
}

bool
result_allows_rows(
    const struct result_bounds *bounds, const struct query_result *result, size_t count)
{
	return result->count + count * bounds->width <= bounds->row_limit * bounds->width;
}

bool
result_add_cell(struct result_bounds *bounds, struct query_result *result, struct cell cell)
{
	if (cell.text.len + CELL_OVERHEAD > bounds->room) {
		result->cut = true;
		return false;
	}
	bounds->room -= cell.text.len + CELL_OVERHEAD;
	*ARENA_PUSH(bounds->arena, result->cells, result->count) = cell;
	return true;
}
