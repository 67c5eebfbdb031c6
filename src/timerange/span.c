#include "timerange/span.h"

#include "base/util.h"
#include "timerange/phrase.h"
#include "timerange/time_range.h"

struct str
time_spell_day(struct arena *arena, int64_t time)
{
	return str_slice(time_iso(arena, time), 0, strlen("YYYY-MM-DD"));
}

static bool
read_year(struct str text, int64_t *start)
{
	enum time_unit unit;

	return time_phrase_date(text, start, &unit) && unit == TIME_YEAR;
}

/* "q3 2023", "2023-q3", "2023q3" or "third quarter of 2023"; and so for halves. */
static bool
read_part_of_year(struct str text, struct time_period *period)
{
	static const struct {
		const char *name, *words;
		int first, quarters;
	} parts[] = { { "q1", "first quarter", 0, 1 }, { "q2", "second quarter", 1, 1 },
		{ "q3", "third quarter", 2, 1 }, { "q4", "fourth quarter", 3, 1 },
		{ "h1", "first half", 0, 2 }, { "h2", "second half", 2, 2 } };

	for (size_t i = 0; i < nitems(parts); i++) {
		struct str year = text;

		str_take_prefix(&year, "the ");
		if (str_take_prefix(&year, parts[i].name) || str_take_prefix(&year, parts[i].words))
			str_take_prefix(&year, " of ");
		else if (str_ends(year, parts[i].name))
			year.len -= strlen(parts[i].name);
		else
			continue;
		if (!read_year(str_trim(year, " -"), &period->start))
			return false;
		period->unit = TIME_QUARTER;
		period->end = period->start;
		return calendar_add(&period->start, parts[i].first, TIME_QUARTER) &&
		    calendar_add(&period->end, parts[i].first + parts[i].quarters, TIME_QUARTER);
	}
	return false;
}

bool
time_period_read(struct str text, struct time_period *period)
{
	if (read_part_of_year(text, period))
		return true;
	if (!time_phrase_date(text, &period->start, &period->unit) || period->unit < TIME_DAY)
		return false;
	period->end = period->start;
	return calendar_add(&period->end, 1, period->unit);
}

static struct str
spell(struct arena *arena, struct str start, struct str end)
{
	return str_printf(arena, "%.*s : %.*s", STR_ARG(start), STR_ARG(end));
}

struct str
time_spell_days(struct arena *arena, int64_t start, int64_t end)
{
	return spell(arena, time_spell_day(arena, start), time_spell_day(arena, end));
}

struct str
time_spell_times(struct arena *arena, int64_t start, int64_t end)
{
	return spell(arena, time_iso(arena, start), time_iso(arena, end));
}

/* A side without a year takes the other's, or the next one out, as in "nov to feb 2024". */
static bool
read_beside(struct arena *arena, struct str text, struct time_period other, int direction,
    struct time_period *period)
{
	int year = calendar_date_of(other.start).year;

	if (other.unit == TIME_YEAR)
		return false;
	for (int step = 0; step < 2; step++) {
		if (!time_period_read(
			str_printf(arena, "%.*s %d", STR_ARG(text), year + step * direction),
			period) ||
		    period->unit == TIME_YEAR)
			return false;
		if (direction < 0 ? period->start < other.end : period->end > other.start)
			return true;
	}
	return false;
}

/* Both periods are included. */
static struct str
spell_between(struct arena *arena, struct str from, struct str to)
{
	static const char *const present[] = { "today", "date", NULL };
	struct time_period first, last;
	bool has_first = time_period_read(from, &first), has_last = time_period_read(to, &last);

	if (has_first && (str_is(to, "now") || str_index(to, present) >= 0))
		return spell(arena, time_spell_day(arena, first.start),
		    str_is(to, "now") ? to : STR("tomorrow"));
	if (has_first ? !has_last && !read_beside(arena, to, first, 1, &last) :
			!has_last || !read_beside(arena, from, last, -1, &first))
		return STR_NONE;
	if (first.start >= last.end)
		return STR_NONE;
	return time_spell_days(arena, first.start, last.end);
}

/* A dash may also be part of a date, so each place is tried. */
static struct str
spell_closed(struct arena *arena, struct str text)
{
	static const char *const joints[] = { " to ", " through ", " until ", "-", "–", " and " };
	size_t count = nitems(joints) - !str_take_prefix(&text, "between ");
	struct str range = STR_NONE;

	str_take_prefix(&text, "from ");
	for (size_t at = 1; at < text.len && range.ptr == NULL; at++)
		for (size_t i = 0; i < count && range.ptr == NULL; i++) {
			struct str rest = str_slice(text, at, text.len);

			if (str_take_prefix(&rest, joints[i]))
				range = spell_between(arena, str_trim(str_slice(text, 0, at), " "),
				    str_trim(rest, " "));
		}
	return range;
}

static struct str
spell_open(struct arena *arena, struct str text)
{
	static const struct {
		const char *opening;
		bool is_start, takes_end;
	} forms[] = { { "since ", true, false }, { "from ", true, false }, { "after ", true, true },
		{ "before ", false, false }, { "until ", false, true }, { "through ", false, true },
		{ "up to ", false, true } };
	struct time_period period;
	struct str day;

	for (size_t i = 0; i < nitems(forms); i++) {
		if (!str_take_prefix(&text, forms[i].opening))
			continue;
		if (!time_period_read(text, &period))
			break;
		day = time_spell_day(arena, forms[i].takes_end ? period.end : period.start);
		return forms[i].is_start ? spell(arena, day, STR_NONE) :
					   spell(arena, STR_NONE, day);
	}
	return STR_NONE;
}

struct str
time_span_spell(struct arena *arena, struct str text)
{
	struct time_period period;
	struct str range;

	str_take_prefix(&text, "in ");
	if (time_period_read(text, &period))
		return time_spell_days(arena, period.start, period.end);
	range = spell_open(arena, text);
	return range.ptr != NULL ? range : spell_closed(arena, text);
}
