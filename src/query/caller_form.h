/*
 * Conditions as a caller types them, turned into those that a page would send: every key is
 * known, and times mean what a person means.  Each error is a sentence fit for the caller.
 */
#pragma once

#include "base/json.h"

/* One {col, op, val}. */
const char *caller_filter(struct arena *, const struct json *given, const struct json **filter);

/* An extra_form_data, which may be absent. */
const char *caller_form(struct arena *, const struct json *given, const struct json **form);

/* "P1M" for "month"; any other text as it is. */
struct str caller_grain(struct str text);
