#include <math.h>
#include <stdlib.h>
#include <string.h>

#include "service/result_csv.h"
#include "timerange/time_range.h"

#define SPACES STR_BLANKS "\v\f"

/* The years 1 to 9999. */
#define EARLIEST_MS (-62135596800000.0)
#define LATEST_MS 253402300800000.0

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

static void
write_value(struct buf *out, const struct json *value, bool is_time)
{
	double ms = is_time && json_is(value, JSON_NUMBER) ?
	    strtod(arena_cstr(out->arena, json_scalar_text(value)), NULL) :
	    NAN;

	if (ms >= EARLIEST_MS && ms < LATEST_MS)
		buf_add(out, time_iso(out->arena, llround(ms * 1000)));
	else if (json_is(value, JSON_STRING))
		write_text(out, json_scalar_text(value));
	else if (!json_is_scalar(value))
		write_text(out, json_text(out->arena, value));
	else if (!json_is_nothing(value))
		json_write(out, value);
}

struct str
result_table_csv(struct arena *arena, const struct query_result *found, size_t count)
{
	struct buf out = { .arena = arena };

	for (size_t line = 0; line <= count; line++) {
		const struct json *row =
		    line > 0 ? json_at(found->table.rows, line - 1) : found->table.columns;

		JSON_FOREACH (field, row) {
			buf_puts(&out, field->index > 0 ? "," : "");
			write_value(&out, field->value,
			    json_is_text(json_at(found->table.types, field->index), "temporal"));
		}
		buf_puts(&out, "\r\n");
	}
	return buf_str(&out);
}
