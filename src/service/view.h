/* What the descriptions of a chart and of a dashboard share: fields that a caller selects. */
#pragma once

#include "superset/model/dashboard.h"

struct view_output {
	struct json *json; /* an object gains the selected fields; an array, the names of all */
	const struct json *selected; /* a list of names; none means all but those `on_request' */
	const char *const *on_request;
};

bool view_selects(const struct view_output *, const char *name);

/* The value is computed only if it is wanted. */
#define VIEW_PUT(out, name, value) \
	(view_offer(out, name) ? json_put((out)->json, name, value) : (void)0)
bool view_offer(const struct view_output *, const char *name);

/* "3 days ago", for a time that Superset stored. */
const struct json *view_age(struct arena *, const struct user *, struct str iso);

const struct json *tags_describe(struct arena *, const struct tag *, size_t count);
