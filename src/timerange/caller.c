/*
 * Superset reads a range that it does not know as "until today", and minds letter case.  What a
 * caller types is therefore respelled, in forms that every release reads alike.
 */
#include <time.h>

#include "base/buf.h"
#include "base/fold.h"
#include "base/util.h"
#include "timerange/anchor.h"
#include "timerange/phrase.h"
#include "timerange/span.h"
#include "timerange/time_range.h"

/* In small letters, with one space between words. */
static struct str
tidy(struct arena *arena, struct str text)
{
	struct buf out = { .arena = arena };
	struct str word;

	while (str_next_word(&text, STR_BLANKS, &word)) {
		if (out.len > 0)
			buf_putc(&out, ' ');
		buf_add(&out, fold_ascii(arena, word));
	}
	return buf_str(&out);
}

/* "year to date", "ytd" or "this month so far".  Today is included. */
static struct str
spell_to_date(struct arena *arena, struct str text)
{
	static const char *const forms[][2] = { { "", " to date" }, { "", "-to-date" },
		{ "this ", " to date" }, { "this ", " so far" }, { "so far this ", "" } };

	for (enum time_unit unit = TIME_WEEK; unit <= TIME_YEAR; unit++) {
		const char *name = calendar_unit_name(unit);
		bool is_meant = str_eq(text, str_printf(arena, "%ctd", name[0]));
		struct str start;

		for (size_t i = 0; i < nitems(forms); i++)
			is_meant |= str_eq(
			    text, str_printf(arena, "%s%s%s", forms[i][0], name, forms[i][1]));
		if (!is_meant)
			continue;
		start = time_anchor_start(arena, (struct time_offset){ 0, unit });
		return str_printf(arena, "%.*s : tomorrow", STR_ARG(start));
	}
	return STR_NONE;
}

/* "this month", "current month", "previous month" or "previous calendar month". */
static struct str
spell_whole_unit(struct arena *arena, struct str text)
{
	static const char *const present[] = { "this", "current", "this calendar",
		"current calendar", NULL };
	static const char *const past[] = { "previous", "previous calendar", "last calendar",
		NULL };
	const char *space = memrchr(text.ptr, ' ', text.len);
	struct str which = str_slice(text, 0, space != NULL ? (size_t)(space - text.ptr) : 0);
	bool is_present = str_index(which, present) >= 0;
	enum time_unit unit;

	if ((!is_present && str_index(which, past) < 0) ||
	    !calendar_unit(str_slice(text, which.len + 1, text.len), &unit))
		return STR_NONE;
	if (is_present ? unit < TIME_DAY : unit < TIME_WEEK || unit == TIME_QUARTER)
		return time_anchor_period(arena, (struct time_offset){ is_present ? 0 : -1, unit });
	return str_printf(
	    arena, "%s %s", is_present ? "Current" : "previous calendar", calendar_unit_name(unit));
}

/* Superset counts even hours from midnight, where a person counts them from now. */
static const char *
base_of(struct time_offset offset)
{
	return offset.unit < TIME_DAY ? "now" : "today";
}

/* "last month" or "next 3 days": a length of time that ends or starts with the present. */
static struct str
spell_rolling(struct arena *arena, struct str text)
{
	struct time_offset offset;
	struct str far, words[2];
	bool is_counted = time_phrase_split(text, words, nitems(words)) == 0;

	if (!time_offset_read(text, &offset) || offset.count == 0)
		return STR_NONE;
	if (!is_counted && offset.count < 0 && offset.unit >= TIME_DAY)
		return str_printf(arena, "Last %s", calendar_unit_name(offset.unit));
	if (is_counted && offset.unit >= TIME_DAY && offset.unit != TIME_QUARTER)
		return str_printf(arena, "%s%s", offset.count < 0 ? "Last" : "Next",
		    strchr(arena_cstr(arena, text), ' '));
	far = time_offset_spell(arena, base_of(offset), offset);
	if (offset.count < 0)
		return str_printf(arena, "%.*s : %s", STR_ARG(far), base_of(offset));
	return str_printf(arena, "%s : %.*s", base_of(offset), STR_ARG(far));
}

static struct str
spell_word(struct arena *arena, struct str text)
{
	static const struct {
		const char *word, *range;
	} words[] = {
		{ "no filter", "No filter" },
		{ "yesterday", "yesterday : today" },
		{ "today", "today : tomorrow" },
		{ "tomorrow", "tomorrow : DATEADD(DATETIME('today'), 2, day)" },
	};
	enum time_unit unit;

	for (size_t i = 0; i < nitems(words); i++)
		if (str_is(text, words[i].word))
			return str_from(words[i].range);
	if (str_starts(text, "[") && str_ends(text, "]") &&
	    calendar_unit(str_slice(text, 1, text.len - 1), &unit))
		return spell_rolling(arena, str_printf(arena, "last %s", calendar_unit_name(unit)));
	return STR_NONE;
}

static struct str
spell_period(struct arena *arena, struct str text)
{
	static struct str (*const forms[])(struct arena *, struct str) = { spell_word,
		time_span_spell, spell_whole_unit, spell_rolling, time_anchor_first_period,
		spell_to_date };
	struct str range = STR_NONE;

	text = tidy(arena, text);
	for (size_t i = 0; i < nitems(forms) && text.len > 0 && range.ptr == NULL; i++)
		range = forms[i](arena, text);
	return range;
}

/* A side stays as it was typed, unless only some releases would read it as it is meant. */
static struct str
spell_side(struct arena *arena, struct str side)
{
	struct str words = tidy(arena, side), call;
	struct time_offset offset;
	struct time_period period;
	int64_t time;

	if (time_offset_read(words, &offset))
		return offset.count == 0 ? time_anchor_start(arena, offset) :
					   time_offset_spell(arena, base_of(offset), offset);
	if ((call = time_anchor_edge(arena, words)).ptr != NULL ||
	    (call = time_anchor_first(arena, words)).ptr != NULL)
		return call;
	if (time_period_read(words, &period) && period.unit == TIME_QUARTER)
		return time_spell_day(arena, period.start);
	side = str_trim(side, STR_BLANKS);
	return !time_phrase_read(side, 0, &time) && time_phrase_read(words, 0, &time) ? words :
											side;
}

static struct str
spell_range(struct arena *arena, struct str text)
{
	struct buf padded = { .arena = arena };
	struct str start, end;

	/* An open side may have lost its space. */
	buf_putc(&padded, ' ');
	buf_add(&padded, text);
	buf_putc(&padded, ' ');
	if (!str_cut(buf_str(&padded), " : ", &start, &end))
		return spell_period(arena, text);

	/* With its end excluded, "2023-07-04 : 2023-07-04" would be no time at all. */
	if (str_eq(tidy(arena, start), tidy(arena, end)) && tidy(arena, start).len > 0)
		return spell_period(arena, start);
	start = spell_side(arena, start);
	end = spell_side(arena, end);
	return str_printf(arena, "%.*s : %.*s", STR_ARG(start), STR_ARG(end));
}

/* Superset's clock is asked only when a query is built, so here any zone's will do. */
static const char *
check_anywhere(struct arena *arena, struct str range)
{
	static const int hours_east[] = { 0, -12, 14 };
	struct time_context context = { .knows_now = true };
	const char *error = NULL;

	for (size_t i = 0; i < nitems(hours_east); i++) {
		context.now =
		    (time(NULL) + hours_east[i] * INT64_C(3600)) * MICROSECONDS_PER_SECOND;
		if ((error = time_range_read(arena, range, &context, &(struct time_range){ 0 })) ==
		    NULL)
			break;
	}
	return error;
}

const char *
time_range_ask_year(struct arena *arena, struct str text)
{
	struct str words = tidy(arena, text), rest = words, word;
	struct time_period period;
	bool names_part = false;

	while (str_next_word(&rest, " -,", &word))
		names_part |=
		    time_period_read(str_printf(arena, "%.*s 2000", STR_ARG(word)), &period);
	if (!names_part || time_span_spell(arena, words).ptr != NULL ||
	    time_span_spell(arena, str_printf(arena, "%.*s 2000", STR_ARG(words))).ptr == NULL)
		return NULL;
	return arena_printf(arena,
	    "A period needs its year, which facetd does not guess: send \"%.*s YYYY\", with the year"
	    " that the user means",
	    STR_ARG(words));
}

const char *
time_range_from_caller(struct arena *arena, struct str text, struct str *stored)
{
	struct str range;
	const char *error;

	if (text.len > TIME_RANGE_MAX_BYTES || str_has_nul(text))
		return arena_printf(arena, "a time range is longer than %d bytes, or holds NUL. %s",
		    TIME_RANGE_MAX_BYTES, TIME_RANGE_FORMS);
	if ((range = spell_range(arena, text)).ptr == NULL) {
		const char *advice = time_range_ask_year(arena, text);

		return arena_printf(arena,
		    "the time range \"%.*s\" names no period that facetd knows. %s%s",
		    STR_ARG(text), advice != NULL ? arena_printf(arena, "%s. ", advice) : "",
		    TIME_RANGE_FORMS);
	}
	if ((error = check_anywhere(arena, range)) != NULL)
		return arena_printf(arena, "%s. %s", error, TIME_RANGE_FORMS);
	*stored = range;
	return NULL;
}

const char *
time_range_caveat(struct arena *arena, struct str stored)
{
	enum time_unit unit;
	struct str name;

	if (!str_starts(stored, "Last ") ||
	    !calendar_unit(name = str_slice(stored, strlen("Last "), stored.len), &unit) ||
	    unit < TIME_WEEK)
		return NULL;
	return arena_printf(arena,
	    "As in Superset, this is one %.*s back from today. The calendar's is \"previous %.*s\".",
	    STR_ARG(name), STR_ARG(name));
}

const char *
time_range_from_state(struct arena *arena, struct str text, struct str *stored)
{
	struct str start, end;

	*stored = text;
	if (!str_cut(text, " : ", &start, &end))
		return text.len > 0 ? time_range_from_caller(arena, text, stored) : NULL;

	/* Where this fails too, the text is left for Superset to read. */
	if (str_eq(start, end) || check_anywhere(arena, text) != NULL)
		time_range_from_caller(arena, text, stored);
	return NULL;
}

const char *
time_range_normalize(struct json *owner, const char *key)
{
	struct str stored = STR_NONE;
	const char *error =
	    time_range_from_caller(json_arena(owner), json_get_str(owner, key), &stored);

	if (error == NULL)
		json_put_str(owner, key, stored);
	return error;
}

const char *
time_range_check(struct arena *arena, struct str text)
{
	return time_range_from_caller(arena, text, &(struct str){ 0 });
}

static enum time_unit
unit_like(struct arena *arena, struct str model, const struct time_context *context)
{
	static const int days[] = {
		[TIME_DAY] = 1, [TIME_WEEK] = 7, [TIME_MONTH] = 31, [TIME_QUARTER] = 92
	};
	struct time_range range = { 0 };
	enum time_unit unit = TIME_DAY;

	if (time_range_read(arena, model, context, &range) != NULL || !range.has_start ||
	    !range.has_end)
		return TIME_MONTH;
	while (unit < TIME_YEAR && range.end - range.start > days[unit] * MICROSECONDS_PER_DAY)
		unit++;
	return unit;
}

struct str
time_range_like(
    struct arena *arena, struct str model, const struct time_context *context, int64_t time)
{
	enum time_unit unit = unit_like(arena, model, context);
	int64_t start = calendar_truncate(time, unit), end = start;

	return calendar_add(&end, 1, unit) ? time_spell_days(arena, start, end) : STR_NONE;
}
