#include <inttypes.h>
#include <string.h>

#include "base/fold.h"
#include "base/yield.h"
#include "query/stored_time.h"
#include "timerange/phrase.h"

/* pandas searches the text for the pattern; here the text must be the pattern, in full width. */
static bool
read_pattern(struct str text, struct str format, int64_t *ms)
{
	static const char fields[] = "YmdHMS";
	int64_t parts[] = { 1900, 1, 1, 0, 0, 0 }, midnight;
	size_t at = 0;

	for (size_t i = 0; i < format.len; i++) {
		const char *field;
		size_t width;

		if (format.ptr[i] != '%') {
			if (at == text.len || text.ptr[at++] != format.ptr[i])
				return false;
			continue;
		}
		if (++i == format.len ||
		    (field = memchr(fields, format.ptr[i], nitems(parts))) == NULL)
			return false;
		width = field == fields ? 4 : 2;
		if (at + width > text.len ||
		    !time_phrase_count(str_slice(text, at, at + width), &parts[field - fields]))
			return false;
		at += width;
	}
	if (at == 0 || at < text.len || parts[3] > 23 || parts[4] > 59 || parts[5] > 59 ||
	    !calendar_midnight(
		(struct calendar_date){ (int)parts[0], (int)parts[1], (int)parts[2] }, &midnight))
		return false;
	*ms = midnight / 1000 + (parts[3] * 3600 + parts[4] * 60 + parts[5]) * 1000;
	return true;
}

static bool
read_time(struct arena *arena, const struct column *column, const struct cell *cell, int64_t *ms)
{
	if (!str_starts(column->date_format, "epoch"))
		return read_pattern(cell->text, column->date_format, ms);

	/* Superset would take a decimal for nanoseconds. */
	if (cell->kind != CELL_NUMBER || !str_contains(fold_ascii(arena, column->type), "int") ||
	    !str_to_int(cell->text, ms))
		return false;
	return str_is(column->date_format, "epoch_ms") || !__builtin_mul_overflow(*ms, 1000, ms);
}

static bool
holds_only_times(const struct cell_table *table, size_t field)
{
	for (size_t row = 0; row < table->height; row++) {
		enum cell_kind kind = cell_table_row(table, row)[field].kind;

		if (kind != CELL_TIME && kind != CELL_NULL)
			return false;
	}
	return true;
}

static bool
convert(struct arena *arena, const struct column *column, size_t field, struct cell_table *table)
{
	size_t count = table->width * table->height;
	struct cell *cells = arena_array(arena, count, sizeof(*cells));
	struct cell_column *columns = arena_array(arena, table->width, sizeof(*columns));

	memcpy(cells, table->cells, count * sizeof(*cells));
	memcpy(columns, table->columns, table->width * sizeof(*columns));
	for (size_t row = 0; row < table->height; row++) {
		struct cell *cell = &cells[row * table->width + field];
		int64_t ms;

		yield_at_pass(row);

		/* Beside a null, Superset would take epoch numbers for nanoseconds. */
		if (cell->kind == CELL_NULL && !str_starts(column->date_format, "epoch"))
			continue;
		if (!read_time(arena, column, cell, &ms) || ms > PANDAS_MAX_MS ||
		    ms < -PANDAS_MAX_MS)
			return false;
		*cell = (struct cell){ .kind = CELL_TIME,
			.text = str_printf(arena, "%" PRId64 ".000", ms) };
	}
	columns[field].type = GENERIC_TEMPORAL;
	table->columns = columns;
	table->cells = cells;
	return true;
}

const char *
stored_times_convert(
    struct arena *arena, const struct select_list *select, struct cell_table *table)
{
	for (size_t i = 0; i < select->dimensions; i++)
		if (select->fields[i].times_of != NULL && !holds_only_times(table, i) &&
		    !convert(arena, select->fields[i].times_of, i, table))
			return "only Superset can read the times of a column";
	return NULL;
}
