/* Tell why a query failed from an engine's own code or words. */
#pragma once

#include "base/error.h"
#include "base/str.h"

/* A row of a table that ends with NULL `signs'.  The first row that fits decides. */
struct error_signs {
	enum error_code code;
	const char *signs; /* separated by "|" */
};

/* Classify an engine's error code, by a table of the prefixes of its codes. */
enum error_code error_of_code(const struct error_signs *, struct str code);

/* By a driver's words, which are all that Superset passes on, or libpq before it has connected. */
enum error_code error_of_message(struct str message, enum error_code otherwise);
