#include "service/sql/saved_queries.h"
#include "service/lists.h"
#include "superset/model/saved_queries.h"

struct reply
saved_queries_check(struct call *call)
{
	if (!lists_are_usable(call))
		return lists_undecidable(call);
	if (saved_queries_are_readable(call->metadata))
		return reply_ok(NULL);
	if (call->metadata->error.code != ERROR_NONE)
		return reply_metadata_failure(call);
	return reply_denied(call,
	    "Permission denied for %s: this server may not read saved queries;"
	    " `facetd check` says how to allow it.",
	    call->tool->name);
}

struct json *
saved_queries_put_warnings(struct json *out, const struct visible_database *database)
{
	struct json *warnings = json_put_array(out, "warnings");

	if (!database->is_in_sql_lab)
		json_push_cstr(warnings,
		    "SQL Lab does not offer this database, so the link opens without it.");
	return warnings;
}
