#include "filter/option.h"
#include "base/fold.h"
#include "filter/scalar.h"

/* NULL outside the years that Superset can select. */
static const struct json *
iso_time(struct arena *arena, const struct json *ms, const struct column *column)
{
	struct column typed = *column;
	struct operand time;

	if (column_stored_type(column) != GENERIC_TEMPORAL)
		typed.type = STR("timestamp");
	time = operand_for_column(arena, ms, &typed, GENERIC_TEMPORAL);
	if (time.kind == OPERAND_INVALID)
		return NULL;
	if (str_ends(fold_ascii(arena, column->type), "with time zone") ||
	    str_is_nocase(column->type, "timestamptz"))
		time.text = str_printf(arena, "%.*sZ", STR_ARG(time.text));
	return json_string(arena, time.text);
}

bool
option_from_cell(struct arena *arena, const struct cell *cell, const struct column *column,
    struct filter_option *option)
{
	option->stored = option->shown = scalar_from_cell(arena, cell, column_generic_type(column));
	if (option->stored != NULL && cell->kind == CELL_TIME)
		option->shown = iso_time(arena, option->stored, column);
	return option->shown != NULL;
}

struct str
option_text(const struct filter_option *option)
{
	if (json_is(option->shown, JSON_BOOL))
		return json_is_true(option->shown) ? STR("true") : STR("false");
	return json_scalar_text(option->shown);
}

const struct json *
option_keep(struct arena *arena, const struct json *scalar)
{
	if (json_is(scalar, JSON_STRING))
		return json_string(arena, json_str(scalar));
	return json_is(scalar, JSON_NUMBER) ? json_number(arena, json_scalar_text(scalar)) : scalar;
}

const struct json *
option_show_all(struct arena *arena, const struct filter_node *node, const struct json *value)
{
	bool holds_times = node->filter->kind == FILTER_SELECT && node->column != NULL &&
	    column_stored_type(node->column) == GENERIC_TEMPORAL;
	struct json *shown = json_new_array(arena);

	if (json_is(value, JSON_STRING))
		json_push(shown, value);
	JSON_FOREACH (item, value) {
		const struct json *time = holds_times && json_is(item->value, JSON_NUMBER) ?
		    iso_time(arena, item->value, node->column) :
		    NULL;

		json_push(shown, time != NULL ? time : item->value);
	}
	return shown;
}
