/* Changing a dashboard's json_metadata.  A function that returns NULL or false has set the reply.
 */
#pragma once

#include "service/dashboard/edit.h"

/* Of filters, or of chart customizations, in one call. */
#define FILTER_CHANGES_MAX 1000

struct settings_change {
	const struct json *overrides, *removed_ids;
	const struct json *saved_layout, *layout; /* before and after; NULL without one */
};

/* For `check_members' of the argument that holds the overrides. */
const char *settings_check_key_count(struct arena *, const struct json *overrides);

/* The saved settings with the change merged in, in a form that Superset can draw and save. */
const struct json *settings_merge(struct dashboard_edit *, const struct settings_change *);

/* Whether the new layout still has each part of the saved one that a scope names. */
bool settings_check_scopes(
    struct dashboard_edit *, const struct json *settings, const struct settings_change *);
