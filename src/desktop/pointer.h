/* Clicking as a person would.  What fails sets the call's error. */
#pragma once

#include "desktop/frames.h"

struct click_target {
	struct desktop_element element;
	const char *name; /* its tag and text; NULL if it was not found */
	const char *obstacle; /* empty if there is none */
	double x, y;
};

bool pointer_click_at(struct desktop_call *, double x, double y);

/* Wait `waitMs' for the query's match number `index' to be shown, enabled, uncovered and still. */
bool pointer_aim(struct desktop_call *, const struct json *query, const struct json *args,
    struct click_target *);
bool pointer_click(struct desktop_call *, const struct click_target *);
