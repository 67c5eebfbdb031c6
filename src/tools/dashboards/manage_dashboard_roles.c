#include "service/changes.h"
#include "service/dashboard/membership.h"

static const struct membership_names names = {
	.kind = MEMBER_ROLE,
	.noun = "role",
	.subject_type = "ROLE",
	.add = "add_role_ids",
	.remove = "remove_role_ids",
	.all = "roles",
	.added = "added_role_ids",
	.removed = "removed_role_ids",
};

static const struct arg request_fields[] = {
	EDIT_IDENTIFIER(ARG_STRICT),
	MEMBERSHIP_IDS("add_role_ids"),
	MEMBERSHIP_IDS("remove_role_ids"),
	CHANGE_DRY_RUN_ARG,
	{ NULL },
};

static struct reply
run(struct call *call, const struct json *request)
{
	const struct features *features = &call->user->options->features;
	bool subjects = call->user->release->traits.subjects;
	bool enabled = (subjects ? features->viewers : features->dashboard_rbac) == FEATURE_ON;
	struct membership s = membership_new(call, &names);

	json_put_bool(s.edit.result, "viewers_enabled", enabled);
	if (!membership_begin(&s, request))
		return s.edit.reply;

	/* The caller would take the dashboard for restricted while it is not. */
	if (!enabled && !subjects && json_count(json_get(request, names.add)) > 0) {
		edit_refuse(&s.edit, NULL,
		    "Roles restrict nothing unless the feature flag DASHBOARD_RBAC is on."
		    " Nothing was changed.");
		return s.edit.reply;
	}
	if (!enabled)
		edit_warn(&s.edit,
		    subjects ?
			"The feature flag ENABLE_VIEWERS is not on, yet viewers are enforced." :
			"The feature flag DASHBOARD_RBAC is not on, so roles have no effect.");
	return membership_finish(&s);
}

const struct tool tool_manage_dashboard_roles = {
	.name = "manage_dashboard_roles",
	.title = "Change who may view a dashboard",
	.description =
	    "Add or remove viewer roles, by IDs from list_roles. While a published dashboard has any"
	    " viewer (role, user or group), only they and its owners can open it; with none,"
	    " access to its data decides.",
	.args = IN_REQUEST(ARG_REQUIRED, request_fields),
	.method = "write",
	.class_name = "Dashboard",
	.writes = WRITES_OBJECTS,
	.is_destructive = true,
	.identity_fields = WORDS("dashboard_url", "added_role_ids", "removed_role_ids"),
	.is_usable = membership_is_usable,
	.is_unlisted = true,
	.run = run,
};
