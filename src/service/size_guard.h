/* The size guard: what becomes of a result whose JSON is too large for an agent. */
#pragma once

#include "base/json.h"

struct size_limits {
	size_t max_bytes;
	size_t max_list_items;
};

/* Add _response_truncated, and _truncation_notes with this one note.  Returns `result'. */
struct json *size_guard_mark(struct json *result, const char *note);

/*
 * Shrink a copy of the object `result', by ever harsher steps, until it fits
 * together with its markers.  The top-level members named in `kept' (ended by
 * NULL; may be NULL) stay whole.  A result that fits is returned as it is; one
 * that cannot be made to fit is returned as small as it gets.
 */
const struct json *size_guard_shrink(
    struct arena *, const struct json *result, const struct size_limits *, const char *const *kept);

/* "Response too large: 61,000 bytes (limit: 50,000)", then up to five `suggestions', numbered. */
const char *size_guard_refusal(
    struct arena *, size_t size, size_t limit, const char *const *suggestions);
