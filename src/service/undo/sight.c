#include "service/undo/sight.h"
#include "superset/model/chart.h"
#include "superset/write/removal.h"

const char *
sight_class_of(struct str kind)
{
	if (str_is(kind, "chart"))
		return "Chart";
	return str_is(kind, "dashboard") ? "Dashboard" : NULL;
}

static struct edited_object
find_live(struct metadata *m, struct str kind, struct str identifier)
{
	const struct saved_chart *chart;
	const struct dashboard *dashboard;

	if (str_is(kind, "chart")) {
		if ((chart = chart_find_to_change(m, identifier)) != NULL && chart->is_editor)
			return (struct edited_object){ chart->id, chart->uuid };
	} else if ((dashboard = dashboard_find_row(m, identifier)) != NULL &&
	    (m->user.is_admin || dashboard->acl.is_owner)) {
		return (struct edited_object){ dashboard->id, dashboard->uuid };
	}
	return (struct edited_object){ 0 };
}

struct edited_object
sight_find(struct call *call, struct str kind, struct str identifier)
{
	const char *class_name = sight_class_of(kind);
	struct edited_object found = { 0 };

	if (class_name == NULL || !user_can(call->user, "write", class_name) ||
	    !identity_may(&call->identity, class_name, "read"))
		return found;
	if ((found = find_live(call->metadata, kind, identifier)).id == 0)
		found.id = removal_find_deleted(call->metadata, removable_named(kind), identifier);
	return found;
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
	    (user_can(call->user, "write", "Dashboard") || user_can(call->user, "write", "Chart"));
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
