/* Form data, which is a chart's controls as Explore saves them, made from a tool's config. */
#pragma once

#include "chart/type.h"
#include "superset/model/dataset.h"
#include "superset/store/user.h"

struct form {
	struct arena *arena;
	const struct user *user; /* whose site must be able to draw the chart */
	const struct dataset *dataset;
	bool may_hide_rows; /* of the dataset, from this user */
	const struct json *saved; /* the controls before the change, if they are of this dataset */
	struct json *data; /* the saved controls, or none; changed in place */
	bool is_new; /* the type or the dataset changes; set by form_apply() */
	struct json *warnings;
	const char *user_error; /* the first failure; `data' is then invalid */
};

bool form_has_type(const struct form *, const struct chart_type *);

/* Settings and roles that the config leaves out keep their values. */
void form_apply(struct form *, const struct chart_type *, const struct json *config);

/* Append the columns and metrics that the chart lacks, if its type allows that. */
void form_add_columns(struct form *, const struct json *refs);

/* Apply those of an object's members that form_patch_members lists, to a chart of any type. */
void form_patch(struct form *, const struct json *patch);
extern const char *const form_patch_members[];

/* Parts of form_patch().  Each changes all of the chart's queries. */
void form_add_filters(struct form *, const struct json *given);
void form_remove_filters(struct form *, struct str column);
void form_put_time_range(struct form *, struct str typed);

/* Warn of a color scheme or a time grain, in a config or a patch, that may not work. */
void form_check_names(struct form *, const struct json *given);

/* Forget a dashboard's value for the control, which was saved with the chart and would win. */
void form_drop_override(struct form *, const char *control);

/* Fail if the change breaks the analytics that were set in Explore. */
void form_check_analytics(struct form *);

/* Drop what the form's dataset cannot resolve.  `former' is NULL if that dataset is gone. */
void form_rebind(struct form *, const struct dataset *former);

/* The controls that decide a chart's rows, normalized for comparing and for nothing else. */
const struct json *form_without_styles(struct arena *, const struct json *form_data);

/* Whether two charts have the same dataset, and differ only in style controls. */
bool form_changes_styles_only(struct arena *, const struct json *before, const struct json *after);

/* Fail if the config gives two names of one setting different values. */
void form_check_agreement(
    struct form *, const struct json *config, const char *one, const char *other);

/* The operators that a config's filter may have. */
extern const char *const form_filter_operators[];

/* Give a chart with a time axis its default x_axis and time grain. */
void form_finish_axis(struct form *, const struct json *config);

/* Put the config's filters, time column and time range. */
void form_put_filters(struct form *, const struct json *config);

/* A setting by its name or by the path "a.b"; NULL if it is absent or null. */
const struct json *form_setting(const struct json *config, const char *setting);

/* Fail if two columns or metrics in these controls have the same label. */
void form_check_labels(struct form *, const char *const *controls);

void form_fail(struct form *, const char *format, ...) PRINTF_LIKE(2, 3);
void form_warn(struct form *, const char *format, ...) PRINTF_LIKE(2, 3);
