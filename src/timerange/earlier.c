#include "timerange/earlier.h"
#include "timerange/phrase.h"

#define COUNT_MAX 9999
#define FORMS \
	"compare_to takes \"previous period\", a shift such as \"1 year ago\" or \"52 weeks ago\"," \
	" or an earlier time range with a start and an end"

/* In seconds up to a week, and then in months. */
static const int64_t unit_lengths[] = { [TIME_SECOND] = 1,
	[TIME_MINUTE] = 60,
	[TIME_HOUR] = 3600,
	[TIME_DAY] = 86400,
	[TIME_WEEK] = 604800,
	[TIME_MONTH] = 1,
	[TIME_QUARTER] = 3,
	[TIME_YEAR] = 12 };

bool
earlier_move(const struct earlier_period *earlier, int direction, int64_t *time)
{
	int day = calendar_date_of(*time).day;

	return calendar_add(time, direction * earlier->count, earlier->unit) &&
	    (earlier->unit != TIME_MONTH || calendar_date_of(*time).day == day);
}

bool
earlier_suits_grain(const struct earlier_period *earlier, enum time_unit grain)
{
	if (earlier->unit == TIME_MONTH && grain < TIME_MONTH)
		return grain != TIME_WEEK;
	return (earlier->unit == TIME_MONTH) == (grain >= TIME_MONTH) &&
	    earlier->count % unit_lengths[grain] == 0;
}

static int64_t
into_month(int64_t time)
{
	return time - calendar_truncate(time, TIME_MONTH);
}

/* In months if both times lie `within' after the start of theirs. */
static void
set_distance(struct earlier_period *earlier, int64_t from, int64_t to, int64_t within)
{
	struct calendar_date a = calendar_date_of(from), b = calendar_date_of(to);
	bool in_months = into_month(from) == within && into_month(to) == within;

	earlier->unit = in_months ? TIME_MONTH : TIME_SECOND;
	earlier->count = in_months ? (b.year - a.year) * 12 + b.month - a.month :
				     (to - from) / MICROSECONDS_PER_SECOND;
}

static bool
read_shift(struct str text, struct time_range current, struct earlier_period *earlier)
{
	struct str words[3];
	size_t word_count = time_phrase_split(text, words, nitems(words));
	enum time_unit unit;
	int64_t count = 1;

	if (word_count == 2 &&
	    str_index_nocase(words[0], WORDS("previous", "prior", "last")) >= 0) {
		if (str_is_nocase(words[1], "period")) {
			set_distance(earlier, current.start, current.end, 0);
			return true;
		}
	} else if (word_count != 3 || str_index_nocase(words[2], WORDS("ago", "earlier")) < 0 ||
	    (str_index_nocase(words[0], WORDS("a", "an", "one")) < 0 &&
		!time_phrase_count(words[0], &count))) {
		return false;
	}
	if (count > COUNT_MAX || !calendar_units(words[1], &unit))
		return false;
	earlier->unit = unit >= TIME_MONTH ? TIME_MONTH : TIME_SECOND;
	earlier->count = count * unit_lengths[unit];
	return true;
}

/* A bound on a day that the earlier month lacks falls at the end of that month. */
static bool
move_bound(const struct earlier_period *earlier, int64_t *time)
{
	int64_t month = calendar_truncate(*time, TIME_MONTH);

	if (earlier_move(earlier, -1, time))
		return true;
	*time = month;
	return earlier->unit == TIME_MONTH && calendar_add(time, -earlier->count, TIME_MONTH) &&
	    calendar_add(time, 1, TIME_MONTH);
}

const char *
earlier_read(struct arena *arena, struct str text, const struct time_context *context,
    struct time_range current, struct earlier_period *earlier)
{
	struct time_range *range = &earlier->range;

	*range = current;
	if (read_shift(text, current, earlier)) {
		if (!move_bound(earlier, &range->start) || !move_bound(earlier, &range->end))
			return "compare_to reaches back before the year 1";
	} else {
		if (time_range_from_caller(arena, text, &text) != NULL ||
		    time_range_read(arena, text, context, range) != NULL || !range->has_start ||
		    !range->has_end)
			return FORMS;
		range->start = calendar_truncate(range->start, TIME_SECOND);
		range->end = calendar_truncate(range->end, TIME_SECOND);
		set_distance(earlier, range->start, current.start, into_month(current.start));
	}
	if (earlier->count <= 0)
		return "The period of compare_to must start before time_range does";
	return range->start < range->end ? NULL : "The period of compare_to holds no time";
}
