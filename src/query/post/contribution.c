/* Each value as a share of its row or of its column. */
#include <math.h>

#include "query/post/operation.h"

static bool
accepts(const struct json *options)
{
	const struct json *names = json_given(options, "columns");
	const struct json *new_names = json_given(options, "rename_columns");
	const struct json *shifts = json_given(options, "time_shifts");

	JSON_FOREACH (name, new_names)
		if (str_has_nul(json_str(name->value)))
			return false;
	if ((shifts != NULL && !option_is_names(shifts)) ||
	    (names != NULL && !option_is_names(names)) ||
	    (new_names != NULL &&
		(!option_is_names(new_names) || json_count(new_names) != json_count(names))))
		return false;
	return json_get(options, "orientation") == NULL ||
	    json_has_text(options, "orientation", "column") ||
	    (json_has_text(options, "orientation", "row") && json_count(names) == 0);
}

/* Before a pivot the values may be Python's decimals, which refuse to be divided by zero. */
static bool
share_column(const struct frame *frame, struct frame_column *column)
{
	struct numbers numbers;
	double sum = 0;

	if (!frame_numbers(frame, column, &numbers))
		return false;
	for (size_t i = 0; i < frame->height; i++) {
		if (isnan(numbers.values[i]))
			numbers.values[i] = 0;
		sum += numbers.values[i];
	}
	for (size_t i = 0; i < frame->height; i++)
		numbers.values[i] /= sum;
	numbers.are_integers = false;
	*column = frame_column_of(frame, column->name, column->series, numbers);
	return frame->axis.cells != NULL || islessgreater(sum, 0);
}

static const char *
share_named_columns(struct frame *frame, const struct json *names, const struct json *new_names)
{
	struct frame_column *shares = arena_array(frame->arena, json_count(names), sizeof(*shares));

	if (frame->has_series || json_count(names) * frame->height > COMPUTED_CELLS_MAX)
		return "shares of these columns are not reproduced";
	JSON_FOREACH (name, names) {
		const struct frame_column *column = frame_find(frame, json_str(name->value));

		if (column == NULL)
			return FRAME_NOT_NUMBERS;
		shares[name->index] = *column;
		if (!share_column(frame, &shares[name->index]))
			return FRAME_NOT_NUMBERS;
		if (new_names != NULL)
			shares[name->index].name = json_str(json_at(new_names, name->index));
	}
	for (size_t i = 0; i < json_count(names); i++)
		frame_put(frame, shares[i]);
	return NULL;
}

/* The columns of each time shift have a total of their own.  0 is that of the rest. */
static size_t
shift_of(const struct frame_column *column, const struct json *shifts)
{
	JSON_FOREACH (shift, shifts)
		if (column->name.ptr != NULL && str_ends(column->name, json_str(shift->value).ptr))
			return shift->index + 1;
	return 0;
}

static const char *
share_rows(struct frame *frame, const struct json *shifts)
{
	struct numbers *all = arena_array(frame->arena, frame->width, sizeof(*all));
	double *sums;

	if ((json_count(shifts) + 1) * frame->height > COMPUTED_CELLS_MAX)
		return FRAME_TOO_LARGE;
	sums = arena_array(frame->arena, (json_count(shifts) + 1) * frame->height, sizeof(*sums));
	for (size_t c = 0; c < frame->width; c++) {
		double *sum = &sums[shift_of(&frame->columns[c], shifts) * frame->height];

		if (!frame_numbers(frame, &frame->columns[c], &all[c]))
			return FRAME_NOT_NUMBERS;
		for (size_t i = 0; i < frame->height; i++)
			sum[i] += isnan(all[c].values[i]) ? 0 : all[c].values[i];
	}
	for (size_t c = 0; c < frame->width; c++) {
		struct frame_column *column = &frame->columns[c];
		const double *sum = &sums[shift_of(column, shifts) * frame->height];

		for (size_t i = 0; i < frame->height; i++)
			all[c].values[i] /= sum[i];
		all[c].are_integers = false;
		*column = frame_column_of(frame, column->name, column->series, all[c]);
	}
	return NULL;
}

static const char *
apply(struct frame *frame, const struct json *options)
{
	if (json_count(json_get(options, "columns")) > 0)
		return share_named_columns(
		    frame, json_get(options, "columns"), json_given(options, "rename_columns"));
	if (frame->axis.cells == NULL)
		return "shares of a whole table are reproduced only after a pivot";
	if (json_has_text(options, "orientation", "row") && !frame->is_release_4_1 &&
	    json_count(json_get(options, "time_shifts")) > 0)
		return "later releases differ on which columns belong to a time shift";
	if (json_has_text(options, "orientation", "row"))
		return share_rows(frame, json_get(options, "time_shifts"));
	for (size_t c = 0; c < frame->width; c++)
		if (!share_column(frame, &frame->columns[c]))
			return FRAME_NOT_NUMBERS;
	return NULL;
}

const struct operation post_contribution = { "contribution",
	OPTION_KEYS("orientation", "columns", "rename_columns", "time_shifts"), INPUT_ANY, true,
	accepts, apply };
