/* The cells of a result whose rows come as JSON arrays, in one page or several. */
#pragma once

#include "engine/result_bounds.h"

struct json_cells {
	struct result_bounds bounds;
	struct cell (*read)(struct arena *, struct str type, const struct json *value);
	struct str *types; /* of the columns that are read, once a page has told them */
};

/* `read' copies what it keeps into the arena. */
struct json_cells json_cells_for(const struct sql *, struct task *,
    struct cell (*read)(struct arena *, struct str type, const struct json *value));

/* Note the `type' of each of a page's columns.  False while they are not all known. */
bool json_cells_take_types(struct json_cells *, const struct json *columns);

/* Add the rows to the result, until that is `cut'.  Returns NULL, or what is wrong with them. */
const char *json_cells_take_rows(
    struct json_cells *, struct arena *scratch, struct json_rows *, struct query_result *);

/* False for a string or a number that fits in a cell, since its type says what it means. */
bool json_cell_is_plain(const struct json *value, struct cell *);

/* With the fewest digits that tell it from its neighbours. */
struct cell double_cell(struct arena *, double);
