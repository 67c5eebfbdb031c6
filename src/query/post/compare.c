/* A metric against its time shift: the difference, the relative change or the ratio. */
#include <math.h>

#include "base/yield.h"
#include "query/post/operation.h"

#define PRECISION 1e4

enum comparison {
	DIFFERENCE,
	PERCENTAGE,
	RATIO
};

static const char *const comparisons[] = { "difference", "percentage", "ratio", NULL };

static bool
accepts(const struct json *options)
{
	const struct json *sources = json_get(options, "source_columns");
	const struct json *others = json_get(options, "compare_columns");

	return option_is_names(sources) && option_is_names(others) &&
	    json_count(sources) == json_count(others) &&
	    option_choice(options, "compare_type", comparisons) >= 0 &&
	    option_is_flag(options, "drop_original_columns");
}

static bool
is_named(const struct frame *frame, const struct frame_column *column, struct str name)
{
	return column < frame->columns + frame->width && str_eq(column->name, name);
}

/* A pivot leaves the series of a metric side by side. */
static bool
add_pair(const struct frame *frame, const struct json *options, struct str source, struct str other,
    struct frame *out)
{
	const struct frame_column *a = frame_find(frame, source), *b = frame_find(frame, other);
	int comparison = option_choice(options, "compare_type", comparisons);
	struct str name = str_printf(frame->arena, "%s__%.*s__%.*s",
	    json_get_cstr(options, "compare_type"), STR_ARG(source), STR_ARG(other));

	if (a == NULL || b == NULL)
		return false;
	for (; is_named(frame, a, source); a++, b++) {
		struct numbers x, y;

		if (!is_named(frame, b, other) || !str_eq(a->series, b->series) ||
		    out->width * frame->height > COMPUTED_CELLS_MAX ||
		    !frame_numbers(frame, a, &x) || !frame_numbers(frame, b, &y))
			return false;
		for (size_t i = 0; i < frame->height; i++) {
			if (comparison != RATIO)
				x.values[i] -= y.values[i];
			if (comparison != DIFFERENCE)
				x.values[i] =
				    rint(x.values[i] / y.values[i] * PRECISION) / PRECISION;
		}
		x.are_integers = x.are_integers && y.are_integers && comparison == DIFFERENCE;
		*ARENA_PUSH(out->arena, out->columns, out->width) =
		    frame_column_of(frame, name, a->series, x);
	}
	return !is_named(frame, b, other);
}

static const char *
apply(struct frame *frame, const struct json *options)
{
	const struct json *sources = json_get(options, "source_columns");
	const struct json *others = json_get(options, "compare_columns");
	bool drops = json_is_true(json_get(options, "drop_original_columns"));
	struct frame out = *frame;

	out.columns = NULL;
	out.width = 0;
	for (size_t i = 0; i < frame->width; yield_at_pass(i++))
		if (!drops ||
		    !(json_lists(sources, frame->columns[i].name) ||
			json_lists(others, frame->columns[i].name)))
			*ARENA_PUSH(out.arena, out.columns, out.width) = frame->columns[i];
	JSON_FOREACH (source, sources)
		if (!add_pair(frame, options, json_str(source->value),
			json_str(json_at(others, source->index)), &out))
			return "the columns of a time comparison cannot be paired";
	*frame = out;
	return NULL;
}

const struct operation post_compare = { "compare",
	OPTION_KEYS("source_columns", "compare_columns", "compare_type", "drop_original_columns"),
	INPUT_PIVOTED, true, accepts, apply };
