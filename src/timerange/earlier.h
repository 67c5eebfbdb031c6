/* The earlier period that a caller compares a time range with. */
#pragma once

#include "timerange/calendar.h"
#include "timerange/time_range.h"

struct earlier_period {
	struct time_range range;
	int64_t count; /* by which it starts earlier */
	enum time_unit unit; /* TIME_MONTH or TIME_SECOND */
};

/*
 * Read "2 weeks ago", "previous year", "previous period" or a time range.  `current' has both ends.
 * Returns NULL, or a sentence on why not.
 */
const char *earlier_read(struct arena *, struct str text, const struct time_context *,
    struct time_range current, struct earlier_period *);

/* Whether it lies a whole number of these units back, so that its periods have counterparts. */
bool earlier_suits_grain(const struct earlier_period *, enum time_unit grain);

/* Move a time to the current period (1), or from it (-1).  False if that month lacks its day. */
bool earlier_move(const struct earlier_period *, int direction, int64_t *time);
