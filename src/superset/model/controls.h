/* Reading the controls in a json_metadata: its native filters and its chart customizations. */
#pragma once

#include "base/json.h"

/* The keys of their lists. */
#define FILTERS "native_filter_configuration"
#define CUSTOMIZATIONS "chart_customization_config"
#define CONTROL_LISTS FILTERS, CUSTOMIZATIONS

/* An object from ID to control.  One without an ID is left out. */
struct json *controls_by_id(struct arena *, const struct json *list);

/* The IDs on the shortest cycle through a filter, from parent to child and back to it; or NULL. */
const struct json *controls_find_cycle(struct arena *, const struct json *by_id, struct str id);

/* The ID of each dataset that is named at any depth under `value', once. */
const struct json *controls_datasets(struct arena *, const struct json *value);

/* SQL: whether the settings of the dashboard `d' name the dataset with this ID. */
#define CONTROLS_NAME_DATASET(id) \
	" d.json_metadata ~ ('\"datasetId\"\\s*:\\s*\"?' || " id " || '\\D')"

/*
 * A {path, root} for each scope, of a control or a cross-filter, that names a component which the
 * layout `before' has and `after' lacks.  `path' leads to the scope's owner within `settings'.
 */
const struct json *controls_lost_roots(struct arena *, const struct json *settings,
    const struct json *before, const struct json *after);

/* The same for each component but the root that the layout lacks, whenever it was lost. */
const struct json *controls_missing_roots(
    struct arena *, const struct json *settings, const struct json *layout);
