/* A dashboard as the tools describe it.  Owners and roles are never among its fields. */
#pragma once

#include "superset/model/dashboard.h"

struct dashboard_view {
	struct arena *arena;
	const struct user *user;
	const struct dashboard *dashboard;
	const struct json *selected; /* a list of field names; none means the defaults */
	const struct json *state; /* the snapshot to echo, if any */
	struct str permalink_key; /* if that is a permalink's */
	const struct json *filter_settings; /* if they were asked for */
	bool leaves_filters_out; /* of their list, which the caller will replace */
};

bool dashboard_view_has(const struct dashboard_view *, const char *field);

/* Whether its fields need dashboard_load_contents(), or json_metadata. */
bool dashboard_view_needs_contents(const struct dashboard_view *);
bool dashboard_view_needs_settings(const struct dashboard_view *);

struct json *dashboard_view_fields(const struct dashboard_view *);

/* All the fields that can be selected. */
struct json *dashboard_view_names(const struct dashboard_view *);
