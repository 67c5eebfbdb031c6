#include "timerange/anchor.h"

#include <inttypes.h>

#include "base/util.h"
#include "timerange/phrase.h"

/* "last", "prior", "this" or "next". */
static bool
read_direction(struct str word, int64_t *sign)
{
	*sign = str_is_nocase(word, "next") -
	    (str_is_nocase(word, "last") || str_is_nocase(word, "prior"));
	return *sign != 0 || str_is_nocase(word, "this");
}

static bool
read_offset(const struct str *words, size_t length, struct time_offset *offset)
{
	int64_t sign, count = 1;

	if (length < 2 || length > 3 || !read_direction(words[0], &sign) ||
	    (length == 3 && (sign == 0 || !time_phrase_count(words[1], &count))))
		return false;
	offset->count = sign * count;
	return calendar_units(words[length - 1], &offset->unit);
}

bool
time_offset_read(struct str text, struct time_offset *offset)
{
	struct str words[3];

	return read_offset(words, time_phrase_split(text, words, nitems(words)), offset);
}

static struct str
spell_sum(struct arena *arena, struct str time, struct time_offset offset)
{
	if (offset.count == 0)
		return time;
	return str_printf(arena, "DATEADD(%.*s, %" PRId64 ", %s)", STR_ARG(time), offset.count,
	    calendar_unit_name(offset.unit));
}

struct str
time_offset_spell(struct arena *arena, const char *base, struct time_offset offset)
{
	return spell_sum(arena, str_printf(arena, "DATETIME('%s')", base), offset);
}

static struct str
spell_call(struct arena *arena, const char *function, struct time_offset offset)
{
	struct str time =
	    time_offset_spell(arena, offset.unit < TIME_DAY ? "now" : "today", offset);

	return str_printf(
	    arena, "%s(%.*s, %s)", function, STR_ARG(time), calendar_unit_name(offset.unit));
}

struct str
time_anchor_start(struct arena *arena, struct time_offset offset)
{
	return spell_call(arena, "DATETRUNC", offset);
}

static struct str
spell_unit_from(struct arena *arena, struct str start, enum time_unit unit)
{
	struct str end = spell_sum(arena, start, (struct time_offset){ 1, unit });

	return str_printf(arena, "%.*s : %.*s", STR_ARG(start), STR_ARG(end));
}

struct str
time_anchor_period(struct arena *arena, struct time_offset offset)
{
	return spell_unit_from(arena, time_anchor_start(arena, offset), offset.unit);
}

struct str
time_anchor_edge(struct arena *arena, struct str side)
{
	struct str words[5];
	size_t length = time_phrase_split(side, words, nitems(words));
	struct time_offset offset;

	if (length < 4 || !str_is_nocase(words[1], "of") ||
	    !read_offset(words + 2, length - 2, &offset) || offset.unit < TIME_DAY)
		return STR_NONE;
	if (str_is_nocase(words[0], "start") || str_is_nocase(words[0], "beginning"))
		return time_anchor_start(arena, offset);
	return str_is_nocase(words[0], "end") ? spell_call(arena, "LASTDAY", offset) : STR_NONE;
}

/* "first [PART] of DIRECTION WHOLE", where "the" is as good as "this". */
static bool
read_first(struct str text, enum time_unit *part, struct time_offset *whole)
{
	struct str words[5];
	size_t length = time_phrase_split(text, words, nitems(words));

	*part = TIME_DAY;
	whole->count = 0;
	return length >= 4 && str_is_nocase(words[0], "first") &&
	    (length == 4 || calendar_unit(words[1], part)) &&
	    str_is_nocase(words[length - 3], "of") &&
	    (str_is_nocase(words[length - 2], "the") ||
		read_direction(words[length - 2], &whole->count)) &&
	    calendar_unit(words[length - 1], &whole->unit) && *part >= TIME_DAY &&
	    *part < whole->unit;
}

struct str
time_anchor_first(struct arena *arena, struct str side)
{
	struct time_offset whole;
	enum time_unit part;

	return read_first(side, &part, &whole) ? time_anchor_start(arena, whole) : STR_NONE;
}

struct str
time_anchor_first_period(struct arena *arena, struct str text)
{
	struct time_offset whole;
	enum time_unit part;

	if (!read_first(text, &part, &whole) || part == TIME_DAY)
		return STR_NONE;
	return spell_unit_from(arena, time_anchor_start(arena, whole), part);
}
