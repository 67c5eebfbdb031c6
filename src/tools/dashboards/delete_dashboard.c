#include "service/deletion.h"

static struct deletion_target
find(struct metadata *m, struct str identifier)
{
	const struct dashboard *found = dashboard_find_row(m, identifier);

	if (found == NULL)
		return (struct deletion_target){ 0 };
	return (struct deletion_target){ found->id, found->acl.is_owner || m->user.is_admin };
}

static struct reply
run(struct call *call, const struct json *request)
{
	return deletion_delete(call, request, "dashboard", find);
}

const struct tool tool_delete_dashboard = {
	.name = "delete_dashboard",
	.title = "Delete a dashboard",
	.description =
	    "Delete a dashboard by ID, UUID or slug. Its charts stay. restore_dashboard brings it back.",
	.args = IN_REQUEST(ARG_REQUIRED, deletion_fields),
	.method = "write",
	.class_name = "Dashboard",
	.writes = WRITES_DELETIONS,
	.is_destructive = true,
	.identity_fields = WORDS("deleted_id"),
	.is_usable = deletion_is_usable_on_dashboards,
	.run = run,
};
