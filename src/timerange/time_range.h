/* Superset's time ranges, such as "Last week" and "2024-01-01 : now". */
#pragma once

#include "base/arena.h"
#include "superset/store/user.h"

#define TIME_RANGE_MAX_BYTES 1024
#define TIME_RANGE_OPEN "No filter"

/* What time_range_from_caller() takes. */
#define TIME_RANGE_FORMS \
	"Give a period (2023, 2023-07, 2023-07-04, July 2023, Q3 2023, yesterday, this year, " \
	"year to date, previous month, Last 7 days), a span (Jan to Mar 2024, since 2023), " \
	"START : END with the end excluded (2023-01-01 : now), or No filter"

static inline bool
time_range_is_open(struct str range)
{
	return range.len == 0 || str_is(range, TIME_RANGE_OPEN);
}

/* Whether milliseconds since 1970 fall in the years 1 to 9999, which are all that Python has. */
static inline bool
time_ms_is_valid(double ms)
{
	return ms >= -62135596800000.0 && ms < 253402300800000.0;
}

/* Times have no zone: they count microseconds since 1970 on Superset's wall clock. */
struct time_range {
	bool has_start, has_end;
	bool lacks_clock; /* it was refused only because `knows_now' is false */
	int64_t start, end; /* the start is included, and the end is not */
};

/* What the meaning of a range depends on. */
struct time_context {
	int64_t now;
	bool knows_now;
	enum feature reads_anchors, reads_firsts; /* as in struct release */
};

/* That of the user's Superset, at this moment. */
struct time_context time_context_of(const struct user *);

/*
 * Reads a range as Superset does.  Returns NULL, or why Superset would refuse the text or facetd
 * cannot be sure of its meaning.
 */
const char *time_range_read(
    struct arena *, struct str text, const struct time_context *, struct time_range *);

/*
 * What a caller typed, such as "2023", "July 2023" or "yesterday", as a text that every release
 * reads as a person does.  Returns NULL, or why not and what is accepted.  Not for saved ranges.
 */
const char *time_range_from_caller(struct arena *, struct str text, struct str *stored);

/* For a period that lacks only its year, as "March" does, a sentence without its stop; or NULL. */
const char *time_range_ask_year(struct arena *, struct str text);

/* How Superset's "Last month" and its like differ from a person's; NULL for other ranges. */
const char *time_range_caveat(struct arena *, struct str stored);

/* time_range_from_caller() on an object's member, in place; and as the check of an argument. */
const char *time_range_normalize(struct json *owner, const char *key);
const char *time_range_check(struct arena *, struct str text);

/* Like time_range_from_caller(), but keeps a page's "START : END" if Superset is known to read it.
 */
const char *time_range_from_state(struct arena *, struct str text, struct str *stored);

/* As Python's isoformat() writes it: 2024-01-31T09:30:00, with microseconds if there are any. */
struct str time_iso(struct arena *, int64_t time);

/*
 * The day, week, month, quarter or year that holds `time', or STR_NONE.  It is the shortest of
 * them that is as long as `model', or a month if that range has an open end.
 */
struct str time_range_like(
    struct arena *, struct str model, const struct time_context *, int64_t time);
