/* Saving charts, and storing Explore's unsaved state.  A save ends the snapshot. */
#pragma once

#include "superset/model/chart.h"
#include "superset/write/object.h"

struct chart_change {
	const struct saved_chart *chart; /* NULL for a new one */
	struct str name; /* absent to keep it */
	int64_t dataset_id;
	const struct json *form_data; /* absent to keep it, and the dataset */
	const struct json *query_context; /* that goes with it; absent to clear it */

	/* Of a new chart, and optional. */
	struct str uuid; /* Superset's API chooses its own */
	const struct saved_chart *original; /* whose description and cache timeout it takes */
};

extern const struct object_kind object_chart;

struct chart_save_result {
	enum error_code code;
	const struct saved_chart *chart; /* as saved; NULL for a preview, or if it is hidden */
	int64_t chart_id;
	int64_t dashboard_count; /* that show a chart which was saved again */
	struct str form_data_key, permalink_key; /* of a preview, which has one of them */
};

/* Whether the chart has saved settings that facetd cannot read, and so would lose. */
bool chart_params_are_unreadable(struct metadata *, const struct saved_chart *);

/* Queue giving the chart its dataset's permission names, by which Superset lists it. */
void chart_copy_permissions(struct metadata *, const char *id);

struct chart_save_result chart_save(struct metadata *, const struct chart_change *);

/* A new chart as part of the open transaction; see object_join() and object_queue(). */
enum error_code chart_join(struct metadata *, const struct chart_change *, struct object_write *);
enum error_code chart_queue(struct object_write *);

struct chart_save_result chart_store_preview(struct metadata *, const struct chart_change *);
