/* The wordings of a range, of yes and no, and of leaving a value out.  No I/O. */
#pragma once

#include "base/json.h"

/* The low end and the high one.  An open end is NULL, and a strict one is itself left out. */
struct phrase_range {
	const struct json *ends[2];
	bool is_strict[2];
};

/* "between 3 and 5", "3-5" or "over 100", in folded text. */
bool phrase_read_range(struct arena *, struct str text, struct phrase_range *);

/* For a column of whole numbers: move each strict end to the nearest number that is included. */
void phrase_range_tighten(struct arena *, struct phrase_range *);

/* "yes", "no", or the name of a flag, affirmed or negated.  Both texts are folded. */
bool phrase_read_truth(struct arena *, struct str text, struct str name, bool *truth);

/* The "Africa" of "except Africa", as it was typed; STR_NONE for any other text. */
struct str phrase_read_exception(struct str text);

/*
 * The "A", "B" and "C" of "except A, B and C", as parts of the text.  Returns their number, or 0
 * if the text is no exception, or has more than `room'.
 */
size_t phrase_split_exception(struct str text, struct str *parts, size_t room);

/* Cut the "units" off the folded "5 to 10 units".  STR_NONE if the word might change the range. */
struct str phrase_take_unit(struct str *text);

/* The "month" of the folded "by month"; STR_NONE for any other text. */
struct str phrase_read_grouping(struct str text);
