/* Periods of the calendar and spans of them, in small letters with one space between words. */
#pragma once

#include "base/arena.h"
#include "timerange/calendar.h"

/* The start is included, and the end is not. */
struct time_period {
	int64_t start, end;
	enum time_unit unit; /* the least that it names */
};

/* A year, half, quarter, month or day: "2023", "h1 2023", "q3 2023" or "4 july 2023". */
bool time_period_read(struct str text, struct time_period *);

/* Such a period, "jan to mar 2024" or "since march 2024", as a range; or STR_NONE. */
struct str time_span_spell(struct arena *, struct str text);

/* The day of a time, as a side of a range. */
struct str time_spell_day(struct arena *, int64_t time);

/* The range between two times, as days or in full. */
struct str time_spell_days(struct arena *, int64_t start, int64_t end);
struct str time_spell_times(struct arena *, int64_t start, int64_t end);
