#include "timerange/phrase.h"

#include <ctype.h>
#include <strings.h>

#include "base/util.h"

static const char *const weekdays[] = { "monday", "tuesday", "wednesday", "thursday", "friday",
	"saturday", "sunday", NULL };

/* Takes up to `most' digits, and returns how many there were. */
static size_t
take_digits(struct str *rest, size_t most, int *value)
{
	size_t count = 0;

	for (*value = 0; count < most && count < rest->len; count++) {
		if (!isdigit((unsigned char)rest->ptr[count]))
			break;
		*value = *value * 10 + rest->ptr[count] - '0';
	}
	*rest = str_slice(*rest, count, rest->len);
	return count;
}

/* HH:MM, HH:MM:SS or HH:MM:SS.ffffff. */
static bool
add_time_of_day(struct str rest, int64_t *time)
{
	int hour, minute, second = 0, fraction = 0;

	if (take_digits(&rest, 2, &hour) != 2 || !str_take_prefix(&rest, ":") ||
	    take_digits(&rest, 2, &minute) != 2)
		return false;
	if (str_take_prefix(&rest, ":")) {
		if (take_digits(&rest, 2, &second) != 2)
			return false;
		if (str_take_prefix(&rest, ".")) {
			size_t digits = take_digits(&rest, 6, &fraction);

			if (digits == 0)
				return false;
			for (; digits < 6; digits++)
				fraction *= 10;
		}
	}
	*time += ((hour * 60 + minute) * 60 + second) * MICROSECONDS_PER_SECOND + fraction;
	return rest.len == 0 && hour < 24 && minute < 60 && second < 60;
}

/* A year, a month, or a day with or without a time.  The year comes first. */
static bool
read_digits(struct str rest, int64_t *time, enum time_unit *unit)
{
	struct calendar_date date = { .month = 1, .day = 1 };
	const char *separator;

	if (take_digits(&rest, 4, &date.year) != 4)
		return false;
	separator = str_starts(rest, "/") ? "/" : "-";
	*unit = rest.len == 0 ? TIME_YEAR : TIME_MONTH;
	if (str_take_prefix(&rest, separator))
		take_digits(&rest, 2, &date.month);
	/* dateutil may take a small year for a day or move it to this century. */
	if (rest.len == 0)
		return date.year >= 100 && calendar_midnight(date, time);
	if (!str_take_prefix(&rest, separator))
		return false;
	take_digits(&rest, 2, &date.day);
	*unit = rest.len == 0 ? TIME_DAY : TIME_SECOND;
	if (!calendar_midnight(date, time))
		return false;
	return rest.len == 0 ||
	    ((str_take_prefix(&rest, "T") || str_take_prefix(&rest, " ")) &&
		add_time_of_day(rest, time));
}

/* By its name or the first three letters of it.  January is 1, and anything else 0. */
static int
month_number(struct str word)
{
	static const char *const months[] = { "january", "february", "march", "april", "may",
		"june", "july", "august", "september", "october", "november", "december" };

	for (int i = 0; i < (int)nitems(months); i++)
		if (str_is_nocase(word, months[i]) ||
		    (word.len == 3 && strncasecmp(word.ptr, months[i], word.len) == 0))
			return i + 1;
	return str_is_nocase(word, "sept") ? 9 : 0;
}

/* "July 2023", "4 July 2023" or "July 4, 2023". */
static bool
read_named_month(struct str text, int64_t *time, enum time_unit *unit)
{
	struct str words[3], day = STR("1");
	size_t length = time_phrase_split(text, words, nitems(words));
	struct calendar_date date;

	if (length < 2)
		return false;
	date.month = month_number(words[0]);
	if (length == 3 && date.month != 0) {
		day = words[1];
		day.len -= str_ends(day, ",");
	} else if (length == 3) {
		day = words[0];
		date.month = month_number(words[1]);
	}
	*unit = length == 3 ? TIME_DAY : TIME_MONTH;
	take_digits(&day, 2, &date.day);
	take_digits(&words[length - 1], 4, &date.year);
	return day.len == 0 && words[length - 1].len == 0 && date.year >= 1000 &&
	    calendar_midnight(date, time);
}

bool
time_phrase_date(struct str text, int64_t *time, enum time_unit *unit)
{
	return read_digits(str_trim(text, " "), time, unit) || read_named_month(text, time, unit);
}

static bool
read_word(struct str word, int64_t *time)
{
	static const char *const days[] = { "yesterday", "today", "tomorrow", NULL };
	int day = str_index_nocase(word, days);

	if (str_is_nocase(word, "now"))
		return true;
	*time = calendar_truncate(*time, TIME_DAY);
	if (day >= 0)
		return calendar_add(time, day - 1, TIME_DAY);
	if (str_is_nocase(word, "noon"))
		return calendar_add(time, 12, TIME_HOUR);
	return str_is_nocase(word, "midnight");
}

/* "last monday" is the Monday of last week, unless this week's has already passed. */
static bool
read_neighbour(struct str which, struct str what, int64_t *time)
{
	static const char *const steps[] = { "last", "this", "next", NULL };
	int step = str_index_nocase(which, steps) - 1, weekday = str_index_nocase(what, weekdays);
	enum time_unit unit;

	if (step < -1)
		return false;
	*time = calendar_truncate(*time, TIME_DAY);
	if (weekday >= 0) {
		int days = weekday - calendar_weekday(*time) + 7 * step;

		return calendar_add(time, days < -7 ? days + 7 : days, TIME_DAY);
	}
	if (step == 0 || !calendar_unit(what, &unit) || unit < TIME_DAY || unit == TIME_QUARTER)
		return false;
	if (unit != TIME_WEEK)
		*time = calendar_truncate(*time, unit);
	return calendar_add(time, step, unit);
}

static bool
read_quantity(struct str word, int64_t *count)
{
	static const char *const numbers[] = { "zero", "one", "two", "three", "four", "five", "six",
		"seven", "eight", "nine", "ten", NULL };

	*count = str_is_nocase(word, "a") || str_is_nocase(word, "an") ?
	    1 :
	    str_index_nocase(word, numbers);
	return *count >= 0 || time_phrase_count(word, count);
}

/* Moves by a quantity and a unit, the two words at `amount'. */
static bool
move(const struct str *amount, int sign, bool keep_time_of_day, int64_t *time)
{
	enum time_unit unit;
	int64_t count;

	if (!read_quantity(amount[0], &count) || !calendar_units(amount[1], &unit) ||
	    unit == TIME_QUARTER)
		return false;
	if (unit >= TIME_DAY && !keep_time_of_day)
		*time = calendar_truncate(*time, TIME_DAY);
	return calendar_add(time, sign * count, unit);
}

static bool
read_three_words(const struct str *words, int64_t *time)
{
	if (str_is_nocase(words[0], "in"))
		return move(words + 1, 1, false, time);
	/* To dateutil, "5 hours AGO" is five o'clock in a time zone. */
	if (isupper((unsigned char)words[2].ptr[words[2].len - 1]))
		return false;
	if (str_is_nocase(words[2], "ago") || str_is_nocase(words[2], "before"))
		return move(words, -1, false, time);
	if (str_is_nocase(words[2], "later") || str_is_nocase(words[2], "after"))
		return move(words, 1, false, time);
	return false;
}

bool
time_phrase_read(struct str text, int64_t now, int64_t *time)
{
	struct str words[4];
	enum time_unit unit;

	if (time_phrase_date(text, time, &unit))
		return true;
	*time = calendar_truncate(now, TIME_SECOND);
	switch (time_phrase_split(text, words, nitems(words))) {
	case 1:
		return read_word(words[0], time);
	case 2:
		return read_neighbour(words[0], words[1], time);
	case 3:
		return read_three_words(words, time);
	case 4:
		return str_is_nocase(words[2], "from") && str_is_nocase(words[3], "now") &&
		    move(words, 1, true, time);
	default:
		return false;
	}
}

size_t
time_phrase_split(struct str text, struct str *words, size_t room)
{
	struct str word;
	size_t count = 0;

	while (str_next_word(&text, " ", &word)) {
		if (count == room)
			return 0;
		words[count++] = word;
	}
	return count;
}

bool
time_phrase_count(struct str word, int64_t *count)
{
	return !str_starts(word, "-") && str_to_int(word, count);
}
