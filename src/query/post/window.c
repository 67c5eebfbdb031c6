/* Rolling and cumulative windows.  Sums are compensated as in pandas, so the last digits agree. */
#include <math.h>

#include "base/yield.h"
#include "query/post/operation.h"

enum statistic {
	ROLLING_SUM,
	ROLLING_MEAN,
	ROLLING_STD
};

static const char *const statistics[] = { "sum", "mean", "std", NULL };

struct window {
	enum statistic statistic;
	double count, negatives;
	double total; /* the sum; for a deviation, the mean */
	double squares; /* of the distances from the mean */
	double lost[2]; /* to rounding, as values leave and as they enter */
	double last, repeats;
};

/* `sign' is 1 for a value that enters, and -1 for one that leaves. */
static void
move(struct window *w, double value, double sign)
{
	double *lost = &w->lost[sign > 0];

	if (isnan(value))
		return;
	w->count += sign;
	w->negatives += signbit(value) ? sign : 0;
	if (sign > 0) {
		w->repeats = islessgreater(value, w->last) ? 1 : w->repeats + 1;
		w->last = value;
	}
	if (w->statistic != ROLLING_STD) {
		double term = sign * value - *lost, total = w->total + term;

		*lost = total - w->total - term;
		w->total = total;
	} else if (w->count > 0) {
		double before = w->total - *lost, term = value - *lost, distance = term - w->total;

		*lost = distance + w->total - term;
		w->total += sign * distance / w->count;
		w->squares += sign * (value - before) * (value - w->total);
	} else
		w->total = w->squares = 0;
}

static double
statistic_of(const struct window *w)
{
	bool is_constant = w->repeats >= w->count;

	if (w->statistic == ROLLING_SUM)
		return w->count < 1 ? 0 : is_constant ? w->last * w->count : w->total;
	if (w->count < (w->statistic == ROLLING_STD ? 2 : 1))
		return NAN;
	if (w->statistic == ROLLING_STD)
		return is_constant ? 0 : sqrt(fmax(0, w->squares / (w->count - 1)));
	if (is_constant)
		return w->last;
	if ((w->negatives < 1 && w->total < 0) || (w->negatives >= w->count && w->total > 0))
		return 0;
	return w->total / w->count;
}

static bool
roll(const struct frame *frame, const struct json *options, struct numbers *numbers)
{
	int64_t size = json_int_or(json_get(options, "window"), 1);
	double least = (double)json_int_or(json_get(options, "min_periods"), size);
	const struct window empty = { .statistic = (enum statistic)option_choice(
					  options, "rolling_type", statistics) };
	const double *values = numbers->values;
	struct window window = empty;

	*numbers =
	    (struct numbers){ arena_array(frame->arena, frame->height, sizeof(double)), false };
	for (size_t i = 0; i < frame->height; i++) {
		if (size == 1)
			window = empty;
		else if (i >= (size_t)size)
			move(&window, values[i - (size_t)size], -1);
		move(&window, values[i], 1);
		numbers->values[i] = window.count < least ? NAN : statistic_of(&window);
	}
	return true;
}

static bool
accumulate(const struct frame *frame, const struct json *options, struct numbers *numbers)
{
	double sum = 0;

	(void)options;
	for (size_t i = 0; i < frame->height; i++) {
		sum += isnan(numbers->values[i]) ? 0 : numbers->values[i];
		if (fabs(sum) >= FRAME_EXACT_MAX)
			return false;
		numbers->values[i] = sum;
	}
	return true;
}

static const char *
change_columns(struct frame *frame, const struct json *options,
    bool (*change)(const struct frame *, const struct json *, struct numbers *))
{
	const struct json *names = json_get(options, "columns");

	JSON_FOREACH (name, names)
		if (frame_find(frame, name->key) == NULL)
			return FRAME_NOT_NUMBERS;
	for (struct frame_column *c = frame->columns; c < frame->columns + frame->width; c++) {
		struct numbers numbers;

		yield_point();
		if (c->name.ptr == NULL || json_find(names, c->name) == NULL)
			continue;
		if (!frame_numbers(frame, c, &numbers) || !change(frame, options, &numbers))
			return FRAME_NOT_NUMBERS;
		*c = frame_column_of(frame, c->name, c->series, numbers);
	}
	return NULL;
}

/* Whether each result replaces the column that it is made from. */
static bool
is_in_place(const struct json *options)
{
	const struct json *names = json_get(options, "columns");

	JSON_FOREACH (name, names)
		if (!option_is_name(name->value) || !str_eq(name->key, json_str(name->value)))
			return false;
	return json_is(names, JSON_OBJECT) && json_count(names) > 0;
}

static bool
accepts_rolling(const struct json *options)
{
	int64_t size = json_int_or(json_get(options, "window"), 0);
	int64_t least = json_int_or(json_get(options, "min_periods"), -1);

	return is_in_place(options) && option_choice(options, "rolling_type", statistics) >= 0 &&
	    size > 0 && size <= INT32_MAX &&
	    (json_given(options, "min_periods") == NULL || (least >= 0 && least <= size));
}

static const char *
apply_rolling(struct frame *frame, const struct json *options)
{
	size_t least = (size_t)json_int_or(json_get(options, "min_periods"), 0), count = 0;
	size_t *rows = arena_array(frame->arena, frame->height, sizeof(*rows));
	const char *unsure = change_columns(frame, options, roll);

	if (unsure != NULL || least <= 1)
		return unsure;
	for (size_t i = least - 1; i < frame->height; i++)
		rows[count++] = i;
	frame_take_rows(frame, rows, count);
	return NULL;
}

static bool
accepts_cum(const struct json *options)
{
	return is_in_place(options) && json_has_text(options, "operator", "sum");
}

static const char *
apply_cum(struct frame *frame, const struct json *options)
{
	return change_columns(frame, options, accumulate);
}

const struct operation post_rolling = { "rolling",
	OPTION_KEYS("rolling_type", "columns", "window", "min_periods"), INPUT_PIVOTED, true,
	accepts_rolling, apply_rolling };

const struct operation post_cum = { "cum", OPTION_KEYS("operator", "columns"), INPUT_PIVOTED, true,
	accepts_cum, apply_cum };
