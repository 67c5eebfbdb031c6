#include "service/sql/values.h"
#include "base/buf.h"
#include "base/decimal.h"
#include "base/yield.h"

#define NAMES_MAX 20
#define AS_TEXT " Cast to text (x::text) for the exact value."

/* One way in which Superset changes values. */
struct loss {
	const char *types; /* as the drivers name them, with spaces between */
	bool (*may_affect)(const struct cell *);
	const char *warning;
};

static bool
is_null(const struct cell *cell)
{
	return cell->kind == CELL_NULL;
}

static bool
is_given(const struct cell *cell)
{
	return cell->kind != CELL_NULL;
}

/* The driver gives the last or first day that Python has for an infinite time. */
static bool
is_at_end_of_time(const struct cell *cell)
{
	return str_starts(cell->text, "9999-12-31") || str_starts(cell->text, "0001-01-01");
}

/* clang-format off */

static const struct loss losses[] = {
	{ "JSON JSONB JSONARRAY JSONBARRAY", is_given,
	  "Superset may write JSON as Python does, and round its numbers." AS_TEXT },
	{ "BINARY BINARYARRAY VARBINARY BLOB BYTES", is_given,
	  "Superset garbles bytes. Select encode(x, 'hex'), or the engine's like, for the exact value." },
	{ "FLOAT DOUBLE REAL", is_null, "A null may stand for NaN or an infinity." AS_TEXT },
	{ "DECIMAL", is_null, "A null may stand for NaN." AS_TEXT },
	{ "DATE DATETIME DATETIMETZ", is_at_end_of_time,
	  "The years 1 and 9999 may stand for an infinity." AS_TEXT },
	{ "INTERVAL INTERVALARRAY", is_given,
	  "A month may have become 30 days, and a year 365." AS_TEXT },
	{ "TIME", is_given, "Superset drops the zone of a time that has one." AS_TEXT },
};

/* clang-format on */

/* Some names go on, as in "DECIMAL(10, 2)" and "INTERVAL DAY TO SECOND". */
static struct str
type_of(const struct json *column)
{
	struct str rest = json_get_str(column, "type"), word;

	return str_next_word(&rest, " (", &word) ? word : STR_NONE;
}

/*
 * Integers past 2^53 come as strings, and so do decimals beside a NaN.  A null among times or
 * intervals comes as "NaT", which is pandas' name for it.
 */
void
sql_values_restore(struct cell_table *table, const struct json *columns)
{
	JSON_FOREACH (column, columns) {
		enum generic_type type = table->columns[column->index].type;
		bool has_times =
		    type == GENERIC_TEMPORAL || str_is(type_of(column->value), "INTERVAL");

		for (size_t row = 0; row < table->height; row++) {
			struct cell *cell =
			    (struct cell *)&cell_table_row(table, row)[column->index];

			yield_at_pass(column->index * table->height + row);
			if (cell->kind != CELL_TEXT || cell->text.len == 0)
				continue;
			if (has_times && str_is(cell->text, "NaT"))
				*cell = (struct cell){ .kind = CELL_NULL };
			else if (type == GENERIC_NUMERIC &&
			    decimal_span(cell->text) == cell->text.len)
				cell->kind = CELL_NUMBER;
		}
	}
}

static bool
may_affect_column(const struct loss *loss, const struct cell_table *table, size_t column)
{
	for (size_t row = 0; row < table->height; row++) {
		yield_at_pass(column * table->height + row);
		if (loss->may_affect(&cell_table_row(table, row)[column]))
			return true;
	}
	return false;
}

const struct json *
sql_values_warnings(struct arena *arena, const struct cell_table *table, const struct json *columns)
{
	struct json *warnings = json_new_array(arena);

	for (const struct loss *loss = losses; loss < losses + nitems(losses); loss++) {
		struct buf names = { .arena = arena };
		size_t count = 0;

		JSON_FOREACH (column, columns)
			if (str_has_word(str_from(loss->types), " ", type_of(column->value)) &&
			    may_affect_column(loss, table, column->index) && count++ < NAMES_MAX)
				buf_join(&names, ", ", "\"%.*s\"",
				    STR_ARG(table->columns[column->index].name));
		if (count > NAMES_MAX)
			buf_printf(&names, " and %zu more", count - NAMES_MAX);
		if (count > 0)
			json_push(warnings,
			    json_string(arena,
				str_printf(
				    arena, "%.*s: %s", STR_ARG(buf_str(&names)), loss->warning)));
	}
	return warnings;
}
