#include <float.h>
#include <math.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

#include "base/decimal.h"
#include "base/hash.h"
#include "base/yield.h"
#include "query/post/frame.h"

/* The rows whose keys are spelled alike.  Several spellings, as 1 and 1.0, may be one group. */
struct distinct_key {
	struct hash_entry entry;
	const struct frame_column *keys;
	size_t key_count, row, row_count, group;
	double first_key; /* as a number, which is slow to read */
};

double
numbers_sum(const double *values, size_t count)
{
	double sum = 0, lost = 0;

	for (size_t i = 0; i < count; i++) {
		double term = values[i] - lost, total = sum + term;

		lost = total - sum - term;
		sum = total;
	}
	return sum;
}

static int
by_value(const void *a, const void *b)
{
	static size_t count;
	double x = *(const double *)a, y = *(const double *)b;

	yield_at_pass(count++);
	return (x > y) - (x < y);
}

void
numbers_sort(double *values, size_t count)
{
	qsort(values, count, sizeof(*values), by_value);
}

double
numbers_median(const double *sorted, size_t count)
{
	return (sorted[(count - 1) / 2] + sorted[count / 2]) / 2;
}

struct frame_column *
frame_find(const struct frame *frame, struct str name)
{
	yield_point();
	for (size_t i = 0; i < frame->width; i++)
		if (frame->columns[i].name.ptr != NULL && str_eq(frame->columns[i].name, name))
			return &frame->columns[i];
	return NULL;
}

bool
frame_numbers(const struct frame *frame, const struct frame_column *column, struct numbers *out)
{
	if (column == NULL)
		return false;
	yield_point();
	*out = (struct numbers){ arena_array(frame->arena, frame->height, sizeof(double)), true };
	for (size_t i = 0; i < frame->height; i++) {
		const struct cell *cell = &column->cells[i];
		int64_t whole;

		yield_at_pass(i);
		if (cell->kind == CELL_NUMBER && str_to_int(cell->text, &whole) && whole != 0) {
			if (fabs(out->values[i] = (double)whole) >= FRAME_EXACT_MAX)
				return false;
			continue;
		}
		if (cell->kind == CELL_NULL) {
			out->values[i] = NAN;
			out->are_integers = false;
			continue;
		}
		out->values[i] = cell_to_double(cell);
		if (cell->kind != CELL_NUMBER || !cell_is_number(cell) ||
		    fabs(out->values[i]) >= FRAME_EXACT_MAX)
			return false;
		out->are_integers = out->are_integers && strpbrk(cell->text.ptr, ".eE") == NULL;
	}
	return true;
}

/* No integer has the sign of -0. */
static struct str
whole_text(struct arena *arena, double value, bool is_integer)
{
	if (signbit(value) && value >= 0)
		return is_integer ? STR("-0") : STR("-0.0");
	return decimal_int_text(arena, (int64_t)value, is_integer ? "" : ".0");
}

struct cell
frame_number_cell(struct arena *arena, double value, bool is_integer)
{
	char text[32];

	if (isnan(value))
		return (struct cell){ .kind = CELL_NULL };
	if (isinf(value))
		return (struct cell){ CELL_NUMBER, .text = STR("Infinity") };
	if (fabs(value) < FRAME_EXACT_MAX && !islessgreater(value, floor(value)))
		return (struct cell){ CELL_NUMBER, .text = whole_text(arena, value, is_integer) };
	for (int digits = DBL_DIG; digits <= DBL_DECIMAL_DIG; digits++) {
		snprintf(text, sizeof(text), "%.*g", digits, value);
		if (!islessgreater(strtod(text, NULL), value))
			break;
	}
	return (struct cell){ CELL_NUMBER, .text = arena_str(arena, str_from(text)) };
}

struct frame_column
frame_column_of(
    const struct frame *frame, struct str name, struct str series, struct numbers numbers)
{
	struct cell *cells = arena_array(frame->arena, frame->height, sizeof(*cells));

	yield_point();
	for (size_t i = 0; i < frame->height; i++) {
		yield_at_pass(i);
		cells[i] = frame_number_cell(frame->arena, numbers.values[i], numbers.are_integers);
	}
	return (struct frame_column){ name, series, GENERIC_NUMERIC, cells };
}

void
frame_put(struct frame *frame, struct frame_column column)
{
	for (size_t i = 0; i < frame->width; i++)
		if (str_eq(frame->columns[i].name, column.name) &&
		    str_eq(frame->columns[i].series, column.series)) {
			frame->columns[i] = column;
			return;
		}
	*ARENA_PUSH(frame->arena, frame->columns, frame->width) = column;
}

static void
take_cells(struct arena *arena, struct frame_column *column, const size_t *rows, size_t count)
{
	struct cell *cells = arena_array(arena, count, sizeof(*cells));

	yield_point();
	for (size_t i = 0; i < count; i++)
		if (rows[i] != SIZE_MAX)
			cells[i] = column->cells[rows[i]];
	column->cells = cells;
}

void
frame_take_rows(struct frame *frame, const size_t *rows, size_t count)
{
	if (frame->axis.cells != NULL)
		take_cells(frame->arena, &frame->axis, rows, count);
	for (size_t i = 0; i < frame->width; i++)
		take_cells(frame->arena, &frame->columns[i], rows, count);
	frame->height = count;
}

static int
by_keys(const struct distinct_key *x, const struct distinct_key *y)
{
	int order = 0;

	for (size_t i = 0; order == 0 && i < x->key_count; i++) {
		const struct cell *a = &x->keys[i].cells[x->row], *b = &x->keys[i].cells[y->row];
		double p = i == 0 ? x->first_key : cell_to_double(a);
		double q = i == 0 ? y->first_key : cell_to_double(b);

		order = a->kind == CELL_TEXT ? str_cmp(a->text, b->text) : (p > q) - (p < q);
	}
	return order;
}

/* qsort() keeps no state of its own, so a comparison may yield. */
static int
by_keys_yielding(const void *a, const void *b)
{
	static size_t count;

	yield_at_pass(count++);
	return by_keys(*(struct distinct_key *const *)a, *(struct distinct_key *const *)b);
}

static bool
can_order(const struct frame_column *column, size_t height)
{
	enum cell_kind kind = CELL_NULL;

	for (size_t i = 0; i < height; i++) {
		const struct cell *cell = &column->cells[i];

		yield_at_pass(i);
		if (cell->kind == CELL_NULL)
			continue;
		if ((kind != CELL_NULL && cell->kind != kind) ||
		    (cell->kind != CELL_TEXT &&
			(!cell_is_number(cell) || fabs(cell_to_double(cell)) >= FRAME_EXACT_MAX)))
			return false;
		kind = cell->kind;
	}
	return true;
}

/* The text of a row's keys, which the next call overwrites.  False if one of them is null. */
static bool
spell_keys(struct buf *out, const struct frame_column *keys, size_t count, size_t row)
{
	out->len = 0;
	for (size_t k = 0; k < count; k++) {
		const struct cell *cell = &keys[k].cells[row];

		if (cell->kind == CELL_NULL)
			return false;
		if (k + 1 < count)
			buf_add(out, (struct str){ (const char *)&cell->text.len, sizeof(size_t) });
		buf_add(out, cell->text);
	}
	return true;
}

/* Sets each row's spelling, unless a key is null.  Returns them all, in the order of their keys. */
static struct distinct_key **
find_distinct_keys(const struct frame *frame, const struct frame_column *keys, size_t count,
    struct distinct_key **of_row, size_t *found)
{
	struct distinct_key **all = arena_array(frame->arena, frame->height, sizeof(void *));
	struct buf text = { .arena = frame->arena };
	struct hash_table seen = { 0 };

	for (size_t i = 0; i < frame->height; i++) {
		yield_at_pass(i);
		if (!spell_keys(&text, keys, count, i))
			continue;
		if (i > 0 && of_row[i - 1] != NULL &&
		    str_eq(of_row[i - 1]->entry.key, buf_str(&text))) {
			of_row[i] = of_row[i - 1];
		} else if ((of_row[i] = (struct distinct_key *)hash_find(&seen, buf_str(&text))) ==
		    NULL) {
			all[seen.count] = of_row[i] = ARENA_NEW(frame->arena, struct distinct_key);
			*of_row[i] = (struct distinct_key){ .keys = keys,
				.key_count = count,
				.row = i,
				.first_key = count > 0 ? cell_to_double(&keys[0].cells[i]) : 0 };
			of_row[i]->entry.key = arena_str(frame->arena, buf_str(&text));
			hash_add(&seen, &of_row[i]->entry);
		}
		of_row[i]->row_count++;
	}
	*found = seen.count;
	hash_fini(&seen);
	qsort(all, *found, sizeof(void *), by_keys_yielding);
	return all;
}

bool
frame_group(
    const struct frame *frame, const struct frame_column *keys, size_t count, struct groups *out)
{
	struct distinct_key **of_row = arena_array(frame->arena, frame->height, sizeof(void *)),
			    **sorted;
	size_t found, kept = 0, *filled;

	for (size_t k = 0; k < count; k++)
		if (!can_order(&keys[k], frame->height))
			return false;
	sorted = find_distinct_keys(frame, keys, count, of_row, &found);
	*out = (struct groups){ .starts = arena_array(frame->arena, found + 1, sizeof(size_t)) };
	for (size_t i = 0; i < found; i++) {
		yield_at_pass(i);
		if (i == 0 || by_keys(sorted[i - 1], sorted[i]) != 0)
			out->starts[out->count++] = kept;
		sorted[i]->group = out->count - 1;
		kept += sorted[i]->row_count;
	}
	out->starts[out->count] = kept;
	out->rows = arena_array(frame->arena, kept, sizeof(size_t));
	filled = arena_array(frame->arena, out->count, sizeof(*filled));
	for (size_t i = 0; i < frame->height; i++) {
		yield_at_pass(i);
		if (of_row[i] != NULL)
			out->rows[out->starts[of_row[i]->group] + filled[of_row[i]->group]++] = i;
	}
	return true;
}

bool
frame_group_by(
    const struct frame *frame, const struct json *names, struct groups *groups, struct frame *out)
{
	size_t *firsts;

	*out = (struct frame){ frame->arena, .is_release_4_1 = frame->is_release_4_1 };
	JSON_FOREACH (name, names) {
		const struct frame_column *key = frame_find(frame, json_str(name->value));

		if (key == NULL || out->width == frame->width)
			return false;
		*ARENA_PUSH(out->arena, out->columns, out->width) = *key;
	}
	if (!frame_group(frame, out->columns, out->width, groups) || groups->count == 0)
		return false;
	firsts = arena_array(frame->arena, groups->count, sizeof(*firsts));
	for (size_t i = 0; i < groups->count; i++)
		firsts[i] = groups->rows[groups->starts[i]];
	frame_take_rows(out, firsts, groups->count);
	return true;
}
