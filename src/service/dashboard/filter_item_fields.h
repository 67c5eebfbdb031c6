/* The fields of a filter's item, and the kinds of filter that have each. */
#pragma once

#include "filter/graph.h"

#define KIND(kind) (1u << (kind))
#define SELECT KIND(FILTER_SELECT)
#define OF_COLUMN (SELECT | KIND(FILTER_RANGE))
#define OF_DATASET (OF_COLUMN | KIND(FILTER_TIME_GRAIN) | KIND(FILTER_TIME_COLUMN))
#define ANY_FILTER (OF_DATASET | KIND(FILTER_TIME) | KIND(FILTER_UNKNOWN))
#define ANY (ANY_FILTER | KIND(FILTER_DIVIDER))

struct item_field {
	const char *name;
	unsigned kinds;
	const char *control; /* its key in controlValues, if it is a switch */
};

/* Ended by one without a name. */
extern const struct item_field item_fields[];
