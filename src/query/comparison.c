#include <math.h>

#include "base/decimal.h"
#include "base/hash.h"
#include "base/yield.h"
#include "query/comparison.h"

#define SHARE_PLACES 6
#define CELLS_PER_METRIC 4
#define UNSURE "The groups of the two periods cannot be matched for certain"

const char *const comparison_suffixes[] = { COMPARISON_EARLIER, "__change", "__change_share",
	NULL };

/* A group, and its row in each period or NULL. */
struct pair {
	struct hash_entry entry;
	const struct cell *current, *earlier;
	struct cell time, earlier_time; /* on the axis; null for a day that the month lacks */
};

struct join {
	struct arena *arena;
	const struct period_comparison *how;
	struct hash_table groups;
	struct pair *pairs;
	size_t count;
};

const struct json *
comparison_names(struct arena *arena, const struct period_comparison *how)
{
	struct json *names = json_new_array(arena);

	JSON_FOREACH (label, how->labels) {
		struct str text = json_str(label->value);

		json_push(names, label->value);
		if (how->has_axis && label->index == how->axis)
			json_push_printf(names, "%.*s" COMPARISON_EARLIER, STR_ARG(text));
		for (size_t i = 0;
		     label->index >= how->dimensions && comparison_suffixes[i] != NULL; i++)
			json_push_printf(names, "%.*s%s", STR_ARG(text), comparison_suffixes[i]);
	}
	return names;
}

static struct cell
time_cell_at(struct arena *arena, int64_t time)
{
	return (struct cell){ CELL_TIME, .text = decimal_int_text(arena, time / 1000, "") };
}

/* False unless the cell is the start of a period on the wall clock. */
static bool
set_times(const struct join *join, struct pair *pair, const struct cell *cell, bool is_earlier)
{
	int64_t time;

	if (!cell_is_number(cell) || !time_ms_is_valid(cell_to_double(cell)))
		return false;
	time = llround(cell_to_double(cell)) * 1000;
	if (calendar_truncate(time, join->how->grain) != time)
		return false;
	*(is_earlier ? &pair->earlier_time : &pair->time) = time_cell_at(join->arena, time);
	if (earlier_move(&join->how->earlier, is_earlier ? 1 : -1, &time))
		*(is_earlier ? &pair->time : &pair->earlier_time) = time_cell_at(join->arena, time);
	return true;
}

/* Numbers go by value, since a warehouse may spell one group as 1.0 and as 1.00. */
static void
add_to_key(struct buf *key, const struct cell *cell)
{
	struct str text = cell->kind == CELL_NUMBER ? cell->text : cell_text(key->arena, cell);
	struct decimal number;

	if (cell_is_number(cell) && decimal_parse(key->arena, cell->text, &number))
		text = decimal_text(key->arena, &number);
	buf_printf(key, "%c%zu:", cell->kind == CELL_TEXT ? 't' : 'v', text.len);
	buf_add(key, text);
}

static bool
add_row(struct join *join, const struct cell *row, bool is_earlier)
{
	const struct period_comparison *how = join->how;
	struct pair *fresh = &join->pairs[join->count], *pair;
	struct buf key = { .arena = join->arena };
	const struct cell **side;

	*fresh = (struct pair){ 0 };
	buf_puts(&key, "=");
	for (size_t i = 0; i < how->dimensions; i++) {
		if (!how->has_axis || i != how->axis) {
			add_to_key(&key, &row[i]);
			continue;
		}
		if (!set_times(join, fresh, &row[i], is_earlier))
			return false;
		add_to_key(&key, &fresh->time);
		add_to_key(&key, &fresh->earlier_time);
	}
	if ((pair = (struct pair *)hash_find(&join->groups, buf_str(&key))) == NULL) {
		pair = &join->pairs[join->count++];
		pair->entry.key = buf_str(&key);
		hash_add(&join->groups, &pair->entry);
	}
	side = is_earlier ? &pair->earlier : &pair->current;
	if (*side != NULL)
		return false;
	*side = row;
	return true;
}

static bool
add_rows(struct join *join, const struct cell_table *table, bool is_earlier)
{
	for (size_t row = 0; row < table->height; row++) {
		yield_at_pass(row);
		if (table->width != json_count(join->how->labels) ||
		    !add_row(join, cell_table_row(table, row), is_earlier))
			return false;
	}
	return true;
}

static struct cell
number_cell(struct arena *arena, const struct decimal *number)
{
	return (struct cell){ CELL_NUMBER, .text = arena_str(arena, decimal_text(arena, number)) };
}

/* Fill cells 2 and 3 from 0 and 1.  A rise has a positive share, even from below zero. */
static bool
put_change(struct arena *arena, struct arena *scratch, struct cell *cells)
{
	struct decimal now, before, change, share;

	arena_clear(scratch);
	if (cells[0].kind != CELL_NUMBER || cells[1].kind != CELL_NUMBER ||
	    !decimal_parse(scratch, cells[0].text, &now) ||
	    !decimal_parse(scratch, cells[1].text, &before))
		return true;
	if (!decimal_subtract(scratch, &now, &before, &change))
		return false;
	cells[2] = number_cell(arena, &change);
	if (before.digits.len == 0)
		return true;
	before.negative = false;
	if (!decimal_divide(scratch, &change, &before, SHARE_PLACES, &share))
		return false;
	cells[3] = number_cell(arena, &share);
	return true;
}

static bool
put_row(const struct join *join, struct arena *scratch, const struct pair *pair,
    const struct cell_column *column, struct cell *to)
{
	const struct period_comparison *how = join->how;
	const struct cell *start = to, none = { CELL_NULL };

	for (size_t i = 0; i < how->dimensions; i++) {
		if (how->has_axis && i == how->axis) {
			*to++ = pair->time;
			*to++ = pair->earlier_time;
		} else {
			*to++ = (pair->current != NULL ? pair->current : pair->earlier)[i];
		}
	}
	for (size_t i = how->dimensions; i < json_count(how->labels); i++, to += CELLS_PER_METRIC) {
		to[0] = pair->current != NULL ? pair->current[i] : none;
		to[1] = pair->earlier != NULL ? pair->earlier[i] : none;
		to[2] = to[3] = none;
		if (column[to - start].type != GENERIC_TEMPORAL &&
		    !put_change(join->arena, scratch, to))
			return false;
	}
	return true;
}

/* A column without values may have been given any type, so the other period's is asked too. */
static enum generic_type
type_of(const struct cell_table *current, const struct cell_table *earlier, size_t column)
{
	const struct cell_table *tables[] = { current, earlier };

	for (size_t i = 0; i < nitems(tables); i++)
		for (size_t row = 0; row < tables[i]->height; row++)
			if (!cell_is_null(&cell_table_row(tables[i], row)[column]))
				return tables[i]->columns[column].type;
	return column < current->width ? current->columns[column].type : GENERIC_NONE;
}

static const struct cell_column *
columns_of(const struct join *join, const struct json *names, const struct cell_table *current,
    const struct cell_table *earlier)
{
	const struct period_comparison *how = join->how;
	struct cell_column *columns = arena_array(join->arena, json_count(names), sizeof(*columns));
	struct cell_column *to = columns;

	JSON_FOREACH (name, names)
		columns[name->index] =
		    (struct cell_column){ json_str(name->value), GENERIC_NUMERIC };
	for (size_t i = 0; i < json_count(how->labels); i++) {
		bool is_axis = how->has_axis && i == how->axis, is_metric = i >= how->dimensions;

		to[0].type = is_axis ? GENERIC_TEMPORAL : type_of(current, earlier, i);
		if (is_axis || is_metric)
			to[1].type = to[0].type;
		to += is_metric ? CELLS_PER_METRIC : 1 + is_axis;
	}
	return columns;
}

const char *
comparison_join(struct arena *arena, struct period_comparison *how,
    const struct cell_table *current, const struct cell_table *earlier, struct cell_table *joined)
{
	struct join join = { arena, how,
		.pairs =
		    arena_array(arena, current->height + earlier->height, sizeof(struct pair)) };
	bool is_matched = add_rows(&join, current, false) && add_rows(&join, earlier, true);
	const struct json *names = comparison_names(arena, how);
	struct arena *scratch = arena_child(arena);
	size_t width = json_count(names);
	const struct cell_column *columns;
	struct cell *cells;

	hash_fini(&join.groups);
	if (!is_matched)
		return UNSURE;
	if (width * join.count > COMPUTED_CELLS_MAX)
		return "The comparison has more than 500000 cells; ask for fewer groups or metrics";
	columns = columns_of(&join, names, current, earlier);
	cells = arena_array(arena, width * join.count, sizeof(*cells));
	for (size_t row = 0; row < join.count; row++) {
		yield_point();
		how->only_current += join.pairs[row].earlier == NULL;
		how->only_earlier += join.pairs[row].current == NULL;
		if (!put_row(&join, scratch, &join.pairs[row], columns, &cells[row * width]))
			return "A metric has too many digits for its change to be worked out";
	}
	*joined = (struct cell_table){ columns, cells, width, join.count, false };
	return NULL;
}
