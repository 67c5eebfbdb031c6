#include <math.h>
#include <stdlib.h>

#include "base/decimal.h"
#include "chart/settings.h"

/* Whether the text is a list of numbers, each above the last, from `least' to `most'. */
static bool
rises_within(struct arena *arena, struct str text, double least, double most, size_t *count)
{
	struct str word;

	for (*count = 0; str_next_word(&text, ", ", &word); ++*count) {
		double number = strtod(arena_cstr(arena, word), NULL);
		struct decimal exact;

		if (!decimal_parse(arena, word, &exact) || !(number > least && number <= most))
			return false;
		least = number;
	}
	return true;
}

static double
bound(const struct form *form, const char *control, double otherwise)
{
	struct str text = json_scalar_text(json_get(form->data, control));

	return text.len > 0 ? strtod(arena_cstr(form->arena, text), NULL) : otherwise;
}

static void
finish(struct form *form, const struct json *config UNUSED)
{
	double least = bound(form, "min_val", -INFINITY), most = bound(form, "max_val", INFINITY);
	struct str colors = json_get_str(form->data, "interval_color_indices"), word;
	size_t intervals = 0, indices = 0;
	int64_t index;

	form_check_labels(form, WORDS("groupby", "metric"));
	if (least >= most)
		form_fail(form, "min_val must be less than max_val.");
	if (!rises_within(
		form->arena, json_get_str(form->data, "intervals"), least, most, &intervals))
		form_fail(form,
		    "intervals must be rising numbers between min_val and max_val, such as 2,4,5.");
	for (; str_next_word(&colors, ", ", &word); indices++)
		if (!str_to_int(word, &index) || index < 1)
			form_fail(form,
			    "interval_color_indices must be whole numbers from 1, such as 1,2,4.");
	if (indices != 0 && indices != intervals)
		form_fail(form, "Send as many interval_color_indices as intervals.");
}

/* clang-format off */

static const struct chart_setting settings[] = {
	{ REF("metric"), "metric", CONTROL_METRIC },
	{ OPTIONAL_REFS("groupby", .aliases = WORDS("group_by")), "groupby", CONTROL_COLUMNS },
	{ FLAG("sort_by_metric"), "sort_by_metric", CONTROL_OPTION },
	{ { "min_val", ARG_NUMBER, .flags = ARG_NULLABLE }, "min_val", CONTROL_STYLE },
	{ { "max_val", ARG_NUMBER, .flags = ARG_NULLABLE }, "max_val", CONTROL_STYLE },
	{ WORD("intervals", "Upper bounds, such as 2,4,5."), "intervals", CONTROL_STYLE },
	{ WORD("interval_color_indices", "Such as 1,2,4."), "interval_color_indices", CONTROL_STYLE },
	{ NUMBER_FORMAT("number_format"), "number_format", CONTROL_STYLE },
	{ TEXT("value_formatter"), "value_formatter", CONTROL_STYLE },
	{ FLAG("show_pointer"), "show_pointer", CONTROL_STYLE },
	{ FLAG("show_progress"), "show_progress", CONTROL_STYLE },
	ROW_LIMIT(10),
	SETTINGS_END,
};

const struct chart_type chart_type_gauge = {
	.name = "gauge", .label = "gauge", .purpose = "progress towards a goal",
	.vizzes = VIZZES({ "gauge_chart", "bar", VIZ_SCHEME }),
	.settings = settings,
	.example = "{\"metric\":{\"name\":\"quantity\",\"aggregate\":\"AVG\"},\"min_val\":0,"
		   "\"max_val\":10}",
	.presets = "{\"row_limit\":10,\"sort_by_metric\":true,\"groupby\":[]}",
	.defaults = "{\"groupby\":[],\"metric\":null,\"row_limit\":10}",
	.varies_by_release = true,
	.finish = finish,
	.regrouping = REGROUP_GROUPBY,
	.build_queries = builder_sort_by_metric,
};

/* clang-format on */
