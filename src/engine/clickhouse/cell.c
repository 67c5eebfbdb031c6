#include <stdlib.h>

#include "engine/clickhouse/cell.h"
#include "engine/json_cells.h"
#include "engine/time_cell.h"

static const char *const text_types[] = { "String", "FixedString", "Enum8", "Enum16", "UUID",
	"IPv4", "IPv6", NULL };
static const char *const time_types[] = { "Date", "Date32", "DateTime", "DateTime64", NULL };

/* The name of a type, without its arguments and what only wraps it. */
static struct str
type_name(struct str type)
{
	struct str name = STR_NONE, function;

	if (str_take_prefix(&type, "SimpleAggregateFunction("))
		str_cut(type, ", ", &function, &type);
	str_take_prefix(&type, "LowCardinality(");
	str_take_prefix(&type, "Nullable(");
	str_next_word(&type, "()", &name);
	return name;
}

static bool
is_exact_number(struct str name)
{
	return str_starts(name, "UInt") || str_starts(name, "Decimal") ||
	    (str_starts(name, "Int") && !str_starts(name, "Interval"));
}

/* Long integers, NaN and the infinities may come as strings.  Superset ignores a time's zone. */
struct cell
clickhouse_cell(struct arena *arena, struct str type, const struct json *value)
{
	struct str name = type_name(type), text = json_scalar_text(value);
	struct cell cell;

	if (json_cell_is_plain(value, &cell))
		return cell;
	if (str_index(name, text_types) >= 0)
		return (struct cell){ .kind = CELL_TEXT, .text = arena_str(arena, text) };
	if (is_exact_number(name))
		return (struct cell){ .kind = CELL_NUMBER, .text = arena_str(arena, text) };
	if (str_starts(name, "Float"))
		return double_cell(arena, strtod(text.ptr, NULL));
	if (str_index(name, time_types) >= 0)
		return time_cell(arena, text.ptr, true);
	return (struct cell){ .kind = CELL_OTHER };
}

struct cell
clickhouse_connect_cell(struct arena *arena, struct str type, const struct json *value)
{
	struct cell cell = clickhouse_cell(arena, type, value);

	if (cell.kind == CELL_NUMBER && str_is(type_name(type), "Float32"))
		return double_cell(arena, (double)strtof(cell.text.ptr, NULL));
	if (cell.kind == CELL_TEXT && str_is(type_name(type), "FixedString"))
		while (cell.text.len > 0 && cell.text.ptr[cell.text.len - 1] == '\0')
			cell.text.len--;
	return cell;
}
