/* The rows that a dataset's query reads: its time range, its filters and the call's scope. */
#pragma once

#include "chart/extra_form_data.h"
#include "service/call.h"
#include "timerange/time_range.h"

/* The request's time_column, or else the main one.  NULL if the dataset lacks it. */
const struct column *dataset_request_time_column(
    const struct dataset *, const struct json *request);

/* Each returns NULL, or a sentence on why not. */
const char *dataset_conditions_add_range(
    struct extra_form_data *, struct str name, struct str range);
const char *dataset_conditions_add_filters(struct extra_form_data *, const struct json *request);
const char *dataset_conditions_add_scope(struct extra_form_data *, const struct json *charts);

/* That of the user's Superset, without a clock if the site may have moved relative ranges. */
struct time_context dataset_time_context(const struct user *);

/* What the ranges on the first time column leave of it; open if one cannot be read here. */
struct time_range dataset_conditions_period(const struct user *, struct predicates);
