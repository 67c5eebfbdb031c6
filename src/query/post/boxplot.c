/* The quartiles, whiskers and outliers of each group's values. */
#include <math.h>

#include "base/yield.h"
#include "query/post/operation.h"

enum whiskers {
	TUKEY,
	PERCENTILE,
	EXTREMES
};
enum figure {
	MEAN,
	MEDIAN,
	HIGH,
	LOW,
	FIRST_QUARTILE,
	THIRD_QUARTILE,
	COUNT,
	OUTLIERS,
	FIGURES
};

static const char *const whisker_types[] = { "tukey", "percentile", "min/max", NULL };
static const char *const figure_names[] = { "mean", "median", "max", "min", "q1", "q3", "count",
	"outliers" };

struct sample {
	double *values, *sorted;
	size_t count;
	bool are_integers;
};

static double
percentile_option(const struct json *options, size_t index)
{
	const struct json *value = json_at(json_get(options, "percentiles"), index);

	return json_is(value, JSON_NUMBER) ? json_to_double(value) / 100 : NAN;
}

static bool
accepts(const struct json *options)
{
	int whiskers = option_choice(options, "whisker_type", whisker_types);
	double low = percentile_option(options, 0), high = percentile_option(options, 1);

	return option_is_names(json_get(options, "groupby")) &&
	    option_is_names(json_get(options, "metrics")) &&
	    json_count(json_get(options, "metrics")) > 0 && whiskers >= 0 &&
	    (whiskers != PERCENTILE ||
		(json_count(json_get(options, "percentiles")) == 2 && low >= 0 && low < high &&
		    high <= 1));
}

/* Between two values it lies in proportion, or else halfway. */
static double
quantile(const struct sample *s, double share, bool is_halfway)
{
	double place = (double)(s->count - 1) * share, part = place - floor(place);
	double below = s->sorted[(size_t)floor(place)], above = s->sorted[(size_t)ceil(place)];

	if (is_halfway)
		part = 0.5;
	return part < 0.5 ? below + (above - below) * part : above - (above - below) * (1 - part);
}

static void
measure(const struct sample *s, const struct json *options, double *figures)
{
	int whiskers = option_choice(options, "whisker_type", whisker_types);
	double first = quantile(s, 0.25, true), third = quantile(s, 0.75, true);
	double reach = whiskers == TUKEY ? 1.5 * (third - first) : INFINITY;

	figures[LOW] = INFINITY;
	figures[HIGH] = -INFINITY;
	for (size_t i = 0; i < s->count; i++) {
		if (s->values[i] <= third + reach)
			figures[HIGH] = fmax(figures[HIGH], s->values[i]);
		if (s->values[i] >= first - reach)
			figures[LOW] = fmin(figures[LOW], s->values[i]);
	}
	if (whiskers == PERCENTILE) {
		figures[LOW] = quantile(s, percentile_option(options, 0), false);
		figures[HIGH] = quantile(s, percentile_option(options, 1), false);
	}
	figures[MEAN] = numbers_sum(s->values, s->count) / (double)s->count;
	figures[MEDIAN] = numbers_median(s->sorted, s->count);
	figures[FIRST_QUARTILE] = first;
	figures[THIRD_QUARTILE] = third;
	figures[COUNT] = (double)s->count;
}

/* Those above, and then those below, each in the order of the rows. */
static struct cell
list_outliers(struct arena *arena, const struct sample *s, const double *figures)
{
	struct buf list = { .arena = arena };
	const char *separator = "";

	buf_puts(&list, "[");
	for (size_t i = 0; i < 2 * s->count; i++) {
		double value = s->values[i < s->count ? i : i - s->count];

		yield_at_pass(i);
		if (i < s->count ? value <= figures[HIGH] : value >= figures[LOW])
			continue;
		buf_puts(&list, separator);
		buf_add(&list, frame_number_cell(arena, value, s->are_integers).text);
		separator = ",";
	}
	buf_puts(&list, "]");
	return (struct cell){ CELL_JSON, .text = arena_str(arena, buf_str(&list)) };
}

/* `cells' has a column for each figure. */
static bool
describe(const struct frame *frame, const struct json *options, const struct groups *groups,
    struct numbers numbers, struct cell *cells)
{
	struct sample s = { arena_array(frame->arena, frame->height, sizeof(double)),
		arena_array(frame->arena, frame->height, sizeof(double)), 0, numbers.are_integers };
	bool has_whole_whiskers =
	    s.are_integers && !json_has_text(options, "whisker_type", "percentile");

	for (size_t g = 0; g < groups->count; g++) {
		double figures[FIGURES];

		yield_point();
		s.count = groups->starts[g + 1] - groups->starts[g];
		for (size_t i = 0; i < s.count; i++) {
			s.sorted[i] = s.values[i] =
			    numbers.values[groups->rows[groups->starts[g] + i]];
			if (isnan(s.values[i]))
				return false;
		}
		numbers_sort(s.sorted, s.count);
		measure(&s, options, figures);
		for (size_t f = 0; f < OUTLIERS; f++)
			cells[f * groups->count + g] = frame_number_cell(frame->arena, figures[f],
			    f == COUNT || (has_whole_whiskers && (f == HIGH || f == LOW)));
		cells[OUTLIERS * groups->count + g] = list_outliers(frame->arena, &s, figures);
	}
	return true;
}

static const char *
apply(struct frame *frame, const struct json *options)
{
	const struct json *metrics = json_get(options, "metrics");
	struct groups groups;
	struct cell *cells;
	struct frame out;

	if (!frame_group_by(frame, json_get(options, "groupby"), &groups, &out))
		return "a box plot's groups cannot be put in order";
	if (json_count(metrics) * FIGURES * out.height > COMPUTED_CELLS_MAX ||
	    json_count(metrics) > frame->width)
		return FRAME_TOO_LARGE;
	cells = arena_array(out.arena, json_count(metrics) * FIGURES * out.height, sizeof(*cells));
	JSON_FOREACH (metric, metrics) {
		struct numbers numbers;

		if (!frame_numbers(frame, frame_find(frame, json_str(metric->value)), &numbers) ||
		    !describe(frame, options, &groups, numbers,
			&cells[metric->index * FIGURES * out.height]))
			return FRAME_NOT_NUMBERS;
	}
	for (size_t f = 0; f < FIGURES; f++)
		JSON_FOREACH (metric, metrics)
			*ARENA_PUSH(out.arena, out.columns, out.width) = (struct frame_column){
				str_printf(out.arena, "%s__%s", json_str(metric->value).ptr,
				    figure_names[f]),
				STR_NONE, f == OUTLIERS ? GENERIC_STRING : GENERIC_NUMERIC,
				&cells[(metric->index * FIGURES + f) * out.height]
			};
	*frame = out;
	return NULL;
}

const struct operation post_boxplot = { "boxplot",
	OPTION_KEYS("groupby", "metrics", "whisker_type", "percentiles"), INPUT_FLAT, true, accepts,
	apply };
