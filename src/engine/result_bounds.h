/* How much a driver may read for a statement, where the server does not bound that itself. */
#pragma once

#include "engine/query_result.h"

struct result_bounds {
	struct arena *arena; /* for the result */
	size_t width, row_limit;
	size_t room; /* the bytes that cells may still take */
};

struct result_bounds result_bounds_for(const struct sql *, const struct task *);

/* Whether the statement asks for so many rows beyond those in the result. */
bool result_allows_rows(const struct result_bounds *, const struct query_result *, size_t count);

/* False, and the result is `cut', if the cell has no room. */
bool result_add_cell(struct result_bounds *, struct query_result *, struct cell);
