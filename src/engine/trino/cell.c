#include <stdlib.h>

#include "engine/json_cells.h"
#include "engine/time_cell.h"
#include "engine/trino/cell.h"

static const char *const text_types[] = { "varchar", "char", "uuid", "ipaddress", NULL };
static const char *const exact_types[] = { "tinyint", "smallint", "integer", "bigint", "decimal",
	NULL };

struct cell
trino_cell(struct arena *arena, struct str type, const struct json *value)
{
	struct str name = STR_NONE, text = json_scalar_text(value);
	struct cell cell;

	if (json_cell_is_plain(value, &cell))
		return cell;

	/* Decimals, NaN and the infinities come as strings. */
	str_next_word(&type, "( ", &name);
	if (str_index(name, text_types) >= 0)
		return (struct cell){ .kind = CELL_TEXT, .text = arena_str(arena, text) };
	if (str_index(name, exact_types) >= 0)
		return (struct cell){ .kind = CELL_NUMBER, .text = arena_str(arena, text) };

	/* Java may print a digit more than it takes to tell a double from its neighbours. */
	if (str_is(name, "double") || str_is(name, "real"))
		return double_cell(arena, strtod(text.ptr, NULL));
	if (str_is(name, "date") || str_is(name, "timestamp"))
		return time_cell(arena, text.ptr, false);
	return (struct cell){ .kind = CELL_OTHER };
}
