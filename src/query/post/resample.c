/* A row for each period from the first time to the last. */
#include <math.h>

#include "base/yield.h"
#include "query/post/operation.h"
#include "timerange/calendar.h"

/* Some years short of the limit, so that the periods around a time are within it too. */
#define TIME_MAX_MS ((double)PANDAS_MAX_MS - 7 * 366 * 86400e3)

enum method {
	SUM,
	MEAN,
	MEDIAN,
	AS_IT_IS,
	FORWARD,
	BACKWARD,
	LINEAR
};

struct rule {
	const char *name;
	int64_t count;
	enum time_unit unit;
	bool is_named_by_end;
};

struct periods {
	int64_t *labels, *times; /* of the periods, and of the frame's rows */
	size_t *starts; /* each period's first row, and then the end of the last */
	size_t count;
};

static const char *const methods[] = { "sum", "mean", "median", "asfreq", "ffill", "bfill",
	"linear", NULL };

static const struct rule rules[] = { { "1T", 1, TIME_MINUTE, false }, { "1H", 1, TIME_HOUR, false },
	{ "1D", 1, TIME_DAY, false }, { "7D", 7, TIME_DAY, false }, { "1MS", 1, TIME_MONTH, false },
	{ "1M", 1, TIME_MONTH, true }, { "1AS", 1, TIME_YEAR, false },
	{ "1A", 1, TIME_YEAR, true } };

static const struct rule *
rule_of(const struct json *options)
{
	for (size_t i = 0; i < nitems(rules); i++)
		if (json_has_text(options, "rule", rules[i].name))
			return &rules[i];
	return NULL;
}

static bool
accepts(const struct json *options)
{
	return rule_of(options) != NULL && option_choice(options, "method", methods) >= 0 &&
	    (json_given(options, "fill_value") == NULL ||
		json_int_or(json_get(options, "fill_value"), 1) == 0);
}

/* False unless the axis holds rising times. */
static bool
read_times(const struct frame *frame, int64_t *times)
{
	for (size_t i = 0; i < frame->height; i++) {
		double time = cell_to_double(&frame->axis.cells[i]);

		yield_at_pass(i);
		if (frame->axis.cells[i].kind != CELL_TIME || fabs(time) > TIME_MAX_MS)
			return false;
		times[i] = llround(time * 1000);
		if (i > 0 && times[i] <= times[i - 1])
			return false;
	}
	return true;
}

/* False if there are too many. */
static bool
list_periods(const struct frame *frame, const struct rule *rule, struct periods *p)
{
	int64_t start = calendar_truncate(p->times[0], rule->unit);
	size_t row = 0, start_count = 0;

	while (row < frame->height) {
		int64_t *label = ARENA_PUSH(frame->arena, p->labels, p->count);

		yield_at_pass(p->count);
		*ARENA_PUSH(frame->arena, p->starts, start_count) = row;
		*label = start;
		if (p->count * (frame->width + 1) > COMPUTED_CELLS_MAX ||
		    !calendar_add(&start, rule->count, rule->unit))
			return false;
		if (rule->is_named_by_end)
			*label = start - MICROSECONDS_PER_DAY;
		while (row < frame->height && p->times[row] < start)
			row++;
	}
	*ARENA_PUSH(frame->arena, p->starts, start_count) = row;
	return true;
}

/* pandas moves evenly spaced times onto the labels, if it infers the rule from them. */
static bool
may_be_moved(const struct periods *p, size_t height)
{
	for (size_t i = 0; p->count == height && i < height; i++)
		if (p->times[i] != p->labels[i])
			return true;
	return false;
}

/* It rearranges the values. */
static double
merge(double *values, size_t count, int method)
{
	size_t kept = 0;

	for (size_t i = 0; i < count; i++)
		if (!isnan(values[i]))
			values[kept++] = values[i];
	if (kept == 0)
		return method == SUM ? 0 : NAN;
	if (method != MEDIAN)
		return numbers_sum(values, kept) / (method == MEAN ? (double)kept : 1);
	numbers_sort(values, kept);
	return numbers_median(values, kept);
}

/* The value at each label's own time, or else the one before or after it. */
static void
pick(const struct periods *p, const double *values, size_t height, int method, double *out)
{
	for (size_t i = 0, row = 0; i < p->count; i++) {
		while (row < height && p->times[row] < p->labels[i])
			row++;
		if (row < height && (p->times[row] == p->labels[i] || method == BACKWARD))
			out[i] = values[row];
		else
			out[i] = method == FORWARD && row > 0 ? values[row - 1] : NAN;
	}
}

static void
fill_gaps(double *values, size_t count, int method)
{
	for (size_t from = 0, to = 0; from < count; from = ++to) {
		double before = from > 0 ? values[from - 1] : NAN, after, slope = 0;

		while (to < count && isnan(values[to]))
			to++;
		after = to < count ? values[to] : NAN;
		if (method == LINEAR && to < count)
			slope = (after - before) / (double)(to - from + 1);
		for (size_t i = from; i < to; i++)
			if (method == AS_IT_IS)
				values[i] = 0;
			else
				values[i] = method == BACKWARD ?
				    after :
				    slope * (double)(i - from + 1) + before;
	}
}

static struct numbers
resample(const struct frame *frame, const struct json *options, const struct periods *p,
    struct numbers in)
{
	int method = option_choice(options, "method", methods);
	struct numbers out = { arena_array(frame->arena, p->count, sizeof(double)),
		in.are_integers && method != MEAN && method != MEDIAN && method != LINEAR };

	if (method >= AS_IT_IS)
		pick(p, in.values, frame->height, method, out.values);
	for (size_t i = 0; method < AS_IT_IS && i < p->count; i++) {
		yield_at_pass(i);
		out.values[i] =
		    merge(&in.values[p->starts[i]], p->starts[i + 1] - p->starts[i], method);
	}
	if (method > AS_IT_IS || (method == AS_IT_IS && json_given(options, "fill_value") != NULL))
		fill_gaps(out.values, p->count, method);
	return out;
}

static const char *
apply(struct frame *frame, const struct json *options)
{
	struct periods p = { .times = arena_array(frame->arena, frame->height, sizeof(int64_t)) };
	const struct rule *rule = rule_of(options);
	const struct frame before = *frame;
	struct cell *labels;

	if (rule == NULL || !read_times(frame, p.times))
		return "the axis to resample does not hold times in order";
	if (!list_periods(frame, rule, &p))
		return FRAME_TOO_LARGE;
	if (option_choice(options, "method", methods) >= AS_IT_IS &&
	    may_be_moved(&p, frame->height))
		return "the times to resample are not those of their periods";
	frame->height = p.count;
	frame->axis.cells = labels = arena_array(frame->arena, p.count, sizeof(*labels));
	for (size_t i = 0; i < p.count; i++) {
		yield_at_pass(i);
		labels[i] = frame_number_cell(frame->arena, (double)p.labels[i] / 1000, true);
		labels[i].kind = CELL_TIME;
	}
	for (struct frame_column *c = frame->columns; c < frame->columns + frame->width; c++) {
		struct numbers numbers;

		if (!frame_numbers(&before, c, &numbers))
			return FRAME_NOT_NUMBERS;
		*c = frame_column_of(
		    frame, c->name, c->series, resample(&before, options, &p, numbers));
	}
	return NULL;
}

const struct operation post_resample = { "resample", OPTION_KEYS("rule", "method", "fill_value"),
	INPUT_PIVOTED, true, accepts, apply };
