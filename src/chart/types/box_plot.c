#include "chart/settings.h"

#define TUKEY "Tukey"
#define MIN_MAX "Min/max (no outliers)"
#define PERCENTILES " percentiles"

static bool
read_percentiles(struct str chosen, int64_t *low, int64_t *high)
{
	struct str first, second, rest;

	return str_cut(chosen, "/", &first, &rest) && str_cut(rest, PERCENTILES, &second, &rest) &&
	    str_to_int(first, low) && str_to_int(second, high);
}

static void
finish(struct form *form, const struct json *config)
{
	struct str kind = json_get_str(config, "whisker_type");
	int64_t low = json_int_or(json_get(config, "percentile_low"), -1);
	int64_t high = json_int_or(json_get(config, "percentile_high"), -1);
	int64_t old_low, old_high;

	if ((kind.len > 0 ? str_is(kind, "percentile") : low >= 0 || high >= 0) &&
	    read_percentiles(json_get_str(form->data, "whiskerOptions"), &old_low, &old_high)) {
		kind = STR("percentile");
		low = low >= 0 ? low : old_low;
		high = high >= 0 ? high : old_high;
	}
	if (str_is(kind, "percentile") && low >= 0 && low < high)
		json_put_printf(
		    form->data, "whiskerOptions", "%d/%d" PERCENTILES, (int)low, (int)high);
	else if (str_is(kind, "percentile") || low >= 0 || high >= 0)
		form_fail(form,
		    "Send whisker_type percentile together with percentile_low and a higher percentile_high.");
	else if (kind.len > 0)
		json_put_cstr(
		    form->data, "whiskerOptions", str_is(kind, "tukey") ? TUKEY : MIN_MAX);
	form_check_labels(form, WORDS("columns", "groupby", "metrics"));
}

static bool
put_whiskers(struct json *options, struct str chosen)
{
	int64_t ends[2];
	struct json *percentiles;

	if (str_is(chosen, TUKEY) || str_is(chosen, MIN_MAX)) {
		json_put_cstr(options, "whisker_type", str_is(chosen, TUKEY) ? "tukey" : "min/max");
		return true;
	}
	if (!read_percentiles(chosen, &ends[0], &ends[1]))
		return false;
	json_put_cstr(options, "whisker_type", "percentile");
	percentiles = json_put_array(options, "percentiles");
	for (size_t i = 0; i < nitems(ends); i++)
		json_push(percentiles, json_int(json_arena(options), ends[i]));
	return true;
}

static const char *
build_queries(const struct query_builder *b)
{
	const struct json *samples =
	    builder_list(b, builder_sets(b, "columns") ? "columns" : "granularity_sqla");
	const struct json *groups = builder_list(b, "groupby");
	struct json *columns = json_put_array(b->query, "columns");
	struct json *options = builder_only_step(b, "boxplot");

	JSON_FOREACH (sample, samples)
		json_push(columns,
		    builder_takes_grain(b, sample->value) ? builder_axis_column(b, sample->value) :
							    sample->value);
	json_append(columns, groups);
	json_put(b->query, "series_columns", groups);
	if (!put_whiskers(options, json_get_str(b->form, "whiskerOptions")))
		return "the box plot's whiskers are of an unknown kind";
	json_put(options, "groupby", chart_labels(b->arena, groups));
	json_put(options, "metrics", chart_labels(b->arena, json_get(b->query, "metrics")));
	return NULL;
}

/* clang-format off */

static const struct chart_setting settings[] = {
	{ REFS("metrics"), "metrics", CONTROL_METRICS },
	{ REFS("distribute_across", .description = "Each value is one sample."), "columns", CONTROL_COLUMNS },
	{ OPTIONAL_REFS("dimensions", .description = "Each value gets a box."), "groupby", CONTROL_COLUMNS },
	{ .arg = CHOICE("whisker_type", "tukey", "min_max", "percentile") },
	{ .arg = { "percentile_low", ARG_INTEGER, ARG_NULLABLE | ARG_RANGE(0, 100) } },
	{ .arg = { "percentile_high", ARG_INTEGER, ARG_NULLABLE | ARG_RANGE(0, 100) } },
	{ NUMBER_FORMAT("number_format"), "number_format", CONTROL_STYLE },
	{ TIME_FORMAT("date_format"), "date_format", CONTROL_STYLE },
	ROW_LIMIT(50000),
	SETTINGS_END,
};

const struct chart_type chart_type_box_plot = {
	.name = "box_plot", .label = "box plot", .purpose = "a distribution",
	.vizzes = VIZZES({ "box_plot", NULL, VIZ_SCHEME }),
	.settings = settings,
	.example = "{\"metrics\":[" EXAMPLE_METRIC "],"
		   "\"distribute_across\":[{\"name\":\"country\"}],"
		   "\"dimensions\":[{\"name\":\"region\"}]}",
	.presets = "{\"row_limit\":10000,\"whiskerOptions\":\"Tukey\",\"groupby\":[]}",
	.defaults = "{\"columns\":[],\"groupby\":[],\"metrics\":[],\"whiskerOptions\":\"Tukey\"}",
	.varies_by_release = true,
	.grain_controls = WORDS("columns"),
	.finish = finish,
	.build_queries = build_queries,
};

/* clang-format on */
