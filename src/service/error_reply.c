#include <inttypes.h>

#include "base/budget.h"
#include "base/log.h"
#include "service/call.h"
#include "superset/store/wall_clock.h"

#define SEE_LOG " The server's log has the details."
#define BAD_VALUE \
	"A value in a filter or in the data cannot be used. Check that each value suits its column." SEE_LOG
#define NO_SUPERSET "Superset has to run this query, and cannot be reached. Retry later." SEE_LOG
#define IN_SUPERSET "The query failed in Superset." SEE_LOG
#define CONSENT \
	"The database needs this user's consent. Ask them to authorise at this address, then retry.\n\n"
#define NO_SIGN_IN "Superset could not sign this user in to the database."
#define SET_URL "; the operator must set url in [superset]."
#define UNSURE(noun) \
	"the change may or may not have been saved. Read the " noun " before you retry."
#define CHART_ERROR "chart_generation_error"

static const char *const texts[] = {
	[ERROR_UNREACHABLE] = "The database cannot be reached. Retry later." SEE_LOG,
	[ERROR_SIGN_IN] = "Signing in to the database failed." SEE_LOG,
	[ERROR_CONNECTION_LOST] = "The connection to the database was lost. Retry later." SEE_LOG,
	[ERROR_UNSUPPORTED] = "The database does not support the query's SQL." SEE_LOG,
	[ERROR_FUNCTION] =
	    "The database has no such function or operator for these types. Check that each aggregate and comparison suits its column." SEE_LOG,
	[ERROR_PRIVILEGE] =
	    "The database denies its login a privilege that the query needs." SEE_LOG,
	[ERROR_VALUE] = BAD_VALUE,
	[ERROR_FILTER_VALUE] = BAD_VALUE,
	[ERROR_NO_TABLE_OR_COLUMN] =
	    "The database lacks a table or column that the query names." SEE_LOG,
	[ERROR_STOPPED] =
	    "The database stopped the query, as it does at its time limit. Narrow it, or retry later." SEE_LOG,
	[ERROR_RESOURCES] =
	    "The database ran out of memory or another resource. Narrow the query, or retry later." SEE_LOG,
	[ERROR_TOO_LARGE] = "The result is too large; ask for fewer rows or columns.",
	[ERROR_DATABASE] = "The query failed in the database." SEE_LOG,
	[ERROR_DEFINITION] =
	    "The query cannot be built from the saved definitions of its dataset, chart or row rules." SEE_LOG,
	[ERROR_SUPERSET_UNREACHED] = NO_SUPERSET,
	[ERROR_SUPERSET_GATEWAY] = NO_SUPERSET,
	[ERROR_SUPERSET_SILENT] =
	    "Superset has to run this query, and did not answer in time or in full." SEE_LOG,
	[ERROR_SUPERSET] = IN_SUPERSET,
	[ERROR_DENIED] = IN_SUPERSET,
	[ERROR_OAUTH_REDIRECT] = IN_SUPERSET,
	[ERROR_OAUTH_FAILED] = IN_SUPERSET,
};

/* An error's `for_caller' follows the message.  Where that is NULL, error_text() stands in. */
static const struct {
	enum activity activity;
	enum error_code code;
	const char *type, *message;
} wordings[] = {
	{ READING_FILTER, ERROR_OAUTH_REDIRECT, "OAuth2Redirect", CONSENT },
	{ READING_FILTER, ERROR_OAUTH_FAILED, "OAuth2Error",
	    "OAuth2 authentication error: " NO_SIGN_IN },

	{ READING_TABLE, ERROR_INVALID, "ValidationError", NULL },
	{ READING_TABLE, ERROR_NO_CLOCK, "QueryError",
	    "This time range cannot be applied: " WALL_CLOCK_UNKNOWN "." },
	{ READING_TABLE, ERROR_NO_URL, "QueryError",
	    "Only Superset can run this query exactly, and this server has no url for it. Its log says why." },
	{ READING_TABLE, ERROR_OAUTH_REDIRECT, "OAuth2Redirect", CONSENT },
	{ READING_TABLE, ERROR_OAUTH_FAILED, "OAuth2Error", NO_SIGN_IN },
	{ READING_TABLE, ERROR_DENIED, "DatasetNotAccessible",
	    "Superset refuses this user the query." },

	{ TRYING_FILTER, ERROR_NO_URL, NULL, "Only Superset can try it" SET_URL },

	{ TRYING_CHART, ERROR_DENIED, "DatasetNotAccessible",
	    "Superset refused the chart's query." },
	{ TRYING_CHART, ERROR_OAUTH_REDIRECT, "OAUTH2_REDIRECT",
	    "The user must first authorise the database, at " },
	{ TRYING_CHART, ERROR_OAUTH_FAILED, "OAUTH2_REDIRECT_ERROR",
	    "The database could not be authorised." },
	{ TRYING_CHART, ERROR_NO_URL, CHART_ERROR,
	    "Only Superset can try this chart's query" SET_URL },
	{ TRYING_CHART, ERROR_UNREACHABLE, CHART_ERROR, NULL },
	{ TRYING_CHART, ERROR_SIGN_IN, CHART_ERROR, NULL },
	{ TRYING_CHART, ERROR_CONNECTION_LOST, CHART_ERROR, NULL },
	{ TRYING_CHART, ERROR_SUPERSET_UNREACHED, CHART_ERROR, NULL },
	{ TRYING_CHART, ERROR_SUPERSET_GATEWAY, CHART_ERROR, NULL },
	{ TRYING_CHART, ERROR_SUPERSET_SILENT, CHART_ERROR, NULL },

	{ SAVING_CHART, ERROR_NOT_FOUND, "NotFound",
	    "The chart or its dataset is no longer there." },
	{ SAVING_CHART, ERROR_CONFLICT, "ChartChanged",
	    "Someone else changed the chart meanwhile. Nothing was stored; call again." },
	{ SAVING_CHART, ERROR_NO_URL, CHART_ERROR,
	    "At this site only Superset can save a chart" SET_URL },
	{ SAVING_CHART, ERROR_NOT_SAVED, CHART_ERROR,
	    "Superset could not be reached, or refused the request. Nothing was stored." },
	{ SAVING_CHART, ERROR_UNCONFIRMED, CHART_ERROR,
	    "The save was not confirmed. Check whether the chart was saved before calling again." },

	{ SAVING_DASHBOARD, ERROR_DENIED, NULL,
	    "Only an owner or editor of this dashboard, or an admin, may change it." },
	{ SAVING_DASHBOARD, ERROR_NOT_FOUND, "DashboardNotFound",
	    "The dashboard was not found." REPLY_SEND_DASHBOARD },
	{ SAVING_DASHBOARD, ERROR_SLUG_TAKEN, "InvalidRequest",
	    "Another dashboard has this slug." },
	{ SAVING_DASHBOARD, ERROR_TAGS_FORBIDDEN, "TagForbidden",
	    "This user may not change a dashboard's tags." },
	{ SAVING_DASHBOARD, ERROR_TAG_MISSING, "TagNotFound",
	    "An ID in `tags` is not that of a custom tag." },
	{ SAVING_DASHBOARD, ERROR_NO_URL, "DatabaseError",
	    "At this site only Superset can save a dashboard, and it cannot be reached. Nothing was changed." },
	{ SAVING_DASHBOARD, ERROR_NOT_SAVED, "InvalidRequest",
	    "Superset refused the change, as it does a slug that is taken or an unknown tag." },
	{ SAVING_DASHBOARD, ERROR_UNCONFIRMED, "DatabaseError",
	    "Superset did not confirm, so " UNSURE("dashboard") },
	{ SAVING_DASHBOARD, ERROR_COMMIT_UNCONFIRMED, "DatabaseError",
	    "The metadata database did not confirm, so " UNSURE("dashboard") },
	{ SAVING_DASHBOARD, ERROR_METADATA, "DatabaseError",
	    "Superset's metadata database failed. Nothing was changed." },

	{ SAVING_DATASET, ERROR_NOT_FOUND, "not_found",
	    "The dataset was not found." REPLY_SEND_KEY },
	{ SAVING_DATASET, ERROR_CONFLICT, "DatasetChanged",
	    "Someone else changed the dataset meanwhile. Nothing was changed; call again." },
	{ SAVING_DATASET, ERROR_NO_URL, "DatabaseError", "Only Superset can save this" SET_URL },
	{ SAVING_DATASET, ERROR_NOT_SAVED, "InvalidRequest",
	    "Superset could not be reached, or refused the request. Nothing was changed." },
	{ SAVING_DATASET, ERROR_UNCONFIRMED, "DatabaseError",
	    "Superset did not confirm, so " UNSURE("dataset") },
	{ SAVING_DATASET, ERROR_COMMIT_UNCONFIRMED, "DatabaseError",
	    "The metadata database did not confirm, so " UNSURE("dataset") },
};

const char *
error_text(enum error_code code)
{
	return code < nitems(texts) && texts[code] != NULL ? texts[code] :
							     "The query could not be run." SEE_LOG;
}

static struct wording
find_wording(enum activity activity, enum error_code code)
{
	for (size_t i = 0; i < nitems(wordings); i++)
		if (wordings[i].activity == activity && wordings[i].code == code)
			return (struct wording){ wordings[i].type, wordings[i].message };
	if (code == ERROR_NO_CLOCK || code == ERROR_COMMIT_UNCONFIRMED)
		return find_wording(
		    activity, code == ERROR_NO_CLOCK ? ERROR_NO_URL : ERROR_UNCONFIRMED);
	return (struct wording){ 0 };
}

struct wording
error_wording(struct arena *arena, enum activity activity, const struct error *error)
{
	struct wording found = find_wording(activity, error->code);

	if (found.message == NULL)
		found.message =
		    error->code == ERROR_INVALID ? error->for_caller : error_text(error->code);
	else if (error->for_caller != NULL)
		found.message = arena_printf(arena, "%s%s", found.message, error->for_caller);
	return found;
}

struct reply
reply_error(struct call *call, const struct error *error)
{
	struct wording said = error_wording(call->arena, READING_FILTER, error);
	const char *tool = call->tool->name;

	switch (error->code) {
	case ERROR_OAUTH_REDIRECT:
	case ERROR_OAUTH_FAILED:
		return reply_typed_error(call, said.type, "%s", said.message);
	case ERROR_BUSY:
		return reply_text_error(
		    call, "MCP server busy: too many calls are waiting. Retry in a few seconds.");
	case ERROR_LOCKED:
		return reply_text_error(call,
		    "Database error in %s: someone else holds a lock on what this call would change."
		    " Nothing was changed. Retry later.",
		    tool);
	case ERROR_INTERRUPTED:
		if (task_is_refused(call->task))
			return reply_text_error(call, "MCP server busy: " BUDGET_REFUSAL);
		return reply_text_error(call, "MCP tool timed out after %" PRId64 " seconds.",
		    call->service->options->call_timeout);
	case ERROR_NO_USER:
		return reply_denied(call, "Permission denied for %s: %s.", tool, error->for_caller);
	case ERROR_ACCESS_UNKNOWN:
		log_error("hooks is custom, and access cannot be decided: %s", error->for_log);
		return reply_text_error(call,
		    "Datasource error in %s: Superset decides access at this site, and cannot be asked just now.",
		    tool);
	default:
		log_error("cannot use Superset's metadata: %s", error->for_log);
		return reply_text_error(call, "Database error in %s: %s.", tool,
		    error->for_caller != NULL ? error->for_caller :
						"Superset's metadata cannot be used just now");
	}
}

struct reply
reply_metadata_failure(struct call *call)
{
	return reply_error(call, &call->metadata->error);
}

bool
reply_stop(struct call *call, struct reply *failure, struct reply refusal)
{
	*failure =
	    call->metadata->error.code == ERROR_NONE ? refusal : reply_metadata_failure(call);
	return false;
}

bool
reply_stop_on_metadata(struct call *call, struct reply *failure)
{
	*failure = reply_metadata_failure(call);
	return false;
}
