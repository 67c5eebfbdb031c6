/* The size guard: what becomes of a result whose JSON is too large for an agent. */
#pragma once

#include "base/json.h"

/* Ends a string that was cut; a format for its whole length. */
#define SIZE_GUARD_CLIP_MARK "... [truncated from %zu chars]"

struct size_limits {
	size_t max_bytes;
	size_t max_list_items;
};

/* Add _response_truncated, and this note to _truncation_notes.  Returns `result'. */
struct json *size_guard_mark(struct json *result, const char *note);

/*
 * Shrink a copy of the object `result', by ever harsher steps, until it fits
 * together with its markers.  The top-level members named in `kept' (ended by
 * NULL; may be NULL) stay whole.  A result that fits is returned as it is; one
 * that cannot be made to fit is returned as small as it gets.
 */
const struct json *size_guard_shrink(
    struct arena *, const struct json *result, const struct size_limits *, const char *const *kept);

/* The last resort: the members that fit, starting with those named in `first'. */
const struct json *size_guard_drop_fields(
    struct arena *, const struct json *result, size_t max_bytes, const char *const *first);

/* For a reply that is text.  It is cut between characters, and says so. */
const char *size_guard_clip(struct arena *, const char *text, size_t max_bytes);

/* All of the list's items, with the long lists inside them cut.  `list' itself if none is. */
const struct json *size_guard_cut_lists(struct arena *, const struct json *list);

/* "Response too large: 61,000 bytes (limit: 50,000)", then up to five `suggestions', numbered. */
const char *size_guard_refusal(
    struct arena *, size_t size, size_t limit, const char *const *suggestions);
