/* The charts and dashboard filters that use a dataset, or name some of its columns or metrics. */
#pragma once

#include "service/call.h"

#define DATASET_USERS_MAX 50 /* of each kind are named */

struct dataset_users {
	struct json *charts; /* {id, uuid, slice_name} */
	struct json *filters; /* {dashboard_id, dashboard_title, filter_id, name} */

	/* With those that are not named, since the caller may not see them or they are too many. */
	size_t chart_count, filter_count;

	size_t seen_chart_count; /* that the caller may see */
};

/*
 * `columns' and `metrics' are lists of names.  If both are NULL, any use of the dataset counts.
 * The caller has checked access to the dataset.  It reads the metadata, so call it in the snapshot
 * or in the transaction, and not after a commit or a wait.  If that fails, it finds nothing.
 */
struct dataset_users dataset_users_find(
    struct call *, int64_t dataset_id, const struct json *columns, const struct json *metrics);

/* How many dashboards that the caller may see have a chart or a filter on the dataset. */
size_t dataset_users_count_dashboards(struct call *, int64_t dataset_id);

/* Put `affected_charts' and `affected_filters'. */
void dataset_users_put(struct json *result, const struct dataset_users *);

/*
 * Unless there are none, push a sentence that counts them.  `what' names what they lose, as in
 * "the metric revenue".
 */
void dataset_users_warn(struct json *warnings, const struct dataset_users *, const char *what);
