/* The arguments that ask for a chart again, without some of its conditions. */
#pragma once

#include "service/chart/causes.h"

/*
 * `change' in words, with the whole `filter_state', and `extra_form_data' if it differs.  The
 * causes in the set must be optional.  If the time range is among them, `range' takes its place.
 * A change to nothing but `term_filters', a list of IDs, is given only in words.
 */
const struct json *nearest_request(
    const struct causes *, uint64_t left_out, struct str range, const struct json *term_filters);
