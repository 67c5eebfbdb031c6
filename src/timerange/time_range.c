#include "timerange/time_range.h"

#include "superset/store/release.h"
#include "superset/store/wall_clock.h"
#include "timerange/anchor.h"
#include "timerange/functions.h"
#include "timerange/phrase.h"

#define UNKNOWN "facetd does not know this form"
#define BY_RELEASE "its meaning depends on the release of Superset"

/* Over a year, and a little of each smaller unit. */
#define ANOTHER_TIME (400 * MICROSECONDS_PER_DAY + 3661 * MICROSECONDS_PER_SECOND)

/* Whole periods of the calendar, counted from the present one. */
static const struct period {
	const char *name;
	int offset;
	enum time_unit unit;
} periods[] = {
	{ "previous calendar week", -1, TIME_WEEK },
	{ "previous calendar month", -1, TIME_MONTH },
	{ "previous calendar quarter", -1, TIME_QUARTER },
	{ "previous calendar year", -1, TIME_YEAR },
	{ "Current day", 0, TIME_DAY },
	{ "Current week", 0, TIME_WEEK },
	{ "Current month", 0, TIME_MONTH },
	{ "Current quarter", 0, TIME_QUARTER },
	{ "Current year", 0, TIME_YEAR },
};

struct time_context
time_context_of(const struct user *user)
{
	return (struct time_context){ .now = wall_clock_now(user->options),
		.knows_now = wall_clock_is_known(user->options),
		.reads_anchors = user->release->reads_anchors,
		.reads_firsts = user->release->reads_firsts };
}

/* The offsets that 4.1 counts from today's midnight; it hands the others to parsedatetime. */
static bool
is_early_offset(struct str text, struct time_offset offset)
{
	struct str words[3];

	if (time_phrase_split(text, words, nitems(words)) == 2)
		return str_is_nocase(words[0], "last") && calendar_unit(words[1], &offset.unit) &&
		    offset.unit >= TIME_DAY;
	return !str_is_nocase(words[0], "prior") && offset.unit != TIME_QUARTER;
}

static const char *
read_offset(
    struct str text, struct time_offset offset, const struct time_context *context, int64_t *time)
{
	bool is_early = is_early_offset(text, offset);

	if (offset.unit < TIME_DAY && context->reads_anchors != FEATURE_OFF)
		return BY_RELEASE;
	if (is_early || context->reads_anchors == FEATURE_ON) {
		*time = calendar_truncate(context->now, TIME_DAY);
		return calendar_add(time, offset.count, offset.unit) ?
		    NULL :
		    "a time lies outside the years 1 to 9999";
	}
	if (!time_phrase_read(text, context->now, time))
		return UNKNOWN;

	/* To 4.1, "next month" is the first day of that month. */
	return offset.unit > TIME_WEEK && context->reads_anchors != FEATURE_OFF ? BY_RELEASE : NULL;
}

/* An empty side is open. */
static const char *
read_side(struct arena *arena, struct str text, const struct time_context *context, bool *present,
    int64_t *time)
{
	struct time_offset offset;
	struct str call = STR_NONE;

	text = str_trim(text, STR_BLANKS);
	if (!(*present = text.len > 0))
		return NULL;
	if (time_call_starts(text))
		call = text;
	if (call.ptr == NULL && context->reads_anchors == FEATURE_ON)
		call = time_anchor_edge(arena, text);
	if (call.ptr == NULL && context->reads_firsts == FEATURE_ON)
		call = time_anchor_first(arena, text);
	if (call.ptr != NULL)
		return time_call_evaluate(call, context->now, time);
	if (time_offset_read(text, &offset))
		return read_offset(text, offset, context, time);
	return time_phrase_read(text, context->now, time) ? NULL : UNKNOWN;
}

static const char *
read_sides(struct arena *arena, struct str start, struct str end,
    const struct time_context *context, struct time_range *range)
{
	const char *error;

	if ((error = read_side(arena, start, context, &range->has_start, &range->start)) != NULL ||
	    (error = read_side(arena, end, context, &range->has_end, &range->end)) != NULL)
		return error;
	if (range->has_start && range->has_end && range->start > range->end)
		return "it starts after it ends";
	return NULL;
}

static void
read_period(const struct period *period, int64_t now, struct time_range *range)
{
	range->has_start = range->has_end = true;
	range->start = range->end = calendar_truncate(now, period->unit);
	calendar_add(&range->start, period->offset, period->unit);
	calendar_add(&range->end, period->offset + 1, period->unit);
}

static bool
has_period(const struct time_context *context, const struct period *period)
{
	return period->offset == 0 || period->unit != TIME_QUARTER ||
	    context->reads_anchors == FEATURE_ON;
}

static const char *
read_range(struct arena *arena, struct str text, const struct time_context *context,
    struct time_range *range)
{
	struct str start, end;
	int64_t ignored;

	*range = (struct time_range){ 0 };
	if (str_is(text, "No filter"))
		return NULL;
	if (str_cut(text, " : ", &start, &end) ||
	    (context->reads_firsts == FEATURE_ON &&
		str_cut(time_anchor_first_period(arena, text), " : ", &start, &end)))
		return read_sides(arena, start, end, context, range);
	if (str_starts(text, "Last"))
		return read_sides(arena, text, STR("today"), context, range);
	if (str_starts(text, "Next"))
		return read_sides(arena, STR("today"), text, context, range);
	for (size_t i = 0; i < nitems(periods); i++) {
		if (str_is(text, periods[i].name) && has_period(context, &periods[i])) {
			read_period(&periods[i], context->now, range);
			return NULL;
		}
	}
	/*
	 * Superset reads all other text as "until today".  Each release gives more of it a
	 * meaning, so only a lone time is read that way.
	 */
	if (time_phrase_read(text, context->now, &ignored))
		return read_sides(arena, STR(""), STR("today"), context, range);
	return UNKNOWN;
}

/* A range is relative if it would have other bounds at another time. */
static bool
needs_clock(struct arena *arena, struct str text, const struct time_context *context,
    const struct time_range *range)
{
	struct time_context later = *context;
	struct time_range other;

	later.now += ANOTHER_TIME;
	read_range(arena, text, &later, &other);
	return other.start != range->start || other.end != range->end;
}

const char *
time_range_read(struct arena *arena, struct str text, const struct time_context *context,
    struct time_range *range)
{
	const char *error;

	*range = (struct time_range){ 0 };
	if (text.len > TIME_RANGE_MAX_BYTES)
		return arena_printf(
		    arena, "a time range is longer than %d bytes", TIME_RANGE_MAX_BYTES);
	error = read_range(arena, text, context, range);
	range->lacks_clock =
	    error == NULL && !context->knows_now && needs_clock(arena, text, context, range);
	if (range->lacks_clock)
		error = WALL_CLOCK_UNKNOWN;
	if (error == NULL)
		return NULL;
	return arena_printf(
	    arena, "the time range \"%.*s\" cannot be used: %s", STR_ARG(text), error);
}

struct str
time_iso(struct arena *arena, int64_t time)
{
	struct calendar_date date = calendar_date_of(time);
	int second = (int)((time - calendar_truncate(time, TIME_DAY)) / MICROSECONDS_PER_SECOND);
	int fraction = (int)(time - calendar_truncate(time, TIME_SECOND));
	char *text = arena_printf(arena, "%04d-%02d-%02dT%02d:%02d:%02d", date.year, date.month,
	    date.day, second / 3600, second / 60 % 60, second % 60);

	return str_from(fraction != 0 ? arena_printf(arena, "%s.%06d", text, fraction) : text);
}
