/* What the two halves of edit_run() share.  A function that returns false has set the reply. */
#pragma once

#include "service/dashboard/edit.h"

struct new_chart {
	const struct chart_change *change;
	struct object_write *write; /* NULL if it is saved apart from the dashboard */
};

/* Of one preparation. */
struct edit_draft {
	bool is_layout_unreadable;
	struct json *opened; /* by edit_layout() */
	struct json *charts; /* of edit_charts() */
	struct new_chart *new_charts;
	size_t new_chart_count;
	const struct json *created_ids; /* of the new charts that Superset has saved already */
	struct dashboard_change change;
};

/* Set `saved_layout' and `layout'. */
bool edit_read_layout(struct dashboard_edit *);

/* After the tool's step: put the layout, the settings and the charts in `fields', if they differ.
 */
bool edit_complete(struct dashboard_edit *);
