#include "chart/query_steps.h"
#include "base/decimal.h"
#include "chart/control.h"

/* Returns the step's options. */
static struct json *
add_step(const struct post_processing *s, const char *operation)
{
	struct json *step = json_push_object(s->list);

	json_put_cstr(step, "operation", operation);
	return json_put_object(step, "options");
}

static const char *
shifted_label(const struct post_processing *s, const struct json *metric, const struct json *shift)
{
	return arena_printf(
	    json_arena(s->list), "%.*s__%.*s", STR_ARG(json_str(metric)), STR_ARG(json_str(shift)));
}

/* The labels of the metrics, and then of their shifted copies. */
static struct json *
all_labels(const struct post_processing *s)
{
	struct json *labels = json_copy(json_arena(s->list), s->metrics);

	JSON_FOREACH (metric, s->metrics)
		JSON_FOREACH (shift, s->shifts)
			json_push_cstr(labels, shifted_label(s, metric->value, shift->value));
	return labels;
}

static bool
compares(const struct post_processing *s)
{
	return json_count(s->shifts) > 0 && !json_has_text(s->form, "comparison_type", "values");
}

void
steps_pivot(const struct post_processing *s)
{
	struct arena *arena = json_arena(s->list);
	struct json *options = add_step(s, "pivot"), *labels = all_labels(s), *aggregates;

	json_push_str(json_put_array(options, "index"), s->axis);
	json_put(options, "columns", s->series);
	aggregates = json_put_object(options, "aggregates");
	if (s->sort_metric != NULL && json_count(s->shifts) == 0)
		json_push(labels, s->sort_metric);
	JSON_FOREACH (label, labels)
		json_set(aggregates, json_str(label->value),
		    json_literal(arena, "{\"operator\":\"mean\"}"));
	json_put_bool(options, "drop_missing_columns",
	    !chart_is_set(json_get(s->form, "show_empty_columns")));
}

void
steps_roll(const struct post_processing *s)
{
	static const char *const windows[] = { "sum", "mean", "std", NULL };
	const struct json *type = json_get(s->form, "rolling_type"), *labels = all_labels(s);
	int64_t periods = 1, least = 0;
	struct json *options, *columns;

	if (json_is_text(type, "cumsum")) {
		json_put_cstr(options = add_step(s, "cum"), "operator", "sum");
	} else if (str_index(json_str(type), windows) >= 0) {
		chart_control_int(s->form, "rolling_periods", &periods);
		chart_control_int(s->form, "min_periods", &least);
		json_put(options = add_step(s, "rolling"), "rolling_type", type);
		json_put_int(options, "window", periods);
		json_put_int(options, "min_periods", least);
	} else {
		return;
	}
	columns = json_put_object(options, "columns");
	JSON_FOREACH (label, labels)
		json_set(columns, json_str(label->value), label->value);
}

void
steps_compare(const struct post_processing *s)
{
	struct json *options, *sources, *shifted;

	if (!compares(s))
		return;
	options = add_step(s, "compare");
	sources = json_put_array(options, "source_columns");
	shifted = json_put_array(options, "compare_columns");
	JSON_FOREACH (metric, s->metrics) {
		JSON_FOREACH (shift, s->shifts) {
			json_push(sources, metric->value);
			json_push_cstr(shifted, shifted_label(s, metric->value, shift->value));
		}
	}
	json_put(options, "compare_type", json_get(s->form, "comparison_type"));
	json_put_bool(options, "drop_original_columns", true);
}

void
steps_resample(const struct post_processing *s)
{
	const struct json *method = json_get(s->form, "resample_method");
	const struct json *rule = json_get(s->form, "resample_rule");
	bool fills_zeros = json_is_text(method, "zerofill");
	struct json *options;

	if (!chart_is_set(method) || !chart_is_set(rule))
		return;
	options = add_step(s, "resample");
	json_put_str(options, "method", fills_zeros ? STR("asfreq") : json_str(method));
	json_put(options, "rule", rule);
	json_put(options, "fill_value", fills_zeros ? json_int(json_arena(options), 0) : NULL);
}

/* The only metric is left out of the names of the series. */
void
steps_rename(const struct post_processing *s)
{
	const struct json *metric = json_at(s->metrics, 0);
	struct json *options, *names;

	if (json_count(s->metrics) != 1 || json_count(s->series) == 0 || compares(s) ||
	    !chart_is_set(json_get(s->form, "truncate_metric")))
		return;
	options = add_step(s, "rename");
	names = json_put_object(options, "columns");
	JSON_FOREACH (shift, s->shifts)
		json_put(names, shifted_label(s, metric, shift->value), shift->value);
	json_set(names, json_str(metric), NULL);
	json_put_int(options, "level", 0);
	json_put_bool(options, "inplace", true);
}

void
steps_contribute(const struct post_processing *s)
{
	const struct json *mode = json_get(s->form, "contributionMode");
	struct json *options;

	if (!chart_is_set(mode))
		return;
	json_put(options = add_step(s, "contribution"), "orientation", mode);
	json_put(options, "time_shifts", s->shifts);
}

/* A chart with series is sorted by the browser, and gets no step. */
void
steps_sort(const struct post_processing *s)
{
	const struct json *by = json_get(s->form, "x_axis_sort");
	const struct json *ascends = json_get(s->form, "x_axis_sort_asc");
	bool is_axis = str_eq(json_str(by), s->axis);
	struct json *options;

	if (!json_is(by, JSON_STRING) || json_is_nothing(ascends) ||
	    chart_is_set(json_get(s->form, "groupby")) ||
	    !(is_axis || s->sort_metric != NULL || json_lists(s->metrics, json_str(by))))
		return;
	options = add_step(s, "sort");
	if (is_axis)
		json_put_bool(options, "is_sort_index", true);
	else
		json_put(options, "by", by);
	json_put(options, "ascending", ascends);
}

void
steps_flatten(const struct post_processing *s)
{
	json_put_cstr(json_push_object(s->list), "operation", "flatten");
}

/* Explore saves what was typed into a number's box as text. */
static const struct json *
number_of(struct arena *arena, const struct json *value)
{
	struct decimal number;

	return decimal_parse(arena, json_str(value), &number) ?
	    json_number(arena, decimal_text(arena, &number)) :
	    value;
}

void
steps_forecast(const struct post_processing *s)
{
	static const char *const passed[][2] = { { "time_grain", "time_grain_sqla" },
		{ "periods", "forecastPeriods" }, { "confidence_interval", "forecastInterval" },
		{ "yearly_seasonality", "forecastSeasonalityYearly" },
		{ "weekly_seasonality", "forecastSeasonalityWeekly" },
		{ "daily_seasonality", "forecastSeasonalityDaily" } };
	struct json *options;

	if (!chart_is_set(json_get(s->form, "forecastEnabled")))
		return;
	options = add_step(s, "prophet");
	for (size_t i = 0; i < nitems(passed); i++)
		json_put(options, passed[i][0],
		    number_of(json_arena(options), json_get(s->form, passed[i][1])));
	json_put_str(options, "index", s->axis);
}

void
steps_percent(const struct post_processing *s)
{
	struct json *options, *labels, *names;

	if (json_count(s->metrics) == 0)
		return;
	labels = json_put_array(options = add_step(s, "contribution"), "columns");
	JSON_FOREACH (metric, s->metrics) {
		json_push(labels, metric->value);
		JSON_FOREACH (shift, s->shifts)
			json_push_cstr(labels, shifted_label(s, metric->value, shift->value));
	}
	names = json_put_array(options, "rename_columns");
	JSON_FOREACH (label, labels)
		json_push_printf(names, "%%%.*s", STR_ARG(json_str(label->value)));
}

static bool
has_step_beyond(const struct json *query, const char *const *operations)
{
	JSON_FOREACH (step, json_get(query, "post_processing"))
		if (!json_is_nothing(step->value) &&
		    str_index(json_get_str(step->value, "operation"), operations) < 0)
			return true;
	return json_count(json_get(query, "time_offsets")) > 0;
}

bool
steps_mix_rows(const struct json *query)
{
	return has_step_beyond(query, WORDS("pivot", "rename", "flatten"));
}

bool
steps_mix_figures(const struct json *query)
{
	return has_step_beyond(query, WORDS("pivot", "rename", "flatten", "sort", "select"));
}

const struct json *
steps_find_pivot(const struct json *query)
{
	return json_get(
	    json_item_with(json_get(query, "post_processing"), "operation", STR("pivot")),
	    "options");
}
