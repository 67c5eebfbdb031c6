/* A table between two steps of post-processing, held by columns. */
#pragma once

#include "query/cell_table.h"

#define FRAME_EXACT_MAX 0x1p53 /* below this, a double holds every integer */
#define FRAME_TOO_LARGE "post-processing would make too many cells"
#define FRAME_NOT_NUMBERS "post-processing needs a column of ordinary numbers"

struct frame_column {
	struct str name; /* STR_NONE once it is renamed to nothing */
	struct str series; /* the values that a pivot made it for, or STR_NONE */
	enum generic_type type;
	const struct cell *cells;
};

struct frame {
	struct arena *arena;
	struct frame_column *columns; /* grown by ARENA_PUSH() */
	size_t width, height;
	struct frame_column axis; /* it has cells from a pivot until the frame is flattened */
	bool has_series;
	bool omits_null_axis; /* a pivot sets it, and the next step may clear it */
	bool is_release_4_1;
};

/* A column's values, with NAN for a null. */
struct numbers {
	double *values;
	bool are_integers; /* none is null or is written with a fraction */
};

/* The rows that have no null among some columns, ordered by those columns and then by position. */
struct groups {
	size_t *rows;
	size_t *starts; /* of each group in `rows', and then the end of the last */
	size_t count;
};

/* No value may be NAN.  The sum is compensated for rounding, as that of a group is in pandas. */
double numbers_sum(const double *, size_t count);
void numbers_sort(double *, size_t count);
double numbers_median(const double *sorted, size_t count); /* of at least one */

/* The first column with this name, or NULL. */
struct frame_column *frame_find(const struct frame *, struct str name);

/* False if it is NULL, or holds anything but nulls and finite numbers that a double can hold. */
bool frame_numbers(const struct frame *, const struct frame_column *, struct numbers *);

struct cell frame_number_cell(struct arena *, double, bool is_integer);
struct frame_column frame_column_of(
    const struct frame *, struct str name, struct str series, struct numbers);

/* Replace the column of the same name and series, or append it. */
void frame_put(struct frame *, struct frame_column);

/* Keep these rows, in this order.  SIZE_MAX stands for a row of nulls. */
void frame_take_rows(struct frame *, const size_t *rows, size_t count);

/* False unless each of the keys is all text, all numbers or all times, apart from nulls. */
bool frame_group(
    const struct frame *, const struct frame_column *keys, size_t count, struct groups *);

/* Group by the named columns.  `out' gets those columns, with a row for each group. */
bool frame_group_by(
    const struct frame *, const struct json *names, struct groups *, struct frame *out);
