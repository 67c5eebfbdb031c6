/*
 * A dashboard's native filters.  Superset does not validate what it saves, so
 * any part of one may be missing, of the wrong type, or point at nothing.
 */
#pragma once

#include "base/json.h"

enum filter_kind {
	FILTER_UNKNOWN,
	FILTER_DIVIDER,
	FILTER_SELECT,
	FILTER_RANGE,
	FILTER_TIME,
	FILTER_TIME_GRAIN,
	FILTER_TIME_COLUMN,
};

struct filter {
	const struct json *saved;
	struct str id;
	enum filter_kind kind;
	const struct json *parent_ids; /* as saved */

	/* Of its first target: 0 and STR_NONE where that names no SQL dataset, or no column. */
	int64_t dataset_id;
	struct str column;
};

void filter_read(struct filter *, const struct json *saved);

/* A member of its controlValues. */
const struct json *filter_control(const struct filter *, const char *name);

bool filter_is_required(const struct filter *);
bool filter_is_inverse(const struct filter *);
bool filter_is_single(const struct filter *);

/* Whether a filterState's value is a selection: not empty, and no open range. */
bool filter_value_selects(const struct filter *, const struct json *value);

/* The value of its saved default; NULL if that selects nothing. */
const struct json *filter_default(const struct filter *);

/* What to call a saved filter in a message: its name, or else its ID. */
struct str filter_label(const struct json *saved);

/* The name of the metric that orders its options, as saved; NULL without one. */
const struct json *filter_sort_metric(const struct filter *);

/* {id, name, filter_type, targets}; the targets are left empty unless `with_targets'. */
struct json *filter_describe(struct arena *, const struct filter *, bool with_targets);

/* The request of a filter's dropdown, by which Superset knows the dashboard to judge access by. */
struct json *filter_dropdown_request(
    struct arena *, int64_t dashboard_id, const struct filter *, const struct json *query);
