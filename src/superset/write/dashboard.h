/* Changing a dashboard.  The functions work inside the transaction of object_begin(). */
#pragma once

#include "superset/access/access.h"
#include "superset/write/object.h"

/*
 * Its fields are text, booleans and null, and two lists of IDs: under "tags" all its custom tags,
 * and under "charts" all its charts.  A new dashboard has the user as its only owner.
 * A save also records who saved it and when, and updates the tags that name its owners.
 */
extern const struct object_kind object_dashboard;

/* Its `change', which is optional. */
struct dashboard_change {
	bool keeps_charts; /* "charts" lists all that it has now */
};

/* Whether Superset keeps a version history of dashboards, so that only it can make one. */
bool dashboard_write_has_versions(struct metadata *);

/*
 * The dashboard's charts, and those among `chart_ids' that the user may put on one: an object from
 * each ID to {slice_name, viz_type, uuid, is_member, is_deleted}.  One that is not a member also
 * has the text of its `params'.  NULL if the transaction fails.
 */
struct json *dashboard_write_usable_charts(
    struct metadata *, int64_t id, const struct json *chart_ids);

/* Save the fields through Superset's API.  With "charts", the layout must place exactly those. */
enum error_code dashboard_write_send(struct object_write *, const struct json *fields);

/* What a save of these tags reads first.  For reading ahead. */
struct pg_rows dashboard_write_read_tags(struct metadata *, int64_t id, const struct json *tag_ids);
