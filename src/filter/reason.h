/* Why a filter's list is not complete.  The reason decides the status. */
#pragma once

#include "engine/query_result.h"

enum reason {
	REASON_NONE,

	/* Truncated: the values that are listed exist. */
	REASON_RESPONSE_LIMIT,
	REASON_ROW_LIMIT,
	REASON_DROPPED_SCALAR,

	/* Unsupported. */
	REASON_UNSUPPORTED_FILTER,
	REASON_UNSUPPORTED_TARGET,
	REASON_UNSUPPORTED_SEARCH,

	/* Unavailable. */
	REASON_PERMISSION_DENIED,
	REASON_STATE_MISSING,
	REASON_STATE_INVALID,
	REASON_PARENT_UNRESOLVED,
	REASON_PROPOSAL_INVALID,
	REASON_INVALID_SCALAR,
	REASON_QUERY_BUDGET,
	REASON_SCHEDULING_BUDGET,
	REASON_QUERY_NOT_EXECUTED,
	REASON_TIME_ZONE_NOT_SET,
	REASON_QUERY_FAILED,
};

const char *reason_status(enum reason);

/* NULL for REASON_NONE. */
const char *reason_name(enum reason);

/* The reason that a caller is given for how the plan ended. */
enum reason reason_for_error(enum error_code, const struct plan *);

/* Count one list of a filter's values in the metrics. */
void reason_count(enum reason);
