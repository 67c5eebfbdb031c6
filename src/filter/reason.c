#include <stddef.h>

#include "base/metrics.h"
#include "filter/reason.h"

static const struct {
	const char *status, *name;
} reasons[] = {
	[REASON_NONE] = { "complete", NULL },
	[REASON_RESPONSE_LIMIT] = { "truncated", "response_limit" },
	[REASON_ROW_LIMIT] = { "truncated", "row_limit" },
	[REASON_DROPPED_SCALAR] = { "truncated", "invalid_scalar" },
	[REASON_UNSUPPORTED_FILTER] = { "unsupported", "unsupported_filter" },
	[REASON_UNSUPPORTED_TARGET] = { "unsupported", "unsupported_target" },
	[REASON_UNSUPPORTED_SEARCH] = { "unsupported", "unsupported_search" },
	[REASON_PERMISSION_DENIED] = { "unavailable", "permission_denied" },
	[REASON_STATE_MISSING] = { "unavailable", "state_missing" },
	[REASON_STATE_INVALID] = { "unavailable", "state_invalid" },
	[REASON_PARENT_UNRESOLVED] = { "unavailable", "parent_unresolved" },
	[REASON_PROPOSAL_INVALID] = { "unavailable", "proposal_invalid" },
	[REASON_INVALID_SCALAR] = { "unavailable", "invalid_scalar" },
	[REASON_QUERY_BUDGET] = { "unavailable", "query_budget" },
	[REASON_SCHEDULING_BUDGET] = { "unavailable", "scheduling_budget" },
	[REASON_QUERY_NOT_EXECUTED] = { "unavailable", "query_not_executed" },
	[REASON_TIME_ZONE_NOT_SET] = { "unavailable", "time_zone_not_set" },
	[REASON_QUERY_FAILED] = { "unavailable", "query_failed" },
};

const char *
reason_status(enum reason reason)
{
	return reasons[reason].status;
}

const char *
reason_name(enum reason reason)
{
	return reasons[reason].name;
}

enum reason
reason_for_error(enum error_code code, const struct plan *plan)
{
	switch (code) {
	case ERROR_NONE:
		return REASON_NONE;
	case ERROR_NO_CLOCK:
		return REASON_TIME_ZONE_NOT_SET;
	case ERROR_PROBE_UNSOUND:
		return plan->values.in_values != NULL ? REASON_UNSUPPORTED_TARGET :
							REASON_UNSUPPORTED_SEARCH;
	case ERROR_DENIED:
		return REASON_PERMISSION_DENIED;
	default:
		return error_is_query_failure(code) ? REASON_QUERY_FAILED :
						      REASON_QUERY_NOT_EXECUTED;
	}
}

void
reason_count(enum reason reason)
{
	static struct metric_family answers = { "facetd_filter_answers_total",
		"Lists of a filter's values, by their status and its reason.",
		.kind = METRIC_COUNTER, { "status", "reason" } };

	metric_count(&answers, reason_status(reason), reason_name(reason));
}
