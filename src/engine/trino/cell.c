#include <float.h>
#include <stdio.h>
#include <stdlib.h>

#include "engine/time_cell.h"
#include "engine/trino/cell.h"

static const char *const text_types[] = { "varchar", "char", "uuid", "ipaddress", NULL };
static const char *const exact_types[] = { "tinyint", "smallint", "integer", "bigint", "decimal",
	NULL };

/* Java may print a digit more than it takes to tell a double from its neighbours. */
static struct str
shortest(struct arena *arena, double number)
{
	char spelling[32];

	for (int digits = DBL_DIG; digits <= DBL_DECIMAL_DIG; digits++) {
		snprintf(spelling, sizeof(spelling), "%.*g", digits, number);
		if (strtod(spelling, NULL) == number)
			break;
	}
	return arena_str(arena, str_from(spelling));
}

struct cell
trino_cell(struct arena *arena, struct str type, const struct json *value)
{
	struct str name = STR_NONE, text = json_scalar_text(value);

	if (json_is(value, JSON_NULL))
		return (struct cell){ .kind = CELL_NULL };
	if (json_is(value, JSON_BOOL))
		return (struct cell){ .kind = CELL_BOOLEAN, .truth = json_is_true(value) };
	if (!json_is_scalar(value))
		return (struct cell){ .kind = CELL_OTHER };
	if (text.len > CELL_MAX_BYTES)
		return (struct cell){ .kind = CELL_OVERSIZED };

	/* Decimals, NaN and the infinities come as strings. */
	str_next_word(&type, "( ", &name);
	if (str_index(name, text_types) >= 0)
		return (struct cell){ .kind = CELL_TEXT, .text = arena_str(arena, text) };
	if (str_index(name, exact_types) >= 0)
		return (struct cell){ .kind = CELL_NUMBER, .text = arena_str(arena, text) };
	if (str_is(name, "double") || str_is(name, "real"))
		return (struct cell){ .kind = CELL_NUMBER,
			.text = shortest(arena, strtod(text.ptr, NULL)) };
	if (str_is(name, "date") || str_is(name, "timestamp"))
		return time_cell(arena, text.ptr, false);
	return (struct cell){ .kind = CELL_OTHER };
}
