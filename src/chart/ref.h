/* A config's references to columns and metrics.  Names match the dataset's in any case. */
#pragma once

#include "chart/form.h"

/* Whether the reference is marked as a metric.  A bare column in a metric's role is summed. */
bool ref_is_metric(const struct json *ref);

/*
 * These return the value for a control, or NULL after form_fail().  A column or metric that the
 * chart already has is returned as saved, with its label and the keys that a config lacks.
 */
const struct json *ref_column(struct form *, struct str name);
const struct json *ref_dimension(struct form *, const struct json *ref);
const struct json *ref_metric(struct form *, const struct json *ref);

/* One of the chart's own metrics, if the reference is just its label and no column's name. */
const struct json *ref_saved_metric(const struct form *, const struct json *ref);

/* The name of the dataset's column, if a control's value is just that column with a label. */
struct str ref_labelled_column(const struct dataset *, const struct json *value);

bool ref_names_equal(struct str, struct str);

/* Whether a control's value names one of the dataset's time columns. */
bool ref_is_time(const struct dataset *, const struct json *column);

/* Fail the form, and return true, if text that names nothing in the dataset looks like SQL. */
bool ref_refuse_expression(struct form *, struct str text);
