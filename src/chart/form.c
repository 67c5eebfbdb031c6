#include <inttypes.h>

#include "base/json_merge.h"
#include "chart/query_object.h"
#include "chart/settings.h"
#include "query/conditions.h"
#include "timerange/time_range.h"

/* The browser puts these into any chart's query, so they must not outlive a change of type. */
static const char *const query_controls[] = { "all_columns", "columns", "groupby", "limit",
	"metric", "metric_2", "metrics", "order_by_cols", "query_mode", "secondary_metric",
	"series", "series_limit", "series_limit_metric", "size", "timeseries_limit_metric", "x",
	"x_axis", "x_axis_sort", "y", NULL };

/* After a change of type, these would alter the results without the caller's knowledge. */
static const char *const analytics[] = { "contributionMode", "forecastEnabled", "percent_metrics",
	"resample_rule", "rolling_type", "time_compare", NULL };

void
form_fail(struct form *form, const char *format, ...)
{
	if (form->user_error == NULL)
		form->user_error = FORMAT_ARGS(form->arena, format);
}

void
form_warn(struct form *form, const char *format, ...)
{
	const char *warning = FORMAT_ARGS(form->arena, format);

	if (!json_lists(form->warnings, str_from(warning)))
		json_push_cstr(form->warnings, warning);
}

const struct json *
form_setting(const struct json *config, const char *setting)
{
	struct str rest = str_from(setting), key;

	while (str_next_word(&rest, ".", &key))
		config = json_find(config, key);
	return json_is_nothing(config) ? NULL : config;
}

bool
form_has_type(const struct form *form, const struct chart_type *type)
{
	return chart_type_viz(type, json_get_str(form->data, "viz_type")) != NULL;
}

void
form_check_labels(struct form *form, const char *const *controls)
{
	struct json *seen = json_new_array(form->arena);

	for (; *controls != NULL; controls++) {
		const struct json *labels = chart_labels(
		    form->arena, chart_control_list(form->arena, form->data, *controls));

		JSON_FOREACH (label, labels) {
			if (json_lists(seen, json_str(label->value)))
				form_fail(form,
				    "Two columns or metrics are labelled \"%.*s\"; drop or relabel one.",
				    STR_ARG(json_str(label->value)));
			json_push(seen, label->value);
		}
	}
}

static void
change_type(struct form *form, const struct chart_type *type)
{
	const struct json *presets = json_literal(form->arena, type->presets);
	const struct json *dropped =
	    chart_types_controls(form->arena, query_controls, CONTROL_ANY_ROLE);

	for (const char *const *control = analytics; *control != NULL; control++) {
		if (chart_is_set(json_get(form->data, *control)))
			form_warn(form, "The saved %s was dropped with the former type.", *control);
		json_remove(form->data, *control);
	}
	JSON_FOREACH (control, dropped)
		json_remove(form->data, json_str(control->value).ptr);
	json_put_cstr(form->data, "viz_type", type->vizzes[0].viz_type);
	/* A preset of null clears what the type cannot use. */
	JSON_FOREACH (preset, presets)
		if (json_find(form->data, preset->key) == NULL ||
		    str_is(preset->key, "row_limit") || json_is(preset->value, JSON_NULL))
			json_set(form->data, preset->key, preset->value);
}

static const struct json *
resolve_role(struct form *form, const struct chart_setting *role, const struct json *config)
{
	const struct json *refs = chart_control_list(form->arena, config, role->arg.name);
	struct json *values = json_new_array(form->arena);

	JSON_FOREACH (ref, refs)
		json_push(values,
		    role->kind & CONTROL_ANY_METRIC ? ref_metric(form, ref->value) :
						      ref_dimension(form, ref->value));
	return role->kind & (CONTROL_COLUMN | CONTROL_METRIC) ? json_at(values, 0) : values;
}

static void
put_settings(struct form *form, const struct chart_setting *setting, const struct json *config)
{
	for (; setting->arg.name != NULL; setting++) {
		const struct json *value = form_setting(config, setting->arg.name);

		if (value != NULL && setting->control != NULL)
			json_put(form->data, setting->control,
			    setting->kind & CONTROL_ANY_ROLE ? resolve_role(form, setting, config) :
							       value);
	}
}

static void
put_currency(struct form *form, const struct json *given)
{
	const struct json *position = json_given(given, "symbol_position");
	struct json *currency = json_put_object(form->data, "currency_format");

	json_put(currency, "symbol", json_get(given, "symbol"));
	json_put_str(
	    currency, "symbolPosition", position != NULL ? json_str(position) : STR("prefix"));
}

void
form_check_agreement(
    struct form *form, const struct json *config, const char *one, const char *other)
{
	if (form_setting(config, one) != NULL && form_setting(config, other) != NULL &&
	    !json_equal(form->arena, form_setting(config, one), form_setting(config, other)))
		form_fail(form, "%s and %s are one setting, and differ; send one.", one, other);
}

/* Explore starts a time axis at days. */
void
form_finish_axis(struct form *form, const struct json *config)
{
	const struct json *x = json_given(form->data, "x_axis");
	bool is_same =
	    !form->is_new && json_equal(form->arena, x, json_given(form->saved, "x_axis"));

	/* An older chart has no x_axis, and runs along its granularity_sqla. */
	if (is_same && x == NULL && (x = json_given(form->data, "granularity_sqla")) == NULL)
		is_same = false;
	if (x == NULL) {
		if (form->dataset->main_time_column.len == 0) {
			form_fail(form, "The dataset has no main time column, so name the x-axis.");
			return;
		}
		json_put(
		    form->data, "x_axis", x = ref_column(form, form->dataset->main_time_column));
	}
	if (!is_same && ref_is_time(form->dataset, x) &&
	    json_get(form->data, "time_grain_sqla") == NULL)
		json_put_cstr(form->data, "time_grain_sqla", "P1D");
	if (json_is(x, JSON_STRING) && !ref_is_time(form->dataset, x) &&
	    json_given(config, "time_grain") != NULL)
		form_warn(form, "time_grain has no effect: the x-axis is not a time column.");
}

void
form_add_columns(struct form *form, const struct json *refs)
{
	struct buf able = { .arena = form->arena };

	CHART_TYPE_FOREACH (type) {
		if (type->add_columns == NULL)
			continue;
		if (form_has_type(form, type)) {
			type->add_columns(form, refs);
			return;
		}
		buf_join(&able, " and ", "%s", type->name);
	}
	form_fail(form, "add_columns is for %.*s charts; send a config for this one.",
	    STR_ARG(buf_str(&able)));
}

static bool
has_both_ends(struct str range)
{
	struct str start, end;

	return str_cut(range, " : ", &start, &end) ?
	    str_trim(start, STR_BLANKS).len > 0 && str_trim(end, STR_BLANKS).len > 0 :
	    !time_range_is_open(range);
}

/* Why Superset would refuse the analytics that were set in Explore; NULL if it would not. */
static const char *
analytics_error(const struct form *form, const struct json *data)
{
	const char *unbuilt;
	struct page_view view = page_view_of(form->user);
	const struct json *query = json_at(chart_queries_in(form->arena, data, &view, &unbuilt), 0);
	const struct json *axis = json_given(data, "x_axis");
	bool has_period = has_both_ends(json_get_str(query, "time_range"));

	JSON_FOREACH (filter, json_get(query, "filters"))
		has_period |= predicate_import(filter->value).op == OP_TIME_RANGE &&
		    has_both_ends(json_get_str(filter->value, "val"));
	if (json_count(json_get(query, "time_offsets")) > 0 && !has_period)
		return "The chart's time shift needs a time_range with a start and an end.";
	JSON_FOREACH (step, json_get(query, "post_processing"))
		if (str_index(json_get_str(step->value, "operation"),
			WORDS("resample", "prophet")) >= 0 &&
		    json_is(axis, JSON_STRING) && !ref_is_time(form->dataset, axis))
			return "The chart is resampled or has a forecast, which needs a time column as x.";
	return NULL;
}

void
form_check_analytics(struct form *form)
{
	const char *error;

	/* A chart may have been saved without a period, for a dashboard to give it one. */
	if (form->saved != NULL && (error = analytics_error(form, form->data)) != NULL &&
	    error != analytics_error(form, form->saved))
		form_fail(form, "%s", error);
}

static void
warn_of_new_limit(struct form *form, const struct json *config)
{
	int64_t before, after;

	if (form_setting(config, "row_limit") == NULL &&
	    chart_control_int(form->saved, "row_limit", &before) &&
	    chart_control_int(form->data, "row_limit", &after) && before != after)
		form_warn(form, "row_limit is now the new type's %" PRId64 "; it was %" PRId64 ".",
		    after, before);
}

void
form_apply(struct form *form, const struct chart_type *type, const struct json *config)
{
	form->is_new = form->saved == NULL || !form_has_type(form, type);
	if (!form_has_type(form, type))
		change_type(form, type);
	dataset_put_in_form(form->data, form->dataset->id);
	put_settings(form, type->settings, config);
	put_settings(form, chart_common_settings, config);
	if (json_given(config, "currency_format") != NULL)
		put_currency(form, json_get(config, "currency_format"));
	if (form->user_error == NULL && type->finish != NULL)
		type->finish(form, config);
	form_put_filters(form, config);
	form_check_names(form, config);
	warn_of_new_limit(form, config);
	form_check_analytics(form);
}
