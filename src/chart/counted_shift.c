/* The browser has its own reading of a time range, which is not that of time_range.h. */
#include <fnmatch.h>
#include <inttypes.h>
#include <math.h>

#include "chart/control.h"
#include "chart/counted_shift.h"
#include "timerange/phrase.h"
#include "timerange/time_range.h"

#define TWO_DIGITS "[0-9][0-9]"
#define DATE TWO_DIGITS TWO_DIGITS "-" TWO_DIGITS "-" TWO_DIGITS
#define DATE_BYTES 10
#define COUNT_MAX 1000000

/* One end of a range that Explore's "Custom" tab wrote. */
struct custom_end {
	struct str anchor;
	int64_t count; /* 0 unless it is a DATEADD */
	enum time_unit unit;
};

static bool
has_shape(struct arena *arena, struct str text, const char *pattern)
{
	return !str_has_nul(text) &&
	    fnmatch(pattern, arena_printf(arena, "%.*s", STR_ARG(text)), 0) == 0;
}

/* In JavaScript, the days that the new month lacks spill into the next. */
static bool
add(int64_t *time, int64_t count, enum time_unit unit)
{
	int64_t rest = unit >= TIME_MONTH ? *time - calendar_truncate(*time, TIME_MONTH) : 0;

	*time -= rest;
	if (count < -COUNT_MAX || count > COUNT_MAX || !calendar_add(time, count, unit))
		return false;
	*time += rest;
	return true;
}

/* A date's midnight.  A time of day may follow it, but no zone. */
static bool
read_date(struct arena *arena, struct str text, int64_t *time)
{
	enum time_unit unit;

	return (has_shape(arena, text, DATE) ||
		   (has_shape(arena, text, DATE "[T ]*") &&
		       !has_shape(arena, text, DATE "*[-+Z]*"))) &&
	    time_phrase_date(str_slice(text, 0, DATE_BYTES), time, &unit);
}

/* On a Sunday, the page takes the week that is ending for the previous one. */
static bool
read_previous(enum time_unit unit, bool is_end, int64_t *time)
{
	*time = calendar_truncate(*time + (unit == TIME_WEEK ? MICROSECONDS_PER_DAY : 0), unit);
	return is_end || add(time, -1, unit);
}

static bool
read_plain_end(struct arena *arena, struct str text, bool is_end, int64_t now, int64_t *time)
{
	struct str words[3];
	size_t count = time_phrase_split(text, words, nitems(words));
	enum time_unit unit;
	int64_t amount;

	*time = now;
	if (time_range_is_open(text) || str_index(text, WORDS("now", "today")) >= 0)
		return true;
	*time = calendar_truncate(now, TIME_DAY);
	if (str_index(text,
		WORDS("Last day", "Last week", "Last month", "Last quarter", "Last year")) >= 0)
		return is_end || (calendar_unit(words[1], &unit) && add(time, -1, unit));
	if (str_index(text,
		WORDS("previous calendar week", "previous calendar month",
		    "previous calendar year")) >= 0)
		return calendar_unit(words[2], &unit) && read_previous(unit, is_end, time);
	if (count == 3 && has_shape(arena, text, "*[0-9] [dwmy]*[a-z] ago"))
		return time_phrase_count(words[0], &amount) && calendar_units(words[1], &unit) &&
		    unit >= TIME_DAY && add(time, -amount, unit);
	return read_date(arena, text, time);
}

static bool
split_custom_end(struct arena *arena, struct str text, struct custom_end *end)
{
	struct str before, count, unit;

	*end = (struct custom_end){ .anchor = text };
	if (has_shape(arena, text, "DATEADD(DATETIME(\"*\"), *[0-9], [a-z]*[a-z])") &&
	    !(str_cut(text, "\"", &before, &text) && str_cut(text, "\"), ", &end->anchor, &text) &&
		str_cut(str_slice(text, 0, text.len - 1), ", ", &count, &unit) &&
		str_to_int(count, &end->count) && end->count != 0 &&
		calendar_unit(unit, &end->unit)))
		return false;
	return str_index(end->anchor, WORDS("now", "today")) >= 0 ||
	    has_shape(arena, end->anchor, DATE "T" TWO_DIGITS ":" TWO_DIGITS ":" TWO_DIGITS);
}

static bool
read_custom_end(const struct custom_end *end, int64_t now, int64_t *time)
{
	enum time_unit unit;

	*time = now;
	if ((end->anchor.len > DATE_BYTES && !time_phrase_date(end->anchor, time, &unit)) ||
	    !add(time, end->count, end->unit))
		return false;
	*time = calendar_truncate(*time, TIME_DAY);
	return true;
}

static bool
read_range(struct arena *arena, struct str range, int64_t now, int64_t *start, int64_t *end)
{
	struct str since, until;
	struct custom_end first, last;

	if (!str_cut(range, " : ", &since, &until))
		since = until = range;
	else if (split_custom_end(arena, since, &first) && split_custom_end(arena, until, &last) &&
	    ((first.count == 0 && last.count == 0) || str_eq(first.anchor, last.anchor)))
		return read_custom_end(&first, now, start) && read_custom_end(&last, now, end);
	since = str_trim(since, STR_BLANKS);
	until = str_trim(until, STR_BLANKS);
	return read_plain_end(arena, since, false, now, start) &&
	    read_plain_end(arena, until.len > 0 ? until : since, true, now, end);
}

static void
push_days(struct json *shifts, int64_t from, int64_t to, bool keeps_zero)
{
	int64_t days = (int64_t)floor((double)(to - from) / (double)MICROSECONDS_PER_DAY + 0.5);

	if (days != 0 || keeps_zero)
		json_push_str(shifts,
		    str_printf(json_arena(shifts), "%" PRId64 " days %s", days < 0 ? -days : days,
			days < 0 ? "after" : "ago"));
}

const char *
counted_shifts(struct json *shifts, const struct json *form, struct str range, int64_t now)
{
	struct arena *arena = json_arena(shifts);
	const struct json *named = chart_control_list(arena, form, "time_compare");
	const struct json *date = json_get(form, "start_date_offset");
	int64_t start, end, chosen;

	if (range.len > TIME_RANGE_MAX_BYTES || !read_range(arena, range, now, &start, &end))
		return "facetd cannot count the days of a custom or inherit time_compare in this time range";
	JSON_FOREACH (shift, named) {
		if (json_is_text(shift->value, "inherit"))
			push_days(shifts, start, end, false);
		else if (!json_is_text(shift->value, "custom"))
			json_push(shifts, shift->value);
		else if (json_str(date).len == DATE_BYTES &&
		    read_date(arena, json_str(date), &chosen))
			push_days(shifts, chosen, start, true);
		else if (date != NULL || chart_is_set(json_get(form, "adhoc_custom")))
			return "the chart's time_compare is custom, but its start_date_offset is not a date";
	}
	return NULL;
}
