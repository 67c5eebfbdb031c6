/*
 * Runs desktop/frame.js in a page's frames, of any origin.  It has a world of its own in each,
 * where the page's scripts can neither see nor mislead it.  What fails sets the call's error.
 */
#pragma once

#include "desktop/page.h"

#define FRAME_MAX_DEPTH 8

struct desktop_frame {
	const char *session;
	int64_t world;
	const struct desktop_frame *parent;
	size_t depth;
	const struct json *owner; /* the handle of its element, in the parent */

	/* Its corner in the page's viewport, its scale, and the selector that leads into it. */
	double x, y, scale;
	const char *prefix;
};

/* An element, by the number under which its frame's script keeps it until the next search. */
struct desktop_element {
	const struct desktop_frame *frame;
	const struct json *handle;
};

const struct desktop_frame *frame_main(struct desktop_call *);
const struct desktop_frame *frame_within(struct desktop_call *, struct desktop_element owner);

/* The value of one of the script's functions, for an object of arguments. */
const struct json *frame_call(struct desktop_call *, const struct desktop_frame *,
    const char *function, const struct json *args);

/* Arguments that name the element, and where its frame lies. */
struct json *element_args(struct arena *, struct desktop_element);

/*
 * Find match number `index' of a query: {selector}, {testId} or {text, fuzzy}.  False on failure.
 * With no such match, the element's handle is NULL.
 */
bool frame_find(
    struct desktop_call *, const struct json *query, int64_t index, struct desktop_element *);

enum focus {
	FOCUS_ON_FIELD,
	FOCUS_ON_NO_FIELD,
	FOCUS_ON_SECRET, /* or on what cannot be seen */
};

enum focus frame_focus(struct desktop_call *);

void json_put_real(struct json *object, const char *key, double);
