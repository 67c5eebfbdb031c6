/* Clicking as a person would.  What fails sets the visit's error. */
#pragma once

#include "desktop/page.h"

bool pointer_click_at(struct visit *, double x, double y);

/*
 * Wait until the query's match number `index' is there, shown, enabled, uncovered and still, and
 * click it.  Returns its tag and text; NULL on failure.
 */
const char *pointer_click(
    struct visit *, const struct json *query, int64_t index, int64_t patience_ms);
