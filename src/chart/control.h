/* Reading the controls of a chart's form data. */
#pragma once

#include "base/json.h"

/* The most columns and metrics that are worth building a query of. */
#define CHART_FIELDS_MAX 1000

/* The name of a metric's or a column's field in a result. */
struct str chart_label(struct arena *, const struct json *item);

/* chart_label() of each item. */
struct json *chart_labels(struct arena *, const struct json *items);

/* Whether a column or metric in the list has the item's label. */
bool chart_has_label(struct arena *, const struct json *list, const struct json *item);

/* Whether two of these controls, of one metric each, hold different metrics of one label. */
bool chart_labels_clash(struct arena *, const struct json *form_data, const char *const *controls);
#define CHART_LABELS_CLASH "Two different metrics have one label; relabel one."

/* Append the items of `more' whose labels are new, and return `list'. */
struct json *chart_append_new(struct json *list, const struct json *more);

/* A control's value as a list, since most take one item or several. */
struct json *chart_control_list(struct arena *, const struct json *form_data, const char *control);

/* Not absent, null, false, "None" or empty.  Unlike in object_is_blank(), 0 is a setting. */
bool chart_is_set(const struct json *value);

/* Whether a table or a template lists raw rows.  The page takes an unknown query_mode for none. */
bool chart_is_raw(const struct json *form_data);

/* Leaves `*number' alone unless the control holds a whole number, perhaps as text. */
bool chart_control_int(const struct json *form_data, const char *control, int64_t *number);
