#include <stdio.h>

#include "base/log.h"
#include "base/metrics.h"
#include "mcp/server/audit.h"

static struct metric_family calls = { "facetd_calls_total",
	"Uses of each tool, prompt and resource, by how they ended.", .kind = METRIC_COUNTER,
	{ "name", "outcome" } };
static struct metric_family latency = { "facetd_call_seconds",
	"From a call's arrival to its result.", .kind = METRIC_SECONDS, { "name" } };
static struct metric_family refusals = { "facetd_refusals_total",
	"Requests that were turned away before they ran, by their HTTP status.",
	.kind = METRIC_COUNTER, { "status" } };

static struct str
outcome_of(const struct mcp_request *req, const struct json *result)
{
	if (task_is_cancelled(req->call.task))
		return STR("cancelled");
	if (result != NULL && !json_is_true(json_get(result, "isError")))
		return STR("ok");
	if (task_is_interrupted(req->call.task))
		return STR("timeout");
	return req->call.is_denied ? STR("denied") : STR("error");
}

void
mcp_audit(const struct mcp_request *req, const struct json *result)
{
	struct json *fields = json_new_object(req->call.arena);
	struct str outcome = outcome_of(req, result);
	int64_t elapsed_us = clock_us() - req->started_us;

	metric_add(&calls, 1, req->subject, outcome);
	metric_add(&latency, (double)elapsed_us / 1e6, req->subject, STR_NONE);
	json_put_str(fields, "user", req->call.actor);
	json_put_str(fields, "method", req->message.method);
	json_put_str(fields, "name", req->subject);
	JSON_FOREACH (note, req->call.notes)
		json_add(fields, note->key, note->value);
	json_put_str(fields, "outcome", outcome);
	json_put_int(fields, "ms", elapsed_us / 1000);
	log_record("audit", fields);
}

/* Log lines are rate-limited by status, so that a flood of 401s cannot hide a 429. */
void
mcp_audit_refusal(int status, struct str user, const char *cause)
{
	static const char *const statuses[] = { "401", "403", "429", "503", NULL };
	static struct log_rate_limit limits[nitems(statuses)];
	char text[sizeof("-2147483648")];
	struct log_rate_limit *limit;

	snprintf(text, sizeof(text), "%d", status);
	metric_count(&refusals, text, NULL);
	limit = &limits[str_index(str_from(text), statuses) + 1];
	if (user.len > 0)
		log_within_limit(limit, LOG_LEVEL_INFO, "refused with %d, for \"%.*s\": %s", status,
		    STR_ARG(user), cause);
	else
		log_within_limit(limit, LOG_LEVEL_INFO, "refused with %d: %s", status, cause);
}

void
mcp_call_note(struct mcp_call *call, const char *key, const struct json *value)
{
	if (call->notes == NULL)
		call->notes = json_new_object(call->arena);
	json_put(call->notes, key, value);
}
