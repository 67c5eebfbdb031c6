/* The operations that put rows in order: sort and rank. */
#include <math.h>

#include "base/yield.h"
#include "query/post/operation.h"

/* Up to this many values, numpy's sort leaves equal ones in their order. */
#define STABLE_MAX 16

static bool
accepts_sort(const struct json *options)
{
	return option_is_flag(options, "is_sort_index") && option_is_flag(options, "ascending") &&
	    (json_is_true(json_get(options, "is_sort_index")) ?
		    json_given(options, "by") == NULL :
		    json_get_str(options, "by").len > 0);
}

static const char *
sort(struct frame *frame, const struct json *options)
{
	bool by_axis = json_is_true(json_get(options, "is_sort_index"));
	bool descends = json_is_false(json_get(options, "ascending"));
	const struct frame_column *key =
	    by_axis ? &frame->axis : frame_find(frame, json_get_str(options, "by"));
	size_t *rows = arena_array(frame->arena, frame->height, sizeof(*rows)), count = 0;
	struct groups ties;

	if (key == NULL || (frame->has_series && !by_axis) || !frame_group(frame, key, 1, &ties))
		return "the rows cannot be sorted by that column";
	if (ties.starts[ties.count] > STABLE_MAX && ties.starts[ties.count] > ties.count)
		return "the order of equal values is known only to Superset";
	for (size_t g = 0; g < ties.count; g++) {
		size_t at = descends ? ties.count - 1 - g : g;

		for (size_t i = ties.starts[at]; i < ties.starts[at + 1]; i++)
			rows[count++] = ties.rows[i];
	}
	for (size_t i = 0; i < frame->height; i++)
		if (key->cells[i].kind == CELL_NULL)
			rows[count++] = i;
	frame_take_rows(frame, rows, count);
	return NULL;
}

static bool
accepts_rank(const struct json *options)
{
	return option_is_name(json_get(options, "metric")) &&
	    json_is_nothing_or(json_get(options, "group_by"), JSON_STRING);
}

/* Equal values share the mean of their ranks, which is given as a share of the group's size. */
static void
rank_groups(
    const struct groups *groups, const struct groups *ties, const double *values, double *ranks)
{
	size_t tie = 0, start = 0;

	for (size_t g = 0; g < groups->count; g++) {
		size_t size = 0;

		for (size_t i = groups->starts[g]; i < groups->starts[g + 1]; i++)
			size += !isnan(values[groups->rows[i]]);
		for (; ties->starts[tie] < start + size; tie++) {
			size_t from = ties->starts[tie], to = ties->starts[tie + 1];

			yield_at_pass(tie);
			for (size_t i = from; i < to; i++)
				ranks[ties->rows[i]] =
				    (double)(from + to + 1 - 2 * start) / 2 / (double)size;
		}
		start += size;
	}
}

static const char *
rank(struct frame *frame, const struct json *options)
{
	const struct frame_column *metric = frame_find(frame, json_get_str(options, "metric"));
	struct str group_name = json_get_str(options, "group_by");
	const struct frame_column *group =
	    group_name.len > 0 ? frame_find(frame, group_name) : NULL;
	struct numbers numbers,
	    ranks = { arena_array(frame->arena, frame->height, sizeof(double)), false };
	struct frame_column keys[2] = { 0 };
	struct groups groups, ties;
	size_t count = 0;

	if (metric == NULL || !frame_numbers(frame, metric, &numbers))
		return FRAME_NOT_NUMBERS;
	if (group != NULL)
		keys[count++] = *group;
	keys[count] = *metric;
	/* Superset fails when there is only one group. */
	if (!frame_group(frame, keys, count, &groups) ||
	    !frame_group(frame, keys, count + 1, &ties) || (group_name.len > 0 && groups.count < 2))
		return "the rows cannot be ranked in those groups";
	for (size_t i = 0; i < frame->height; i++)
		ranks.values[i] = NAN;
	rank_groups(&groups, &ties, numbers.values, ranks.values);
	frame_put(frame, frame_column_of(frame, STR("rank"), STR_NONE, ranks));
	return NULL;
}

const struct operation post_sort = { "sort", OPTION_KEYS("is_sort_index", "by", "ascending"),
	INPUT_PIVOTED, true, accepts_sort, sort };

const struct operation post_rank = { "rank", OPTION_KEYS("metric", "group_by"), INPUT_FLAT, true,
	accepts_rank, rank };
