#include "service/sql/databases.h"

bool
databases_are_shown(const struct call *call)
{
	return !user_is_restricted(call->user) ||
	    user_can(call->user, "execute_sql_query", "SQLLab");
}

bool
databases_check(struct call *call, struct reply *refusal)
{
	return databases_are_shown(call) ||
	    reply_stop(call, refusal,
		reply_typed_error(call, "DataModelMetadataRestricted", REPLY_RESTRICTED));
}

const struct visible_database *
databases_find(
    struct call *call, const struct json *request, const char *argument, struct reply *refusal)
{
	struct str identifier = args_text(request, argument);
	const struct visible_database *found = database_find(call->metadata, identifier);

	if (found == NULL) {
		reply_stop(call, refusal,
		    reply_typed_error(call, "not_found",
			"The database was not found. Send an ID from list_databases as %s.",
			argument));
		return NULL;
	}
	call_note(call, "database", found->stored.id);
	return found;
}
