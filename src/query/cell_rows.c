#include <stdlib.h>
#include <string.h>
#include <sys/param.h>

#include "base/decimal.h"
#include "base/yield.h"
#include "query/cell_rows.h"
#include "query/conditions.h"

bool
cell_rows_are_blank(const struct cell_table *table)
{
	for (size_t i = 0; i < table->width * table->height; i++) {
		const struct cell *cell = &table->cells[i];

		if (!cell_is_null(cell) && !(cell_is_number(cell) && cell_to_double(cell) == 0))
			return false;
	}
	return true;
}

static size_t *
all_rows(struct arena *arena, const struct cell_table *table)
{
	size_t *rows = arena_array(arena, table->height, sizeof(*rows));

	for (size_t i = 0; i < table->height; i++)
		rows[i] = i;
	return rows;
}

/* Other calls may share the cells, so they are copied. */
static void
take_rows(struct arena *arena, struct cell_table *table, const size_t *rows, size_t count)
{
	struct cell *cells = arena_array(arena, count * table->width, sizeof(*cells));

	for (size_t i = 0; i < count; i++) {
		yield_at_pass(i);
		memcpy(&cells[i * table->width], cell_table_row(table, rows[i]),
		    table->width * sizeof(*cells));
	}
	table->cells = cells;
	table->height = count;
}

static bool
holds(enum predicate_op op, int order)
{
	if (order == 0)
		return op == OP_EQUAL || op == OP_AT_LEAST || op == OP_AT_MOST;
	if (order > 0)
		return op == OP_NOT_EQUAL || op == OP_GREATER || op == OP_AT_LEAST;
	return op == OP_NOT_EQUAL || op == OP_LESS || op == OP_AT_MOST;
}

const char *
cell_rows_keep(struct arena *arena, struct cell_table *table, const struct json *tests)
{
	size_t *rows = all_rows(arena, table), count = table->height;
	struct arena *scratch = arena_child(arena);

	JSON_FOREACH (test, tests) {
		struct predicate wanted = predicate_import(test->value);
		size_t column = cell_table_column(table, wanted.column), kept = 0;
		struct decimal bound, value;

		if (!decimal_parse(arena, json_scalar_text(wanted.value), &bound))
			return "A condition on a metric needs a number";
		for (size_t i = 0; i < count; i++) {
			const struct cell *cell = &cell_table_row(table, rows[i])[column];

			yield_at_pass(i);
			if (column < table->width && cell_is_null(cell))
				continue;
			if (column == table->width || cell->kind != CELL_NUMBER ||
			    table->columns[column].type == GENERIC_TEMPORAL ||
			    !decimal_parse(scratch, cell->text, &value))
				return arena_printf(
				    arena, CELL_ROWS_NO_NUMBER, STR_ARG(wanted.column));
			if (holds(wanted.op, decimal_cmp(&value, &bound)))
				rows[kept++] = rows[i];
			arena_clear(scratch);
		}
		count = kept;
	}
	take_rows(arena, table, rows, count);
	return NULL;
}

struct sort_value {
	enum {
		RANK_NUMBER,
		RANK_TEXT,
		RANK_NULL
	} rank;
	union {
		struct decimal number;
		struct str text;
	};
};

struct sort_key {
	struct sort_value *values; /* of each row */
	bool ascending;
};

struct sorting {
	struct sort_key *keys;
	size_t key_count, comparisons;
};

static struct sort_value *
values_of(struct arena *arena, const struct cell_table *table, size_t column)
{
	struct sort_value *values = arena_array(arena, table->height, sizeof(*values));

	for (size_t row = 0; row < table->height; row++) {
		const struct cell *cell = &cell_table_row(table, row)[column];

		yield_at_pass(row);
		if (cell_is_null(cell))
			values[row].rank = RANK_NULL;
		else if (cell_is_number(cell) &&
		    decimal_parse(arena, cell->text, &values[row].number))
			values[row].rank = RANK_NUMBER;
		else
			values[row] =
			    (struct sort_value){ RANK_TEXT, .text = cell_text(arena, cell) };
	}
	return values;
}

static int
compare_rows(const void *left, const void *right, void *arg)
{
	struct sorting *sorting = arg;

	yield_at_pass(sorting->comparisons++);
	for (size_t i = 0; i < sorting->key_count; i++) {
		const struct sort_key *key = &sorting->keys[i];
		const struct sort_value *a = &key->values[*(const size_t *)left],
					*b = &key->values[*(const size_t *)right];
		int order;

		if (a->rank != b->rank)
			return a->rank < b->rank ? -1 : 1;
		if (a->rank == RANK_NULL)
			continue;
		order = a->rank == RANK_NUMBER ? decimal_cmp(&a->number, &b->number) :
						 str_cmp(a->text, b->text);
		if (order != 0)
			return (order < 0) == key->ascending ? -1 : 1;
	}
	return 0;
}

void
cell_rows_sort(struct arena *arena, struct cell_table *table, const struct json *order)
{
	struct sorting sorting = { 0 };
	size_t *rows = all_rows(arena, table);

	if (table->height < 2)
		return;
	JSON_FOREACH (pair, order) {
		size_t column = cell_table_column(table, json_str(json_at(pair->value, 0)));

		if (column < table->width)
			*ARENA_PUSH(arena, sorting.keys, sorting.key_count) =
			    (struct sort_key){ values_of(arena, table, column),
				    json_is_true(json_at(pair->value, 1)) };
	}
	qsort_r(rows, table->height, sizeof(*rows), compare_rows, &sorting);
	take_rows(arena, table, rows, table->height);
}

bool
cell_rows_page(struct cell_table *table, size_t offset, size_t limit)
{
	size_t rest = table->height - MIN(offset, table->height);

	if (rest > 0)
		table->cells = cell_table_row(table, offset);
	table->height = MIN(rest, limit);
	return rest > limit;
}
