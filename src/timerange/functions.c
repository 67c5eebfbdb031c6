#include "timerange/functions.h"

#include <ctype.h>
#include <string.h>
#include <strings.h>

#include "base/util.h"
#include "timerange/calendar.h"
#include "timerange/phrase.h"

#define MAX_DEPTH 16

#define MALFORMED "a call is malformed"
#define OUT_OF_RANGE "a time lies outside the years 1 to 9999"

/* Calls are evaluated as they are read. */
struct time_expression {
	struct str rest;
	int64_t now;
	int depth;
	const char *error; /* set where there is more to say than MALFORMED */
};

/* A holiday falls on `day', or on the first such `weekday' from then on. */
enum {
	ANY_WEEKDAY = -1,
	MONDAY = 0,
	THURSDAY = 3
};

/* In the order of the year: an abbreviation means the first that it fits. */
static const struct holiday {
	const char *name;
	int month, day, weekday;
	int since; /* the first year of this rule */
} holidays[] = {
	{ "New Year's Day", 1, 1, ANY_WEEKDAY, 1871 },
	{ "Martin Luther King Jr. Day", 1, 15, MONDAY, 1986 },
	{ "Washington's Birthday", 2, 15, MONDAY, 1971 },
	{ "Memorial Day", 5, 25, MONDAY, 1971 },
	{ "Juneteenth National Independence Day", 6, 19, ANY_WEEKDAY, 2021 },
	{ "Independence Day", 7, 4, ANY_WEEKDAY, 1871 },
	{ "Labor Day", 9, 1, MONDAY, 1894 },
	{ "Columbus Day", 10, 8, MONDAY, 1971 },
	{ "Veterans Day", 11, 11, ANY_WEEKDAY, 1978 },
	{ "Thanksgiving", 11, 22, THURSDAY, 1942 },
	{ "Christmas Day", 12, 25, ANY_WEEKDAY, 1871 },
};

static bool read_call(struct time_expression *, int64_t *time);

static bool
fail(struct time_expression *r, const char *error)
{
	r->error = error;
	return false;
}

static struct str
advance(struct time_expression *r, size_t length)
{
	struct str taken = str_slice(r->rest, 0, length);

	r->rest = str_trim(str_slice(r->rest, length, r->rest.len), " \t");
	return taken;
}

static bool
take(struct time_expression *r, const char *sign)
{
	if (!str_starts(r->rest, sign))
		return false;
	advance(r, 1);
	return true;
}

/* A name, or a number with its sign. */
static struct str
take_word(struct time_expression *r)
{
	size_t length = str_starts(r->rest, "-") || str_starts(r->rest, "+");

	while (length < r->rest.len && isalnum((unsigned char)r->rest.ptr[length]))
		length++;
	return advance(r, length);
}

static bool
take_text(struct time_expression *r, struct str *text)
{
	const char *end;

	if (!str_starts(r->rest, "'") && !str_starts(r->rest, "\""))
		return false;
	if ((end = memchr(r->rest.ptr + 1, r->rest.ptr[0], r->rest.len - 1)) == NULL)
		return false;
	*text = str_slice(r->rest, 1, (size_t)(end - r->rest.ptr));
	advance(r, text->len + 2);
	return true;
}

/* A unit is always the last argument, and a comma may follow it. */
static bool
take_unit(struct time_expression *r, enum time_unit *unit)
{
	if (!take(r, ",") || !calendar_unit(take_word(r), unit))
		return false;
	take(r, ",");
	return true;
}

static bool
read_datediff(struct time_expression *r, int64_t *count)
{
	enum time_unit unit = TIME_DAY;
	int64_t from, to;

	if (!take(r, "(") || !read_call(r, &from) || !take(r, ",") || !read_call(r, &to))
		return false;
	if (str_starts(r->rest, ",") && !take_unit(r, &unit))
		return false;
	if (unit == TIME_YEAR)
		*count = calendar_date_of(to).year - calendar_date_of(from).year;
	else
		*count =
		    (to - from) / MICROSECONDS_PER_DAY - ((to - from) % MICROSECONDS_PER_DAY < 0);
	return (unit == TIME_YEAR || unit == TIME_DAY) && take(r, ")");
}

static bool
read_count(struct time_expression *r, int64_t *count)
{
	struct str word = take_word(r);

	if (str_is_nocase(word, "datediff"))
		return read_datediff(r, count);
	return str_to_int(str_trim(word, "+"), count);
}

static bool
read_datetime(struct time_expression *r, int64_t *time)
{
	struct str text;

	if (!take_text(r, &text))
		return false;
	return time_phrase_read(text, r->now, time) ||
	    fail(r, "DATETIME is given a time that facetd does not know");
}

static bool
read_dateadd(struct time_expression *r, int64_t *time)
{
	enum time_unit unit;
	int64_t count;

	if (!read_call(r, time) || !take(r, ",") || !read_count(r, &count) || !take_unit(r, &unit))
		return false;
	return calendar_add(time, count, unit) || fail(r, OUT_OF_RANGE);
}

static bool
read_datetrunc(struct time_expression *r, int64_t *time)
{
	enum time_unit unit;
	int year;

	if (!read_call(r, time) || !take_unit(r, &unit))
		return false;
	year = calendar_date_of(*time).year;
	if (unit == TIME_QUARTER && (year < 1678 || year > 2261))
		return fail(r, "Superset knows quarters only from 1678 to 2261");
	*time = calendar_truncate(*time, unit);
	return true;
}

static bool
read_lastday(struct time_expression *r, int64_t *time)
{
	enum time_unit unit;

	if (!read_call(r, time) || !take_unit(r, &unit) || unit < TIME_WEEK || unit == TIME_QUARTER)
		return false;
	return calendar_last_day(time, unit) || fail(r, OUT_OF_RANGE);
}

static const struct holiday *
holiday_find(struct str name)
{
	for (size_t i = 0; name.len > 0 && i < nitems(holidays); i++)
		if (name.len <= strlen(holidays[i].name) &&
		    strncasecmp(holidays[i].name, name.ptr, name.len) == 0)
			return &holidays[i];
	return NULL;
}

/* HOLIDAY(name[, a time in the year[, country]]) */
static bool
read_holiday(struct time_expression *r, int64_t *time)
{
	struct str name, country = STR("US");
	const struct holiday *holiday;
	int year;

	*time = r->now;
	if (!take_text(r, &name))
		return false;
	if (take(r, ",") && (!read_call(r, time) || (take(r, ",") && !take_text(r, &country))))
		return false;
	year = calendar_date_of(*time).year;
	holiday = holiday_find(name);
	if (holiday == NULL || year < holiday->since || !str_is(country, "US"))
		return fail(r, "HOLIDAY knows only today's federal holidays of the United States");
	calendar_midnight((struct calendar_date){ year, holiday->month, holiday->day }, time);
	if (holiday->weekday != ANY_WEEKDAY)
		calendar_add(time, (holiday->weekday - calendar_weekday(*time) + 7) % 7, TIME_DAY);
	return true;
}

static const struct {
	const char *name;
	bool (*read_arguments)(struct time_expression *, int64_t *time);
} functions[] = {
	{ "datetime", read_datetime },
	{ "dateadd", read_dateadd },
	{ "datetrunc", read_datetrunc },
	{ "lastday", read_lastday },
	{ "holiday", read_holiday },
};

static bool
read_call(struct time_expression *r, int64_t *time)
{
	struct str name = take_word(r);
	bool ok = false;

	if (r->depth == MAX_DEPTH)
		return fail(r, "calls are nested too deeply");
	r->depth++;
	for (size_t i = 0; i < nitems(functions); i++)
		if (str_is_nocase(name, functions[i].name))
			ok = take(r, "(") && functions[i].read_arguments(r, time) && take(r, ")");
	r->depth--;
	return ok;
}

bool
time_call_starts(struct str text)
{
	for (size_t i = 0; i < nitems(functions); i++)
		if (str_starts_nocase(text, functions[i].name))
			return true;
	return false;
}

const char *
time_call_evaluate(struct str text, int64_t now, int64_t *time)
{
	struct time_expression r = { .rest = text, .now = now, .error = MALFORMED };

	return read_call(&r, time) && r.rest.len == 0 ? NULL : r.error;
}
