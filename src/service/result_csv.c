#include <math.h>
#include <string.h>

#include "service/call.h"
#include "service/result_csv.h"
#include "timerange/time_range.h"

#define SPACES STR_BLANKS "\v\f"

struct reply
result_csv_check_permission(struct call *call)
{
	const char *method =
	    call->user->options->features.granular_exports == FEATURE_ON ? "export_data" : "csv";

	return user_can(call->user, method, "Superset") ? (struct reply){ 0 } :
							  call_deny(call, method, "Superset");
}

/* Superset's rule: a sign of a formula, perhaps after spaces or "", unless it begins a number. */
static bool
is_formula(struct str text)
{
	struct str rest =
	    str_starts(text, "\"\"") ? str_slice(text, 2, text.len) : str_trim(text, SPACES);

	if (text.len > 1 && text.ptr[0] == '-' &&
	    str_trim(str_slice(text, 1, text.len), "0123456789.").len == 0)
		return false;
	return rest.len > 0 && rest.ptr[0] != '\0' && strchr("-@+|=%", rest.ptr[0]) != NULL;
}

static void
write_text(struct buf *out, struct str text)
{
	bool defused = is_formula(text);
	bool quoted = text.len == 0 || str_contains(text, ",") || str_contains(text, "\"") ||
	    str_contains(text, "\n") || str_contains(text, "\r");

	buf_puts(out, quoted ? "\"" : "");
	buf_puts(out, defused ? "'" : "");
	for (size_t i = 0; i < text.len; i++) {
		if (text.ptr[i] == '"' || (defused && text.ptr[i] == '|'))
			buf_putc(out, text.ptr[i] == '"' ? '"' : '\\');
		buf_putc(out, text.ptr[i]);
	}
	buf_puts(out, quoted ? "\"" : "");
}

bool
result_cell_time(const struct cell_table *table, size_t row, size_t column, int64_t *time)
{
	const struct cell *cell = &cell_table_row(table, row)[column];
	double ms;

	if (table->columns[column].type != GENERIC_TEMPORAL || !cell_is_number(cell) ||
	    !time_ms_is_valid(ms = cell_to_double(cell)))
		return false;
	*time = llround(ms * 1000);
	return true;
}

static void
write_cell(struct buf *out, const struct cell_table *table, size_t row, size_t column)
{
	const struct cell *cell = &cell_table_row(table, row)[column];
	int64_t time;

	if (result_cell_time(table, row, column, &time))
		buf_add(out, time_iso(out->arena, time));
	else if (cell->kind == CELL_TEXT || cell->kind == CELL_JSON)
		write_text(out, cell->text);
	else if (!cell_is_null(cell))
		buf_add(out, cell_text(out->arena, cell));
}

void
result_csv_line(struct buf *out, const struct cell_table *table, size_t line)
{
	for (size_t i = 0; i < table->width; i++) {
		buf_puts(out, i > 0 ? "," : "");
		if (line == 0)
			write_text(out, table->columns[i].name);
		else
			write_cell(out, table, line - 1, i);
	}
	buf_puts(out, "\r\n");
}
