/* Changing a dashboard's lists of filters and of chart customizations, item by item. */
#pragma once

#include "filter/graph.h"
#include "service/dashboard/settings.h"
#include "superset/model/controls.h"

struct filters_change {
	const char *key; /* of the list */
	const struct json *saved, *sent, *removed_ids;
	const struct json *layout;
	bool goes_by_name; /* in errors, since the caller does not know a new filter's ID */
};

/* The list with each sent item merged in by ID, and its trials added.  NULL sets the reply. */
const struct json *filters_revise(struct dashboard_edit *, const struct filters_change *);

/* The graph of a list of filters that this dashboard might have; NULL if their IDs are bad. */
struct filter_graph *filters_graph(struct dashboard_edit *, const struct json *list);

/* Refuse the edit because of one filter.  Returns false. */
bool filters_refuse(struct dashboard_edit *, struct str id_or_name, const char *error);

/* Put both lists into `settings', merged by ID.  If it returns false, it has set the reply. */
bool filters_merge(struct dashboard_edit *, const struct settings_change *, struct json *settings);

/* Read ahead the datasets that filters_merge() will need for `sent', unless the dashboard changes.
 */
void filters_read_ahead(struct call *, const struct dashboard *, const struct json *sent);
