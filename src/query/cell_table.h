/* A query's values, whichever engine they came from.  Only the rows that are sent become JSON. */
#pragma once

#include "base/json.h"
#include "superset/model/column_type.h"

/* The most cells that facetd computes from a query's rows. */
#define COMPUTED_CELLS_MAX 500000

/* pandas holds times from 1677 to 2262. */
#define PANDAS_MAX_MS INT64_C(9223372036854)

enum cell_kind {
	CELL_NULL,
	CELL_TEXT,
	CELL_NUMBER, /* the engine's own spelling, which may be NaN or an infinity */
	CELL_BOOLEAN,
	CELL_TIME, /* milliseconds since 1970 */
	CELL_JSON, /* an array or object in a table from Superset */
	CELL_OTHER, /* bytes, arrays, documents and the like */
	CELL_OVERSIZED,
};

struct cell {
	enum cell_kind kind;
	bool truth;
	bool has_offset; /* a time came with an offset from UTC, other than 0 */
	struct str text; /* a NUL follows it */
};

struct cell_column {
	struct str name;
	enum generic_type type; /* GENERIC_NONE counts as a string */
};

/* No cell of a table is CELL_OTHER or CELL_OVERSIZED.  Other calls may share the cells. */
struct cell_table {
	const struct cell_column *columns;
	const struct cell *cells; /* row after row */
	size_t width, height;
	bool omits_null_axis; /* facetd's pivot left out rows whose axis is null */
};

static inline const struct cell *
cell_table_row(const struct cell_table *table, size_t row)
{
	return &table->cells[row * table->width];
}

/* The position of the column with this name; the table's width if it has none. */
size_t cell_table_column(const struct cell_table *, struct str name);

/* As in Superset's tables, NaN and the infinities are null, and a time is a number. */
bool cell_is_null(const struct cell *);
bool cell_is_number(const struct cell *);

/* 0 unless the cell is a number. */
double cell_to_double(const struct cell *);

/* A string as it is, and anything else as JSON spells it. */
struct str cell_text(struct arena *, const struct cell *);

const struct json *cell_json(struct arena *, const struct cell *);

/* An object, with its members in the order of the columns. */
const struct json *cell_table_row_json(struct arena *, const struct cell_table *, size_t row);

/* An array of the first `count' rows, which the table must have. */
const struct json *cell_table_json(struct arena *, const struct cell_table *, size_t count);
