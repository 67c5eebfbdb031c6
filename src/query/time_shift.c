#include <inttypes.h>
#include <math.h>
#include <string.h>

#include "base/yield.h"
#include "query/fields.h"
#include "query/time_shift.h"
#include "superset/store/release.h"
#include "timerange/phrase.h"

#define SHIFT_COUNT_MAX 9999

bool
time_shift_read(struct str text, struct time_shift *shift)
{
	struct str words[3];

	*shift = (struct time_shift){ .text = text };
	if (time_phrase_split(text, words, nitems(words)) != nitems(words) ||
	    !time_phrase_count(words[0], &shift->count) || shift->count > SHIFT_COUNT_MAX ||
	    !calendar_units(words[1], &shift->unit))
		return false;
	if (str_is(words[2], "ago"))
		shift->count = -shift->count;

	/* Superset's parser has no quarters. */
	return shift->unit != TIME_QUARTER && str_index(words[2], WORDS("ago", "later")) >= 0;
}

static bool
selects(const struct select_list *select, struct str column)
{
	for (size_t i = 0; i < select->dimensions; i++)
		if (str_eq(select->fields[i].label, column))
			return true;
	return false;
}

/* Without times on the axis, Superset moves every time filter. */
static const char *
check_filter_shift(const struct plan *plan, const struct time_shift *shift, struct str axis)
{
	if (plan->table.shift_count > 1 || shift->count > 0)
		return "Superset adds up several shifts, and reverses a later one, without a time axis";
	if (axis.len > 0 &&
	    (!grant_user(plan->grant)->release->has_simple_shifts ||
		selects(&plan->table.select, grant_dataset(plan->grant)->main_time_column)))
		return "only Superset can shift a chart whose axis holds no times";
	return NULL;
}

const char *
time_shift_plan(const struct plan *plan, const struct time_shift *shift,
    const struct cell_table *table, struct plan *shifted)
{
	const struct select_list *select = &plan->table.select;
	struct shifted_query *to = &shifted->table.shifted;
	size_t index = 0;

	*shifted = *plan;
	shifted->offset = 0;
	shifted->limit = shifted->row_cap = (size_t)grant_user(plan->grant)->options->row_limit;
	*to = (struct shifted_query){ .by = shift, .moves_filters = true };
	while (index < select->dimensions && !select->fields[index].is_axis)
		index++;
	if (index < select->dimensions)
		to->axis = select->fields[index].label;
	else if (select->is_timeseries)
		index = 0;
	if (index > 0 && index < select->dimensions)
		return "the axis of a time shift is not the first column";
	if (index < select->dimensions)
		to->moves_filters = table->columns[0].type != GENERIC_TEMPORAL;
	if (select->series.limit > 0 && !grant_user(plan->grant)->release->has_simple_shifts)
		return "only Superset can tell which period ranks the series of a time shift";
	if (to->moves_filters)
		return check_filter_shift(plan, shift, to->axis);
	if (plan->table.join_grain.len == 0)
		return "a time shift has no time grain";
	if (to->axis.len > 0 && select->fields[0].times_of == NULL &&
	    !grant_user(plan->grant)->release->has_simple_shifts)
		return "only Superset can tell which column bounds a shifted SQL axis";
	return NULL;
}

/* The week, month, quarter or year in which times are joined; under other grains, the time. */
static int64_t
period_of(int64_t time, struct str grain)
{
	int64_t monday = calendar_truncate(time, TIME_WEEK),
		new_year = calendar_truncate(time, TIME_YEAR);

	/* Weeks are numbered within the year, so New Year cuts one in two. */
	if (str_is(grain, "P1W"))
		return monday > new_year ? monday : new_year;
	if (str_is(grain, "P1M"))
		return calendar_truncate(time, TIME_MONTH);
	if (str_is(grain, "P3M"))
		return calendar_truncate(time, TIME_QUARTER);
	return str_is(grain, "P1Y") ? new_year : time;
}

static bool
add_time_key(
    struct buf *key, const struct cell *cell, struct str grain, const struct time_shift *by)
{
	int64_t time = llround(cell_to_double(cell) * 1000);

	/* Superset compares the zone's offset too, which it takes from each result's first row. */
	if (cell->kind != CELL_TIME || cell->has_offset || str_index(grain, fields_grains) < 0 ||
	    (by != NULL && !calendar_add(&time, by->count, by->unit)))
		return false;
	buf_printf(key, "%" PRId64 ";", period_of(time, grain));
	return true;
}

/* What a row is joined by, once moved `by' a shift or NULL.  STR_NONE if that is uncertain. */
static struct str
key_of(const struct plan *plan, const struct cell_table *table, size_t row,
    const struct time_shift *by)
{
	const struct cell *cells = cell_table_row(table, row);
	struct buf key = { .arena = plan->arena };

	for (size_t i = 0; i < plan->table.select.dimensions; i++) {
		const struct cell *cell = &cells[i];

		if (i == 0 && plan->table.join_grain.len > 0 &&
		    table->columns[0].type == GENERIC_TEMPORAL) {
			if (!add_time_key(&key, cell, plan->table.join_grain, by))
				return STR_NONE;
		} else if (cell_is_null(cell)) {
			buf_puts(&key, "null;");
		} else if (cell->kind == CELL_NUMBER && str_contains(cell->text, ".")) {
			buf_printf(&key, "%.17g;", cell_to_double(cell));
		} else if (cell->kind == CELL_TEXT) {
			buf_printf(&key, "%zu:", cell->text.len);
			buf_add(&key, cell->text);
		} else {
			buf_printf(&key, "%.*s;", STR_ARG(cell_text(plan->arena, cell)));
		}
	}
	return str_has_nul(buf_str(&key)) ? STR_NONE : buf_str(&key);
}

/* The row of `right' for each row of `left', or -1.  NULL if only Superset can tell. */
static int64_t *
match_rows(const struct plan *plan, const struct cell_table *left, const struct cell_table *right)
{
	int64_t *matches = arena_array(plan->arena, left->height, sizeof(*matches));
	struct json *rows = json_new_object(plan->arena), *seen = json_new_object(plan->arena);

	for (size_t row = 0; row < right->height; row++) {
		struct str key = key_of(plan, right, row, NULL);

		yield_at_pass(row);
		if (key.ptr == NULL || json_find(rows, key) != NULL)
			return NULL;
		json_add(rows, key, json_int(plan->arena, (int64_t)row));
	}
	for (size_t row = 0; row < left->height; row++) {
		struct str key = key_of(plan, left, row, plan->table.shifted.by);

		yield_at_pass(row);
		if (key.ptr == NULL)
			return NULL;
		matches[row] = json_int_or(json_find(rows, key), -1);
		if (plan->table.is_pivoted)
			continue;

		/* pandas reorders rows that share a key, which only a pivot makes harmless. */
		if (json_find(seen, key) != NULL)
			return NULL;
		json_add(seen, key, json_null());
	}
	return matches;
}

/* A table of metrics alone is joined by its row number, which Superset leaves in as "index". */
static struct cell_table
widened(const struct plan *plan, const struct cell_table *table, const struct cell_table *right,
    const int64_t *matches)
{
	size_t dimensions = plan->table.select.dimensions, metrics = right->width - dimensions;
	size_t first = dimensions == 0 ? 1 : 0, kept = first + table->width, width = kept + metrics;
	struct cell_column *columns = arena_array(plan->arena, width, sizeof(*columns));
	struct cell *cells = arena_array(plan->arena, width * table->height, sizeof(*cells));

	columns[0] = (struct cell_column){ STR("index"), GENERIC_NUMERIC };
	cells[0] = (struct cell){ .kind = CELL_NUMBER, .text = STR("0") };
	memcpy(&columns[first], table->columns, table->width * sizeof(*columns));
	for (size_t i = 0; i < metrics; i++) {
		columns[kept + i] = right->columns[dimensions + i];
		columns[kept + i].name = str_printf(plan->arena, "%.*s__%.*s",
		    STR_ARG(columns[kept + i].name), STR_ARG(plan->table.shifted.by->text));
	}
	for (size_t row = 0; row < table->height; row++) {
		struct cell *to = &cells[row * width];

		yield_at_pass(row);
		memcpy(&to[first], cell_table_row(table, row), table->width * sizeof(*to));
		for (size_t i = 0; i < metrics; i++)
			to[kept + i] = matches[row] < 0 ?
			    (struct cell){ .kind = CELL_NULL } :
			    cell_table_row(right, (size_t)matches[row])[dimensions + i];
	}
	return (struct cell_table){ columns, cells, width, table->height, table->omits_null_axis };
}

const char *
time_shift_join(
    const struct plan *shifted, const struct cell_table *shifted_rows, struct cell_table *table)
{
	const int64_t *matches = shifted->table.select.dimensions > 0 ?
	    match_rows(shifted, table, shifted_rows) :
	    &(int64_t){ shifted_rows->height > 0 ? 0 : -1 };

	if (matches == NULL || (shifted->table.select.dimensions == 0 && table->height != 1))
		return "only Superset can join these rows with those of a time shift";
	if ((table->width + shifted_rows->width) * table->height > COMPUTED_CELLS_MAX)
		return "the time shifts would make too many cells";
	*table = widened(shifted, table, shifted_rows, matches);
	return NULL;
}
