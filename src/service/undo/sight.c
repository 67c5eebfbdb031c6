#include "service/undo/sight.h"
#include "superset/write/removable.h"

const char *
sight_class_of(struct str kind)
{
	const struct removable *found = removable_named(kind);

	return found != NULL ? found->class_name : NULL;
}

struct edited_object
sight_find(struct call *call, struct str kind, struct str identifier)
{
	const struct removable *removable = removable_named(kind);
	struct live_object live;

	if (removable == NULL || !user_can(call->user, "write", removable->class_name) ||
	    !identity_may(&call->identity, removable->class_name, "read"))
		return (struct edited_object){ 0 };
	if ((live = removable->find_live(call->metadata, identifier)).is_editor)
		return (struct edited_object){ live.id, live.uuid };
	return (struct edited_object){ .id = removal_find_deleted(
					   call->metadata, removable, identifier) };
}

/* The UUID tells the object from a later one that has its ID. */
bool
sight_covers(struct call *call, const struct history_entry *entry)
{
	struct str key = entry->object_uuid.len > 0 ?
	    entry->object_uuid :
	    json_scalar_text(json_int(call->arena, entry->object_id));

	return sight_find(call, entry->kind, key).id == entry->object_id;
}

bool
sight_is_author(const struct call *call, const struct history_entry *entry)
{
	return str_eq(call->user->id, json_scalar_text(json_int(call->arena, entry->user_id)));
}

bool
sight_is_usable(const struct call *call)
{
	return call->metadata->keeps_history &&
	    (user_can(call->user, "write", "Dashboard") || user_can(call->user, "write", "Chart") ||
		user_can(call->user, "write", "Dataset"));
}

struct reply
sight_check(struct call *call)
{
	if (!call->metadata->keeps_history)
		return reply_typed_error(call, "HistoryUnavailable",
		    "This server keeps no history of changes. An administrator can start one with"
		    " facetd migrate.");
	if (call->scope.constrains)
		return reply_out_of_scope(
		    call, "the history cannot be used while filters are set on screen");
	return sight_is_usable(call) ? reply_ok(NULL) : call_deny(call, "write", "Dashboard");
}
