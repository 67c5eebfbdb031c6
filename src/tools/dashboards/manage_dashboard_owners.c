#include "service/changes.h"
#include "service/dashboard/membership.h"

static const struct membership_names names = {
	.kind = MEMBER_OWNER,
	.noun = "user",
	.subject_type = "USER",
	.add = "add_owner_ids",
	.remove = "remove_owner_ids",
	.all = "owners",
	.added = "added_owner_ids",
	.removed = "removed_owner_ids",
};

static const struct arg request_fields[] = {
	EDIT_IDENTIFIER(ARG_STRICT),
	MEMBERSHIP_IDS("add_owner_ids"),
	MEMBERSHIP_IDS("remove_owner_ids"),
	CHANGE_DRY_RUN_ARG,
	{ NULL },
};

/* Superset does not let users lock themselves out, unless the site has another way in for them. */
static void
keep_caller(struct membership *s)
{
	const struct user *user = s->edit.call->user;
	struct json *others = json_new_array(s->edit.call->arena);

	if (user->is_admin || user->options->extra_editors_resolver)
		return;
	JSON_FOREACH (id, s->to_remove)
		if (str_eq(json_scalar_text(id->value), user->id))
			edit_warn(&s->edit,
			    "You were re-added as an owner: only an admin can remove themselves.");
		else
			json_push(others, id->value);
	s->to_remove = others;
}

static struct reply
run(struct call *call, const struct json *request)
{
	struct membership s = membership_new(call, &names);

	if (!membership_begin(&s, request))
		return s.edit.reply;
	if (json_count(s.to_add) == 0 && json_count(s.to_remove) == s.present.count) {
		edit_refuse(&s.edit, NULL,
		    "A dashboard must keep at least one owner. Add a successor in the same call.");
		return s.edit.reply;
	}
	keep_caller(&s);
	return membership_finish(&s);
}

const struct tool tool_manage_dashboard_owners = {
	.name = "manage_dashboard_owners",
	.title = "Change a dashboard's owners",
	.description =
	    "Add or remove owners, by IDs from find_users. One must remain, and only an admin can"
	    " remove themselves.",
	.args = IN_REQUEST(ARG_REQUIRED, request_fields),
	.method = "write",
	.class_name = "Dashboard",
	.writes = WRITES_OBJECTS,
	.is_destructive = true,
	.identity_fields = WORDS("dashboard_url", "added_owner_ids", "removed_owner_ids"),
	.is_usable = membership_is_usable,
	.is_unlisted = true,
	.run = run,
};
